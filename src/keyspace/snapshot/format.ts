import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import type { Value } from '../../values/value.ts';
import type { KeyTable } from '../key-table.ts';

/** A key as it is at this moment. Everything in it is borrowed. */
export interface SavedKey {
  readonly key: Slice;
  readonly value: Value;
  readonly expiresAtMs: Int64 | undefined;
}

/** Writes the pieces of one value, long after its key if need be. Those of a hash table come in any order. */
export interface PieceWriter {
  setMember(member: Slice): void;
  scoredMember(member: Slice, score: number): void;
  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void;
  listNode(listpack: Slice): void;
  streamNode(masterId: StreamId, listpack: Slice): void;
  /** Part of a string, or of a Bloom filter's layer, that has `totalBytes` in all. */
  bytes(chunk: Slice, offset: number, totalBytes: number): void;
  finish(): void;
}

/** How a snapshot is written. An instance serves one snapshot. */
export interface SnapshotFormat {
  /** Writes what comes before the keys. There is a table for each database. */
  begin(out: ByteBuffer, tables: readonly KeyTable[]): void;
  selectDatabase(out: ByteBuffer, index: number): void;
  /** Writes a whole key. */
  writeKey(out: ByteBuffer, saved: SavedKey): void;
  /** Starts a key whose pieces follow. Whatever else is needed of the value must be read now. */
  beginKey(out: ByteBuffer, saved: SavedKey): PieceWriter;
  /** Is shown all output, in its final order. */
  noteOutput?(chunk: Buffer): void;
  /** Writes what comes after the keys, once all other output was shown. */
  end?(out: ByteBuffer): void;
}
