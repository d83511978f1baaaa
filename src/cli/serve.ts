import { ConfigLoader } from '../server/config-loader.ts';
import { Server } from '../server/server.ts';
import { parseServerArguments } from './server-arguments.ts';

export async function serve(argv: readonly string[]): Promise<number> {
  const { configFile, directives } = parseServerArguments(argv);
  const server = await Server.start({
    configure: (config) => {
      const loader = new ConfigLoader(config);
      if (configFile) loader.loadFile(configFile);
      loader.loadText(directives, 'the command line');
    },
    log: console.log,
  });
  process.on('SIGTERM', () => server.close());
  const error = await server.closed;
  if (error) console.error(error);
  return error ? 1 : 0;
}
