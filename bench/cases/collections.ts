import type { LoadCase, Target } from '../case.ts';
import { benchmark, fill, type LoadShape, padded, RANDOM, scattered, VALUE } from '../load.ts';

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

/** A record of JSON around two numbers of twelve digits. */
function record(id: string, user: string): string {
  return `{"id":"${id}","user":"${user}","event":"page-view"}`;
}

function pushRecords(target: Target): Promise<void> {
  return fill(target, PIPELINED.requests / PUSHES_PER_FILL, (batch) => {
    const ids = Array.from({ length: PUSHES_PER_FILL }, (_, offset) => batch * PUSHES_PER_FILL + offset);
    return ['LPUSH', 'list', ...ids.map((id) => record(padded(id), padded(scattered(id))))];
  });
}

/** A long list whose elements all differ. */
const recordCases: LoadCase[] = [
  { name: 'lpush-json-p16', load: benchmark(['LPUSH', 'list', record(RANDOM, RANDOM)], PIPELINED) },
  { name: 'rpop-json-p16', refill: pushRecords, load: benchmark(['RPOP', 'list'], PIPELINED) },
  {
    name: 'lpos-json',
    prepare: pushRecords,
    load: benchmark(['LPOS', 'list', 'absent'], { requests: 20, connections: 1 }),
  },
];

export const collectionCases: LoadCase[] = [
  ...cases('', VALUE, UNPIPELINED),
  ...cases('-p16', VALUE, PIPELINED),
  // Short values and a handful of members, which stay in the processor's cache.
  ...cases('-small-p16', SHORT_VALUE, { ...PIPELINED, keyspace: 10 }),
  ...recordCases,
];
