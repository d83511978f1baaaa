import type { Engine } from '../../src/engine/engine.ts';
import { digestDatabases } from '../../src/keyspace/digest.ts';
import type { SnapshotFormat } from '../../src/keyspace/snapshot/format.ts';
import { Snapshot } from '../../src/keyspace/snapshot/snapshot.ts';
import type { LoadOptions } from '../../src/rdb/key-installer.ts';
import { RdbFormat } from '../../src/rdb/rdb-format.ts';
import { RdbLoader } from '../../src/rdb/rdb-loader.ts';
import { StreamId } from '../../src/structures/stream/stream-id.ts';
import { Hash } from '../../src/values/hash/hash.ts';
import { StreamValue } from '../../src/values/stream/stream-value.ts';

export function save({ keyspace }: Engine, format: SnapshotFormat = new RdbFormat(), hugeBytes?: number): Buffer {
  const snapshot = new Snapshot(keyspace, format, hugeBytes);
  const chunks: Uint8Array[] = [];
  while (!snapshot.isDone) chunks.push(snapshot.take().toOwnBuffer());
  return Buffer.concat(chunks);
}

export function loaderFor({ keyspace }: Engine, options?: LoadOptions): RdbLoader {
  const tables = keyspace.databases.map((db) => db.keys);
  return new RdbLoader(keyspace, tables, options);
}

export function load(engine: Engine, file: Buffer, options?: LoadOptions, chunkBytes = file.length): RdbLoader {
  const loader = loaderFor(engine, options);
  for (let at = 0; at < file.length; at += chunkBytes) {
    loader.push(file.subarray(at, at + chunkBytes));
    loader.run();
  }
  loader.end();
  return loader;
}

/** The digest, and what it leaves out: expiry times and, on request, the state of consumer groups. */
export function stateOf({ keyspace: { databases } }: Engine, withGroups = true): string[] {
  const lines = [digestDatabases(databases).toHex()];
  for (const db of databases) {
    db.walk.forEach((key, value) => {
      const note = (...facts: unknown[]) => void lines.push([db.index, key, ...facts].join(' '));
      note(db.expiryOf(value));
      if (value instanceof Hash) value.forEach((field, _value, atMs) => void note(field, atMs));
      if (!(value instanceof StreamValue)) return;
      note(value.lastId, value.firstId, value.maxDeletedId, value.entriesAdded);
      note(value.idempotence?.maxMessages, value.idempotence?.messageCount);
      for (const group of withGroups ? value.groups() : []) {
        note(group.name, group.lastId, group.entriesRead);
        note(...Array.from(group.releasedEntries(), ({ id }) => id));
        for (const { name, seenAtMs, activeAtMs } of group.consumers()) note(name, seenAtMs, activeAtMs);
        for (let entry = group.pendingFrom(StreamId.MIN); entry; entry = group.pendingAfter(entry.id))
          note(entry.id, entry.consumerName, entry.deliveredAtMs, entry.deliveryCount);
      }
    });
  }
  return lines.sort();
}

/** Commands that make a value of every type and encoding that Redis 7.0 has. */
export function sampleData(size: number): (string | number)[][] {
  const numbers = Array.from({ length: size }, (_, i) => i);
  return [
    ['SET', 'short', 'text', 'PXAT', 4_000_000_000_000],
    ['MSET', 'int8', -5, 'int16', 300, 'int32', -70_000, 'int64', 2 ** 40, '', '', '12', '012'],
    ['SET', 'long', 'abc'.repeat(size * 10)],
    ['RPUSH', 'small list', 'a', 1, -5000, 2 ** 40],
    ['RPUSH', 'list', ...numbers.map((i) => `element ${i}`.repeat(3)), 'x'.repeat(size * 20)],
    ['SADD', 'intset', 1, -70_000, 2 ** 40],
    ['SADD', 'small set', 'a', 1],
    ['SADD', 'set', 'x'.repeat(70), ...numbers],
    ['ZADD', 'small zset', 1, 'a', 1, 'b', 1.5, 7, '-inf', 'low', 1e30, 'high'],
    ['ZADD', 'zset', 0, 'x'.repeat(70), ...numbers.flatMap((i) => [i / 4, `m${i}`])],
    ['HSET', 'small hash', 'a', 1, 2, 'b'],
    ['HSET', 'hash', 'x'.repeat(70), '', ...numbers.flatMap((i) => [`f${i}`, i])],
    ...numbers.map((i) => ['XADD', 'stream', `${i + 1}-1`, i % 3 ? 'a' : 'b', i]),
    ['XDEL', 'stream', '3-1'],
    ['XGROUP', 'CREATE', 'stream', 'group', 0],
    ['XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', 3, 'STREAMS', 'stream', '>'],
    ['XGROUP', 'CREATECONSUMER', 'stream', 'group', 'idler'],
    ['XGROUP', 'CREATE', 'empty stream', 'group', '$', 'MKSTREAM'],
  ];
}

/** Commands that make what Redis 7.4 has and 7.0 does not. */
export const TIMED_HASHES: (string | number)[][] = [
  ['HSET', 'small timed', 'a', 1, 'b', 2],
  ['HPEXPIREAT', 'small timed', 4_000_000_000_000, 'FIELDS', 1, 'b'],
  ['HSET', 'timed', 'a', 'x'.repeat(70), 'b', 2, 'c', 3],
  ['HPEXPIREAT', 'timed', 4_000_000_000_000, 'FIELDS', 1, 'b'],
  ['HPEXPIREAT', 'timed', 5_000_000_000_000, 'FIELDS', 1, 'c'],
];

/** Commands that make what Redis 7.0 does not have. */
export const NEWER_DATA: (string | number)[][] = [
  ...TIMED_HASHES,
  ['XADD', 'produced', 4_000_000_000_000, 'a', 1],
  ['XCFGSET', 'produced', 'IDMP-MAXSIZE', 2],
  ...['x', 'y', 'z'].map((name) => ['XADD', 'produced', 'IDMP', 'p', name, '*', 'a', 1]),
  ...[1, 2, 3].map((id) => ['XADD', 'released', id, 'a', 1]),
  ['XGROUP', 'CREATE', 'released', 'group', 0],
  ['XREADGROUP', 'GROUP', 'group', 'reader', 'STREAMS', 'released', '>'],
  ['XNACK', 'released', 'group', 'FATAL', 'IDS', 2, 3, 1],
  ['BF.INSERT', 'bloom', 'CAPACITY', 2, 'ITEMS', 'a', 'b', 'c', 'd'],
];
