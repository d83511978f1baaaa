import type { Case, LoadCase, Target } from '../case.ts';
import { benchmark, fill, fillKeys, type LoadShape, padded, RANDOM, valueAround } from '../load.ts';

const KEY = `key:${RANDOM}`;
const VALUE = valueAround(RANDOM);
const PUSHES_PER_FILL = 100;
/** These commands take several times as long as the others, so fewer of them make a round. */
const REQUESTS_PER_RANGE = 4;
const REQUESTS_PER_MSET = 8;

function push(target: Target, count: number): Promise<void> {
  return fill(target, count / PUSHES_PER_FILL, (batch) => {
    const ids = Array.from({ length: PUSHES_PER_FILL }, (_, offset) => batch * PUSHES_PER_FILL + offset);
    return ['LPUSH', 'list', ...ids.map((id) => valueAround(padded(id)))];
  });
}

/** The ten commands of the headline, with values of 64 bytes that differ from each other. */
function tenCommands(suffix: string, shape: LoadShape & { keyspace: number }): LoadCase[] {
  const prepare = (target: Target): Promise<void> => fillKeys(target, shape.keyspace);
  const fewer = (factor: number): LoadShape => ({ ...shape, requests: shape.requests / factor });
  const pairs = Array.from({ length: 10 }, () => [KEY, VALUE]).flat();
  const cases: LoadCase[] = [
    { name: 'set', prepare, load: benchmark(['SET', KEY, VALUE], shape) },
    { name: 'get', prepare, load: benchmark(['GET', KEY], shape) },
    { name: 'incr', load: benchmark(['INCR', `counter:${RANDOM}`], shape) },
    { name: 'mset', prepare, load: benchmark(['MSET', ...pairs], fewer(REQUESTS_PER_MSET)) },
    { name: 'lpush', load: benchmark(['LPUSH', 'list', VALUE], shape) },
    {
      name: 'lrange-100',
      prepare: (target) => push(target, 10_000),
      load: benchmark(['LRANGE', 'list', 0, 99], fewer(REQUESTS_PER_RANGE)),
    },
    { name: 'rpop', refill: (target) => push(target, shape.requests), load: benchmark(['RPOP', 'list'], shape) },
    { name: 'sadd', load: benchmark(['SADD', 'set', `member:${RANDOM}`], shape) },
    { name: 'hset', load: benchmark(['HSET', 'hash', `field:${RANDOM}`, VALUE], shape) },
    { name: 'zadd', load: benchmark(['ZADD', 'zset', RANDOM, `member:${RANDOM}`], shape) },
  ];
  return cases.map((each) => ({ ...each, name: each.name + suffix }));
}

const PIPELINED = { requests: 640_000, pipeline: 16 };

export const everydayCases: Case[] = [
  ...tenCommands('', { requests: 120_000, keyspace: 200_000 }),
  ...tenCommands('-p16', { ...PIPELINED, keyspace: 200_000 }),
  ...tenCommands('-p16-10k', { ...PIPELINED, keyspace: 10_000 }),
  ...tenCommands('-p16-1m', { ...PIPELINED, keyspace: 1_000_000 }),
  {
    name: 'fresh',
    // Each load leaves the data that the next one needs, so the server has run nothing else.
    series: tenCommands('-p16-fresh', { ...PIPELINED, requests: 360_000, keyspace: 200_000 }),
  },
];
