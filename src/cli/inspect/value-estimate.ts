import { parseInt64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { StreamState, ValueSink } from '../../rdb/read/sink.ts';
import { TypeId } from '../../values/value.ts';

// A dump does not say what its keys took. These are the sizes that a 64-bit Redis 7.4 would give MEMORY USAGE.
const OBJECT_BYTES = 16;
const TABLE_ENTRY_BYTES = 24;
const TABLE_BYTES = 56;
const POINTER_BYTES = 8;
const SKIPLIST_BYTES = 688;
const SKIPLIST_NODE_BYTES = 53;
const LIST_NODE_BYTES = 40;
const PACKED_ELEMENT_BYTES = 2;
const PACKED_NUMBER_BYTES = 6;
const MAX_EMBEDDED_BYTES = 44;
const STREAM_BYTES = 580;
/** A node or a pending entry, with its share of the radix tree that finds it. */
const STREAM_INDEX_BYTES = 300;
const CONSUMER_BYTES = 280;

/** jemalloc has four size classes to each doubling. */
function allocated(bytes: number): number {
  const step = Math.max(8, 2 ** (29 - Math.clz32(bytes)));
  return Math.ceil(bytes / step) * step;
}

function dynamicString(length: number): number {
  const headerBytes = length < 32 ? 1 : length < 2 ** 8 ? 3 : length < 2 ** 16 ? 5 : 9;
  return allocated(headerBytes + length + 1);
}

/** What a key takes whatever its value. */
export function keyBytes(name: Slice): number {
  return TABLE_ENTRY_BYTES + dynamicString(name.length) + OBJECT_BYTES;
}

export function stringBytes(value: Slice): number {
  if (value.length > MAX_EMBEDDED_BYTES) return dynamicString(value.length);
  return parseInt64(value) === undefined ? allocated(OBJECT_BYTES + 4 + value.length) - OBJECT_BYTES : 0;
}

/** Counts a collection's elements as they are decoded, and estimates its memory from its encoding in the file. */
export class ValueEstimate implements ValueSink {
  length = 0;
  readonly #typeId: number;
  #isTable = false;
  #bytes = 0;

  constructor(typeId: number) {
    this.#typeId = typeId;
  }

  get bytes(): number {
    if (!this.#isTable) return this.#bytes;
    const slots = 2 ** Math.ceil(Math.log2(Math.max(4, this.length)));
    return this.#bytes + TABLE_BYTES + slots * POINTER_BYTES + (this.#typeId === TypeId.zset ? SKIPLIST_BYTES : 0);
  }

  /** Packed encodings have no count of their own, and a list's is of its nodes. */
  expect(count: number): void {
    this.#isTable = this.#typeId !== TypeId.list;
    if (!this.#isTable && count > 1) this.#bytes += LIST_NODE_BYTES * count;
  }

  adoptListpack(bytes: Slice, count: number): boolean {
    const isPaired = this.#typeId === TypeId.hash || this.#typeId === TypeId.zset;
    return this.adoptIntset(bytes, isPaired ? Math.floor(count / 2) : count);
  }

  adoptIntset(bytes: Slice, count: number): boolean {
    this.length += count;
    this.#bytes += allocated(bytes.length);
    return true;
  }

  listElement(element: Slice): void {
    this.setMember(element);
  }

  setMember(member: Slice): void {
    this.length++;
    this.#bytes += this.#textBytes(member) + (this.#isTable ? TABLE_ENTRY_BYTES : 0);
  }

  scoredMember(member: Slice): void {
    this.setMember(member);
    this.#bytes += this.#isTable ? SKIPLIST_NODE_BYTES : PACKED_NUMBER_BYTES;
  }

  hashField(field: Slice, value: Slice): void {
    this.setMember(field);
    this.#bytes += this.#textBytes(value);
  }

  streamNode(_masterId: unknown, listpack: Slice): void {
    this.#bytes += STREAM_INDEX_BYTES + allocated(listpack.length);
  }

  streamState({ length }: StreamState): void {
    this.length = length;
    this.#bytes += STREAM_BYTES;
  }

  consumerGroup(name: Slice): void {
    this.consumer(name);
  }

  consumer(name: Slice): void {
    this.#bytes += CONSUMER_BYTES + name.length;
  }

  pendingEntry(): void {
    this.#bytes += STREAM_INDEX_BYTES;
  }

  ownedEntry(): void {
    this.pendingEntry();
  }

  /** Its layers hold nearly all of it. */
  bloomFilter(): void {}

  bloomLayer(bits: Slice): void {
    this.#bytes += bits.length;
  }

  #textBytes({ length }: Slice): number {
    return this.#isTable ? dynamicString(length) : length + PACKED_ELEMENT_BYTES;
  }
}
