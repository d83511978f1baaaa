import { parseInt64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { HashType } from '../../values/hash/hash.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import { SetType } from '../../values/set/set-value.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import type { Value } from '../../values/value.ts';

// A dump does not say what its keys took. These are the sizes that a 64-bit Redis 7.4 would give MEMORY USAGE.
const OBJECT_BYTES = 16;
const TABLE_ENTRY_BYTES = 24;
const TABLE_BYTES = 56;
const POINTER_BYTES = 8;
const SKIPLIST_BYTES = 688;
const SKIPLIST_NODE_BYTES = 53;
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

/** Only Redis's hash tables and stream indexes take much more than respite's own layouts. */
export function valueBytes(value: ReadOnly<Value>): number {
  if (value.encoding === 'hashtable' || value.encoding === 'skiplist') return tableBytes(value);
  let bytes = value.memoryBytes(0);
  if (!hasType(value, StreamType)) return bytes;
  for (const { consumerCount, pendingCount } of value.groups())
    bytes += (1 + consumerCount) * CONSUMER_BYTES + 2 * pendingCount * STREAM_INDEX_BYTES;
  return bytes + STREAM_BYTES + value.nodeCount * STREAM_INDEX_BYTES;
}

function tableBytes(value: ReadOnly<Value>): number {
  const slots = 2 ** Math.ceil(Math.log2(Math.max(4, value.length)));
  let bytes = TABLE_BYTES + slots * POINTER_BYTES + value.length * TABLE_ENTRY_BYTES;
  const addText = (text: Slice): void => {
    bytes += dynamicString(text.length);
  };
  if (hasType(value, SetType)) value.forEach(addText);
  if (hasType(value, HashType)) value.forEach((field, text) => void [field, text].map(addText));
  if (!hasType(value, SortedSetType)) return bytes;
  value.forEach(addText);
  return bytes + SKIPLIST_BYTES + value.length * SKIPLIST_NODE_BYTES;
}
