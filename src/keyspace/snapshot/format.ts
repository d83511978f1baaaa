import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import type { Keyspace } from '../keyspace.ts';

/** A key as it is at this moment. Everything in it is borrowed. */
export interface SavedKey {
  readonly key: Slice;
  readonly value: ReadOnly<Value>;
  readonly expiresAtMs: Int64 | undefined;
}

/** How a snapshot is written. An instance serves one snapshot. */
export interface SnapshotFormat {
  /** Writes what comes before the keys. Without a keyspace, none follow. */
  begin(out: ByteBuffer, keyspace?: Keyspace): void;
  selectDatabase(out: ByteBuffer, index: number): void;
  /** Writes a key, or starts it and returns a walk that does the rest. Nothing else goes to `out` until that ends. */
  writeKey(out: ByteBuffer, saved: SavedKey, freezer: Freezer): Walk | undefined;
  /** Is shown all output, in its final order. */
  noteOutput?(chunk: Slice): void;
  /** Writes what comes after the keys, once all other output was shown. */
  end?(out: ByteBuffer): void;
}

/** A snapshot's last chunk, which the format has been shown, and what follows it. */
export function withEnding(chunk: Slice, format: SnapshotFormat): Slice {
  const [whole, ending] = [new ByteBuffer(), new ByteBuffer()];
  format.end?.(ending);
  whole.append(chunk);
  whole.append(ending.contents());
  return whole.contents();
}
