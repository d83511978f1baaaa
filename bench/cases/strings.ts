import type { LoadCase, Target } from '../case.ts';
import { benchmark, fillKeys, RANDOM } from '../load.ts';

const GET = ['GET', `key:${RANDOM}`];

export function fillStrings(target: Target): Promise<void> {
  return fillKeys(target, 1_000_000);
}

export const stringCases: LoadCase[] = [
  {
    name: 'get-io-threads',
    serverArgs: ['--io-threads', '2', '--io-threads-do-reads', 'yes'],
    prepare: fillStrings,
    load: benchmark(GET, { requests: 200_000 }),
  },
  // One request for each turn of the event loop.
  {
    name: 'get-c1',
    prepare: (target) => fillKeys(target, 200_000),
    load: benchmark(GET, { requests: 30_000, connections: 1, keyspace: 200_000 }),
  },
];
