import type { Engine } from '../../src/engine/engine.ts';
import type { Database } from '../../src/keyspace/database.ts';
import type { Slice } from '../../src/protocol/slice.ts';
import { nameText } from '../../src/remote/name-text.ts';
import type { ReadOnly } from '../../src/values/read-only.ts';
import type { Value } from '../../src/values/value.ts';

const MAX_SHOWN_BYTES = 80;
/** A picture has no room for more, however many a script makes. */
export const MAX_SHOWN_KEYS = 100;

export function textOf(bytes: Slice): string {
  return nameText(bytes.toOwnBuffer(), MAX_SHOWN_BYTES);
}

export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name.localeCompare(b.name, 'en', { numeric: true });
}

/** Describes the keys that database 0 holds, by name. Unlike a command, this sees expired ones and touches none. */
export function describeKeys<Facts>(
  { keyspace }: Engine,
  describe: (value: ReadOnly<Value>, db: Database) => Facts,
): (Facts & { readonly name: string })[] {
  const [db] = keyspace.databases;
  const keys: (Facts & { name: string })[] = [];
  const scan = db.walk.scanner((key, value) => void keys.push({ name: textOf(key), ...describe(value, db) }));
  for (let cursor = scan(0); cursor !== 0 && keys.length < MAX_SHOWN_KEYS; ) cursor = scan(cursor);
  return keys.sort(byName);
}
