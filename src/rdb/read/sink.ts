import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { BloomShape } from '../../structures/bloom-chain.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';

// What decoding yields, whatever the version and encoding. Slices are valid only during the call.
// A sink refuses what it is given by throwing an RdbError.

export interface KeyHeader {
  /** Where the key's record starts in the file. */
  offset: number;
  key: Slice;
  /** Its `TypeId`. */
  typeId: number;
  expiresAtMs: Int64 | undefined;
  idleSeconds: number | undefined;
  frequency: number | undefined;
}

export interface StreamState {
  readonly length: number;
  readonly lastId: StreamId;
  readonly maxDeletedId: StreamId;
  readonly entriesAdded: Int64;
}

/** The contents of one value that is no string. */
export interface ValueSink {
  /** So many elements follow. It is the input's own claim: reserve nothing for it. */
  expect?(count: number): void;
  /**
   * Offers a well-formed listpack of the value's elements, or of one node of a list, in which every
   * integer has its shortest form. Unless the sink returns true, the elements follow one by one.
   */
  adoptListpack?(bytes: Slice, count: number): boolean;
  /** The same for an intset, which is sorted. */
  adoptIntset?(bytes: Slice, count: number): boolean;
  listElement(element: Slice): void;
  setMember(member: Slice): void;
  scoredMember(member: Slice, score: number): void;
  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void;
  streamNode(masterId: StreamId, listpack: Slice): void;
  streamState(state: StreamState): void;
  /** Its pending entries follow, then its consumers, each with the IDs that it owns. Old files lack the count. */
  consumerGroup(name: Slice, lastId: StreamId, entriesRead: Int64 | undefined): void;
  pendingEntry(id: StreamId, deliveredAtMs: Int64, deliveryCount: Int64): void;
  consumer(name: Slice, seenAtMs: Int64, activeAtMs: Int64): void;
  ownedEntry(id: StreamId): void;
  bloomFilter(shape: BloomShape, itemCount: number): void;
  bloomLayer(bits: Slice): void;
}

/** The contents of a file. */
export interface RdbSink {
  aux(name: string, value: string): void;
  functionLibrary(source: string): void;
  selectDatabase(index: number): void;
  /** So many keys follow in the selected database, by the input's own claim. */
  databaseSize?(keyCount: number): void;
  stringKey(header: KeyHeader, value: Slice): void;
  /** Starts a key of any other type, and returns where its contents go. */
  beginKey(header: KeyHeader): ValueSink;
  endKey(): void;
}

/** Reads one small thing and then reports it. It does nothing else first, as it is run again if input runs out. */
export type Step = () => void;
export type Steps = Generator<Step, void, void>;
