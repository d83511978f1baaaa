import type { LoadCase, Target } from '../case.ts';
import { benchmark, fillKeys, RANDOM, VALUE } from '../load.ts';

const KEY = `key:${RANDOM}`;
const INCR = ['INCR', `counter:${RANDOM}`];
const MSET = ['MSET', ...Array.from({ length: 10 }, () => [KEY, VALUE]).flat()];
const UNPIPELINED = { requests: 200_000 };
const PIPELINED = { requests: 1_000_000, pipeline: 16 };

export function fillStrings(target: Target): Promise<void> {
  return fillKeys(target, 1_000_000);
}

export const stringCases: LoadCase[] = [
  { name: 'get', prepare: fillStrings, load: benchmark(['GET', KEY], UNPIPELINED) },
  {
    name: 'get-io-threads',
    serverArgs: ['--io-threads', '2', '--io-threads-do-reads', 'yes'],
    prepare: fillStrings,
    load: benchmark(['GET', KEY], UNPIPELINED),
  },
  { name: 'set', prepare: fillStrings, load: benchmark(['SET', KEY, VALUE], UNPIPELINED) },
  { name: 'get-p16', prepare: fillStrings, load: benchmark(['GET', KEY], PIPELINED) },
  { name: 'set-p16', prepare: fillStrings, load: benchmark(['SET', KEY, VALUE], PIPELINED) },
  { name: 'incr', load: benchmark(INCR, UNPIPELINED) },
  { name: 'incr-p16', load: benchmark(INCR, PIPELINED) },
  { name: 'mset', prepare: fillStrings, load: benchmark(MSET, { requests: 100_000 }) },
  { name: 'mset-p16', prepare: fillStrings, load: benchmark(MSET, { requests: 100_000, pipeline: 16 }) },
];
