import { Output } from './client/output.ts';

/** Makes what `respite <name>` runs: it takes the arguments after those words, and resolves to the exit code. */
export function subcommand<Options>(
  name: string,
  usage: string,
  parse: (argv: string[], env: NodeJS.ProcessEnv) => Options,
  run: (options: Options, stdout: Output) => Promise<void>,
): (argv: string[]) => Promise<number> {
  return async (argv) => {
    const stdout = new Output('raw');
    let options: Options | undefined;
    try {
      // With a word after it, -h names a host.
      if (argv.includes('--help') || argv.at(-1) === '-h') {
        console.log(usage);
        return 0;
      }
      options = parse(argv, process.env);
      await run(options, stdout);
      return 0;
    } catch (error) {
      if (!stdout.isAbandoned) console.error((error as Error).message);
      if (!options) console.error(`Try 'respite ${name} --help'.`);
      return 1;
    }
  };
}
