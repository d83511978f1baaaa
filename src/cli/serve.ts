import { Server } from '../server/server.ts';

export async function serve(argv: readonly string[]): Promise<number> {
  const directives: string[][] = [];
  for (const word of argv) {
    if (word.startsWith('--')) directives.push([word.slice(2)]);
    else directives.at(-1)?.push(word);
  }
  const server = await Server.start({
    configure: (config) => {
      for (const directive of directives) config.load(directive);
    },
    log: (_level, message) => console.log(message),
  });
  process.on('SIGTERM', () => server.close());
  const error = await server.closed;
  if (error) console.error(error);
  return error ? 1 : 0;
}
