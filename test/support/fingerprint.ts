import type { Engine } from '../../src/engine/engine.ts';
import type { Database } from '../../src/keyspace/database.ts';
import { digestValue } from '../../src/keyspace/digest.ts';
import { HashType } from '../../src/values/hash/hash.ts';
import { hasType, type ReadOnly } from '../../src/values/read-only.ts';
import { StreamType, type StreamValue } from '../../src/values/stream/stream-value.ts';
import type { Value } from '../../src/values/value.ts';

/** All that a key holds, whatever its encoding: its digest, and the times and consumer groups that a digest leaves out. */
export function keyFingerprint(db: Database, value: ReadOnly<Value>): string {
  const parts = [digestValue(db, value).toHex(), `expires ${db.expiryOf(value)}`];
  if (hasType(value, HashType) && value.firstExpiryMs !== undefined) {
    const expiries: string[] = [];
    value.forEach((field, _value, atMs) => void expiries.push(`${field} ${atMs}`));
    parts.push(expiries.sort().join());
  }
  if (hasType(value, StreamType)) parts.push([...streamState(value)].join());
  return parts.join('; ');
}

/** The fingerprint of every key of a server, by database and name. */
export function dataFingerprint({ keyspace }: Engine): Record<string, string> {
  const keys: Record<string, string> = {};
  for (const db of keyspace.databases)
    db.walk.forEach((key, value) => {
      keys[`${db.index} ${key}`] = keyFingerprint(db, value);
    });
  return keys;
}

/** Without the times at which consumers were seen, which each server keeps for itself. */
function* streamState(stream: ReadOnly<StreamValue>): Generator<string> {
  yield `${stream.spell(stream.lastId)} ${stream.spell(stream.maxDeletedId)} ${stream.entriesAdded}`;
  yield `${stream.idempotence?.addedCount}`;
  for (const group of stream.groups()) {
    yield `group ${group.name} ${stream.spell(group.lastId)} ${group.entriesRead} ${group.pendingCount}`;
    for (const entry of group.releasedEntries()) yield `released ${stream.spell(entry.id)} ${entry.deliveryCount}`;
    for (const consumer of group.consumers()) {
      yield `consumer ${consumer.name}`;
      for (const entry of consumer.pendingEntries())
        yield `${stream.spell(entry.id)} ${entry.deliveryCount} ${entry.deliveredAtMs}`;
    }
  }
}
