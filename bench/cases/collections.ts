import type { LoadCase, Target } from '../case.ts';
import { benchmark, fill, padded, RANDOM, scattered } from '../load.ts';

/** A handful of members, which stay in the processor's cache. */
const SMALL = { requests: 1_000_000, pipeline: 16, keyspace: 10 };
const RECORDS = 1_000_000;
const PUSHES_PER_FILL = 100;

function pushRecords(target: Target): Promise<void> {
  const record = (id: number): string => `{"id":"${padded(id)}","user":"${padded(scattered(id))}","event":"page-view"}`;
  return fill(target, RECORDS / PUSHES_PER_FILL, (batch) => [
    'LPUSH',
    'list',
    ...Array.from({ length: PUSHES_PER_FILL }, (_, offset) => record(batch * PUSHES_PER_FILL + offset)),
  ]);
}

export const collectionCases: LoadCase[] = [
  { name: 'sadd-small-p16', load: benchmark(['SADD', 'set', `member:${RANDOM}`], SMALL) },
  { name: 'hset-small-p16', load: benchmark(['HSET', 'hash', `field:${RANDOM}`, 'xxx'], SMALL) },
  { name: 'zadd-small-p16', load: benchmark(['ZADD', 'zset', RANDOM, `member:${RANDOM}`], SMALL) },
  { name: 'lpos', prepare: pushRecords, load: benchmark(['LPOS', 'list', 'absent'], { requests: 20, connections: 1 }) },
];
