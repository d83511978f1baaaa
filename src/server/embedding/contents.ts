import { fromByteString, toByteString } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import { apiError } from '../api-error.ts';
import type { Server } from '../server.ts';
import type { KeyContents } from './api.ts';
import { isBetweenCommands } from './time-travel.ts';

/** Every key as plain data, by database and then by name. Reading it counts as no use of a key. */
export function contentsOf({ engine, loop }: Server): KeyContents[] {
  const { dispatcher, keyspace, lifecycle } = engine;
  if (loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
  if (!isBetweenCommands(engine) || lifecycle.isLoading)
    throw apiError('RESPITE_BUSY', 'The contents cannot be read while the server loads its data or runs a command');
  const nowMs = engine.clock.nowMs();
  const keys: KeyContents[] = [];
  try {
    for (const db of keyspace.databases)
      db.walk.forEach((key, value) => {
        if (db.isExpired(value)) return;
        const expiryMs = db.expiryOf(value);
        const ttl = expiryMs === undefined ? null : Math.max(0, Math.round((Number(expiryMs) - nowMs) / 1000));
        const { type } = value;
        const plain = type.toPlain(value, textOf, (expiresAtMs) => db.fieldExpiry.hides(expiresAtMs));
        keys.push({ db: db.index, key: textOf(key), type: type.name, value: plain, ttl });
      });
  } finally {
    loop.run(dispatcher.settle);
  }
  return keys.sort((a, b) => a.db - b.db || (a.key < b.key ? -1 : 1));
}

/** Bytes that are not UTF-8 are escaped, since decoding would make different ones look alike. */
function textOf(slice: Slice): string {
  const bytes = slice.toString();
  const text = fromByteString(bytes);
  if (toByteString(text) === bytes) return text;
  return bytes.replace(/[^ -[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
