import { checkUnused } from '../../cluster/setup/candidate.ts';
import { joinCluster } from '../../cluster/setup/join.ts';
import { planCluster } from '../../cluster/setup/plan.ts';
import { subcommand } from '../subcommand.ts';
import {
  CREATE_USAGE,
  type CreateOptions,
  parseCreateOptions,
  parseStartOptions,
  parseStatusOptions,
  START_USAGE,
  STATUS_USAGE,
  USAGE,
} from './options.ts';
import { describeCluster, withNodes } from './remote-nodes.ts';
import { startCluster } from './start.ts';
import { showStatus } from './status.ts';

function createCluster({ addresses, replicas, access }: CreateOptions): Promise<void> {
  return withNodes(addresses, access, async (nodes, pause) => {
    const hosts = nodes.map(({ ip }) => ip);
    const roles = planCluster(hosts, replicas);
    await checkUnused(nodes);
    await joinCluster(nodes, roles, pause);
    console.log(await describeCluster(nodes));
  });
}

const SUBCOMMANDS = new Map([
  ['create', subcommand('cluster create', CREATE_USAGE, parseCreateOptions, createCluster)],
  ['start', subcommand('cluster start', START_USAGE, parseStartOptions, startCluster)],
  ['status', subcommand('cluster status', STATUS_USAGE, parseStatusOptions, showStatus)],
]);

/** Runs `respite cluster` with the arguments after those words, and returns the exit code. */
export async function runCluster([name, ...argv]: string[]): Promise<number> {
  const run = SUBCOMMANDS.get(name);
  if (run) return run(argv);
  const asksForHelp = name === '--help' || name === '-h';
  if (asksForHelp) console.log(USAGE);
  else console.error(name === undefined ? USAGE : `Unknown subcommand '${name}'\n${USAGE}`);
  return asksForHelp ? 0 : 1;
}
