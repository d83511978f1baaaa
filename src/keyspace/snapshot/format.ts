import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import type { Value } from '../../values/value.ts';
import type { KeyTable } from '../key-table.ts';

/** A key as it is at this moment. Everything in it is borrowed. */
export interface SavedKey {
  readonly key: Slice;
  readonly value: Value;
  readonly expiresAtMs: Int64 | undefined;
}

// A stream apart from its nodes. A live one has these shapes, and so has a frozen one.

export interface SavedStream {
  readonly length: number;
  readonly firstId: StreamId;
  readonly lastId: StreamId;
  readonly maxDeletedId: StreamId;
  readonly entriesAdded: Int64;
  readonly groupCount: number;
  groups(): Iterable<SavedGroup>;
}

export interface SavedGroup {
  readonly name: Slice;
  readonly lastId: StreamId;
  readonly entriesRead: Int64;
  readonly pendingCount: number;
  readonly consumerCount: number;
  pendingEntries(): Iterable<SavedPending>;
  consumers(): Iterable<SavedConsumer>;
}

export interface SavedConsumer {
  readonly name: Slice;
  readonly seenAtMs: Int64;
  readonly activeAtMs: Int64;
  readonly pendingCount: number;
  pendingEntries(): Iterable<{ readonly id: StreamId }>;
}

export interface SavedPending {
  readonly id: StreamId;
  readonly deliveredAtMs: Int64;
  readonly deliveryCount: Int64;
  readonly consumerName: Slice;
}

/** Writes the pieces of one value, long after its key if need be. Those of a hash table come in any order. */
export interface PieceWriter {
  setMember(member: Slice): void;
  scoredMember(member: Slice, score: number): void;
  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void;
  listNode(listpack: Slice): void;
  streamNode(masterId: StreamId, listpack: Slice): void;
  /** All that follows a stream's nodes. It goes through each group's pending entries, and rests after each. */
  streamTail(stream: SavedStream): Walk;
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
