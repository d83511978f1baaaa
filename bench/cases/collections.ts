import type { LoadCase } from '../case.ts';
import { benchmark, fill, RANDOM, VALUE } from '../load.ts';

const requests = 200_000;

export const collectionCases: LoadCase[] = [
  { name: 'lpush', load: benchmark(['LPUSH', 'list', VALUE], { requests }) },
  {
    name: 'rpop',
    refill: (target) => fill(target, requests, () => ['LPUSH', 'list', VALUE]),
    load: benchmark(['RPOP', 'list'], { requests }),
  },
  {
    name: 'lrange-100',
    prepare: (target) => fill(target, 10_000, () => ['LPUSH', 'list', VALUE]),
    load: benchmark(['LRANGE', 'list', 0, 99], { requests: 50_000 }),
  },
  { name: 'sadd', load: benchmark(['SADD', 'set', `member:${RANDOM}`], { requests }) },
  { name: 'hset', load: benchmark(['HSET', 'hash', `field:${RANDOM}`, VALUE], { requests }) },
  { name: 'zadd', load: benchmark(['ZADD', 'zset', RANDOM, `member:${RANDOM}`], { requests }) },
];
