import type { Load, LoadCase, Target } from '../case.ts';
import { fillKeys, RANDOM, runBenchmark, VALUE } from '../load.ts';

const KEYS = 10_000_000;
const COLLECTIONS = 100_000;
const SHAPE = { requests: 25_000, connections: 5 };
const KEY = `key:${RANDOM}`;

/** Each is sent by a redis-benchmark of its own, all at once. A generator in JavaScript would add its own pauses. */
const MIX: [command: (string | number)[], keyspace: number][] = [
  [['GET', KEY], KEYS],
  [['GET', KEY], KEYS],
  [['MGET', KEY, KEY, KEY, KEY], KEYS],
  [['SET', KEY, VALUE], KEYS],
  [['SET', `session:${RANDOM}`, VALUE, 'PX', 1000], KEYS],
  [['HSET', `hash:${RANDOM}`, `field:${RANDOM}`, VALUE], COLLECTIONS],
  [['HGETALL', `hash:${RANDOM}`], COLLECTIONS],
  [['LPUSH', `list:${RANDOM}`, VALUE], COLLECTIONS],
  [['SADD', `set:${RANDOM}`, RANDOM], COLLECTIONS],
  [['ZADD', 'zset', RANDOM, `member:${RANDOM}`], COLLECTIONS],
];

/** How many requests took up to this long, and longer than the step before. */
interface Step {
  ms: number;
  count: number;
}

/** redis-benchmark prints two tables, and each line of either is a point of the cumulative distribution. */
function readHistogram(output: string): Step[] {
  const points = [...output.matchAll(/<= ([\d.]+) milliseconds \(cumulative count (\d+)\)/g)]
    .map(([, ms, count]) => ({ ms: Number(ms), count: Number(count) }))
    .sort((a, b) => a.count - b.count || a.ms - b.ms);
  if (points.length === 0) throw new Error(`redis-benchmark printed no histogram:\n${output}`);
  return points.map(({ ms, count }, index) => ({ ms, count: count - (points[index - 1]?.count ?? 0) }));
}

async function mixedLoad(target: Target): Promise<Load> {
  const outputs = await Promise.all(
    MIX.map(([command, keyspace]) => runBenchmark(target, command, { ...SHAPE, keyspace })),
  );
  const steps = outputs.flatMap(readHistogram).sort((a, b) => a.ms - b.ms);
  const operations = steps.reduce((sum, { count }) => sum + count, 0);
  const percentileMs = (share: number): number | undefined => {
    let left = operations * share;
    for (const { ms, count } of steps) {
      left -= count;
      if (left <= 0) return ms;
    }
    return undefined;
  };
  return { operations, p99Ms: percentileMs(0.99), p999Ms: percentileMs(0.999) };
}

export const latencyCase: LoadCase = { name: 'latency', prepare: (target) => fillKeys(target, KEYS), load: mixedLoad };
