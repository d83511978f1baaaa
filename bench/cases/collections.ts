import type { LoadCase } from '../case.ts';
import { benchmark, fill, type LoadShape, RANDOM, VALUE } from '../load.ts';

/** What `redis-benchmark -t` stores unless it is given a size. */
const SHORT_VALUE = 'xxx';
const UNPIPELINED = { requests: 200_000 };
const PIPELINED = { requests: 1_000_000, pipeline: 16 };
/** A range is a hundred elements, so fewer of them make a round. */
const REQUESTS_PER_RANGE = 4;
const PUSHES_PER_FILL = 100;

function cases(suffix: string, value: string, shape: LoadShape): LoadCase[] {
  const push = ['LPUSH', 'list', ...new Array(PUSHES_PER_FILL).fill(value)];
  const unsuffixed: LoadCase[] = [
    { name: 'lpush', load: benchmark(['LPUSH', 'list', value], shape) },
    {
      name: 'rpop',
      refill: (target) => fill(target, shape.requests / PUSHES_PER_FILL, () => push),
      load: benchmark(['RPOP', 'list'], shape),
    },
    {
      name: 'lrange-100',
      prepare: (target) => fill(target, 10_000 / PUSHES_PER_FILL, () => push),
      load: benchmark(['LRANGE', 'list', 0, 99], { ...shape, requests: shape.requests / REQUESTS_PER_RANGE }),
    },
    { name: 'sadd', load: benchmark(['SADD', 'set', `member:${RANDOM}`], shape) },
    { name: 'hset', load: benchmark(['HSET', 'hash', `field:${RANDOM}`, value], shape) },
    { name: 'zadd', load: benchmark(['ZADD', 'zset', RANDOM, `member:${RANDOM}`], shape) },
  ];
  return unsuffixed.map((loadCase) => ({ ...loadCase, name: loadCase.name + suffix }));
}

export const collectionCases: LoadCase[] = [
  ...cases('', VALUE, UNPIPELINED),
  ...cases('-p16', VALUE, PIPELINED),
  // Short values and a handful of members, which stay in the processor's cache.
  ...cases('-small-p16', SHORT_VALUE, { ...PIPELINED, keyspace: 10 }),
];
