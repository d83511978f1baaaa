import { setTimeout as sleep } from 'node:timers/promises';
import { readInfo } from '../../test/support/replies.ts';
import type { Load, LoadCase, Target } from '../case.ts';
import { benchmark, fillKeys, RANDOM } from '../load.ts';
import { cpuSecondsIn } from '../usage.ts';

const CONNECTIONS = 5000;
const SAMPLE_PERIOD_MS = 50;
const get = benchmark(['GET', `key:${RANDOM}`], { requests: 150_000, connections: CONNECTIONS });

/** Counts the CPU only while all are connected: what it costs to come and go is the case `connect`. */
async function getWhileAllConnected(target: Target): Promise<Load> {
  const samples: Record<string, string>[] = [];
  // Even a quick run needs all the requests, for each connection to have several.
  const loading = get({ ...target, scaled: (count) => count });
  while (!(await Promise.race([loading, sleep(SAMPLE_PERIOD_MS)]))) {
    const info = await readInfo(target.connection, 'clients', 'stats', 'cpu');
    if (Number(info.connected_clients) > CONNECTIONS) samples.push(info);
  }
  if (samples.length < 2) throw new Error(`The ${CONNECTIONS} clients were never connected for long enough`);
  const [first, last] = [samples[0], samples[samples.length - 1]];
  const commands = Number(last.total_commands_processed) - Number(first.total_commands_processed);
  const cpuNsPerOp = ((cpuSecondsIn(last) - cpuSecondsIn(first)) * 1e9) / commands;
  return { ...(await loading), cpuNsPerOp, commandThreadNsPerOp: undefined };
}

export const connectionCases: LoadCase[] = [
  {
    name: `get-c${CONNECTIONS}`,
    serverArgs: ['--tcp-backlog', String(CONNECTIONS)],
    prepare: (target) => fillKeys({ ...target, scaled: (count) => count }, 1_000_000),
    load: getWhileAllConnected,
  },
  // One operation is a connection that is opened, used once and closed.
  { name: 'connect', load: benchmark(['-k', 0, 'PING'], { requests: 4000 }) },
];
