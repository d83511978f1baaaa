import { checkUnused } from '../../cluster/setup/candidate.ts';
import { joinCluster } from '../../cluster/setup/join.ts';
import { planCluster } from '../../cluster/setup/plan.ts';
import {
  CREATE_USAGE,
  type CreateOptions,
  parseCreateOptions,
  parseStartOptions,
  START_USAGE,
  USAGE,
} from './options.ts';
import { describeCluster, withNodes } from './remote-nodes.ts';
import { startCluster } from './start.ts';

function createCluster({ addresses, replicas, access }: CreateOptions): Promise<void> {
  return withNodes(addresses, access, async (nodes, pause) => {
    const hosts = nodes.map(({ ip }) => ip);
    const roles = planCluster(hosts, replicas);
    await checkUnused(nodes);
    await joinCluster(nodes, roles, pause);
    console.log(await describeCluster(nodes));
  });
}

function subcommand<Options>(
  usage: string,
  parse: (argv: string[], env: NodeJS.ProcessEnv) => Options,
  run: (options: Options) => Promise<void>,
): (name: string, argv: string[]) => Promise<void> {
  return async (name, argv) => {
    if (argv.includes('--help') || argv[0] === '-h') return console.log(usage);
    let options: Options;
    try {
      options = parse(argv, process.env);
    } catch (error) {
      throw new Error(`${(error as Error).message}\nTry 'respite cluster ${name} --help'.`);
    }
    await run(options);
  };
}

const SUBCOMMANDS = new Map([
  ['create', subcommand(CREATE_USAGE, parseCreateOptions, createCluster)],
  ['start', subcommand(START_USAGE, parseStartOptions, startCluster)],
]);

/** Runs `respite cluster` with the arguments after those words, and returns the exit code. */
export async function runCluster([name, ...argv]: string[]): Promise<number> {
  try {
    const run = SUBCOMMANDS.get(name);
    if (run) await run(name, argv);
    else if (name === '--help' || name === '-h') console.log(USAGE);
    else throw new Error(name === undefined ? USAGE : `Unknown subcommand '${name}'\n${USAGE}`);
    return 0;
  } catch (error) {
    console.error((error as Error).message);
    return 1;
  }
}
