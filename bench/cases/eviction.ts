import { Random } from '../../src/structures/random.ts';
import { plain } from '../../test/support/replies.ts';
import type { Case, SingleCase, Target } from '../case.ts';
import { benchmark, fill, padded, RANDOM, VALUE } from '../load.ts';
import { memoryCase } from './memory.ts';

const MB = 2 ** 20;
/** Each size fills the whole limit once. */
const SHIFTING_SIZES = [100, 1000, 20_000, 300, 5000, 100_000, 200, 40_000, 1_000_000, 2500];
const TRACE_KEYS = 1_000_000;
const TRACE_REQUESTS = 2_000_000;
const SCANNED_KEYS = 300_000;
const ZIPF_EXPONENT = 0.99;
const BATCH = 500;
const CACHED_VALUE = 'v'.repeat(200);

function limit({ connection, scaled }: Target, bytes: number, policy: string): Promise<unknown> {
  return connection.call('CONFIG', 'SET', 'maxmemory', scaled(bytes), 'maxmemory-policy', policy);
}

function shiftingCase(name: string, policy: string): SingleCase {
  return memoryCase(name, async (target) => {
    await limit(target, 256 * MB, policy);
    for (const size of SHIFTING_SIZES) {
      // redis-benchmark makes the value itself, since an argument cannot be this long.
      const shape = { requests: (256 * MB) / size, connections: 4, pipeline: size < 10_000 ? 16 : 1, keyspace: 2e9 };
      await benchmark(['-t', 'set', '-d', size], shape)(target);
    }
  });
}

/** Draws ranks by the inverse of the continuous Zipf distribution. */
function zipfRank(random: Random, count: number): number {
  const power = 1 - ZIPF_EXPONENT;
  return Math.floor(((count ** power - 1) * random.fraction() + 1) ** (1 / power));
}

/** Reads keys as a cache's user does, storing each that is missing. Returns the hits. */
async function readThrough({ connection }: Target, keys: string[]): Promise<number> {
  const replies = await Promise.all(keys.map((key) => connection.call('TOUCH', key)));
  const missing = keys.filter((_, index) => plain(replies[index]) === 0);
  await Promise.all(missing.map((key) => connection.call('SET', key, CACHED_VALUE)));
  return keys.length - missing.length;
}

/** The hits of the second half of a trace, the same for both servers. A scan comes between the halves. */
function hitCase(name: string, policy: string, scans: boolean): SingleCase {
  return {
    name,
    async measure(target) {
      await limit(target, 32 * MB, policy);
      const random = new Random(1);
      const half = target.scaled(TRACE_REQUESTS / 2);
      const replay = async (): Promise<number> => {
        let hits = 0;
        for (let done = 0; done < half; done += BATCH) {
          const ranks = Array.from({ length: BATCH }, () => zipfRank(random, target.scaled(TRACE_KEYS)));
          hits += await readThrough(target, ranks.map(padded));
        }
        return hits;
      };
      await replay();
      if (scans) await fill(target, SCANNED_KEYS, (index) => ['SET', `scan:${index}`, CACHED_VALUE]);
      return { hitPercent: ((await replay()) * 100) / half };
    },
  };
}

function evictingCase(name: string, pipeline: number, requests: number): Case {
  const set = ['SET', `key:${RANDOM}`, VALUE];
  return {
    name,
    async prepare(target) {
      await limit(target, 64 * MB, 'allkeys-lru');
      await benchmark(set, { requests: 1_000_000, pipeline: 16, keyspace: 2e9 })(target);
    },
    load: benchmark(set, { requests, pipeline, keyspace: 2e9 }),
  };
}

export const evictionCases: Case[] = [
  shiftingCase('evict-resident-lru', 'allkeys-lru'),
  shiftingCase('evict-resident-random', 'allkeys-random'),
  ...['lru', 'lfu'].flatMap((order) => [
    hitCase(`evict-hits-${order}`, `allkeys-${order}`, false),
    hitCase(`evict-hits-${order}-scan`, `allkeys-${order}`, true),
  ]),
  evictingCase('evict-set', 1, 200_000),
  evictingCase('evict-set-p16', 16, 1_000_000),
];
