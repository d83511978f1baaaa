import type { LoadCase } from '../case.ts';
import { benchmark, fill, RANDOM, VALUE } from '../load.ts';

const requests = 200_000;
const XADD = ['XADD', 'stream', '*', 'field', VALUE];
const PLACES = 100_000;

/** Spreads places evenly over a square degree, by the fractional parts of two irrational steps. */
function placeAt(index: number): [longitude: number, latitude: number] {
  return [13 + ((index * Math.SQRT2) % 1), 52 + ((index * Math.sqrt(3)) % 1)];
}

export const specialTypeCases: LoadCase[] = [
  { name: 'xadd', load: benchmark(XADD, { requests }) },
  {
    name: 'xreadgroup',
    prepare: ({ connection }) => connection.call('XGROUP', 'CREATE', 'stream', 'group', '$', 'MKSTREAM'),
    refill: (target) => fill(target, requests, () => XADD),
    load: benchmark(['XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', 1, 'STREAMS', 'stream', '>'], { requests }),
  },
  { name: 'pfadd', load: benchmark(['PFADD', 'visitors', `user:${RANDOM}`], { requests }) },
  {
    name: 'geosearch',
    prepare: (target) => fill(target, PLACES, (index) => ['GEOADD', 'places', ...placeAt(index), `place:${index}`]),
    load: benchmark('GEOSEARCH places FROMLONLAT 13.5 52.5 BYRADIUS 1 km ASC COUNT 10 WITHDIST'.split(' '), {
      requests: 30_000,
    }),
  },
  {
    name: 'bitcount',
    prepare: ({ connection }) => connection.call('SET', 'bitmap', VALUE.repeat(1024)),
    load: benchmark(['BITCOUNT', 'bitmap'], { requests: 50_000 }),
  },
];
