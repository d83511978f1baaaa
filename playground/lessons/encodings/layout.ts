// Reads a value's bytes where they lie in the arena.
import { toHex } from '../../../src/protocol/bytes.ts';
import { Slice } from '../../../src/protocol/slice.ts';
import type { Arena } from '../../../src/structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../../../src/structures/arena/pointer.ts';
import * as fieldEntry from '../../../src/structures/entries/field-entry.ts';
import * as scoredEntry from '../../../src/structures/entries/scored-entry.ts';
import * as hashTable from '../../../src/structures/hash-table/hash-table.ts';
import * as intset from '../../../src/structures/packs/intset.ts';
import * as leanPack from '../../../src/structures/packs/lean-pack.ts';
import * as listpack from '../../../src/structures/packs/listpack.ts';
import { bodySizeAt, readAt, sizeAt } from '../../../src/structures/packs/listpack-element.ts';
import * as nodes from '../../../src/structures/quicklist/nodes.ts';
import { cellOf } from '../../../src/values/cell.ts';
import { contentsOf } from '../../../src/values/hash/encoding.ts';
import { HashType } from '../../../src/values/hash/hash.ts';
import { ListType } from '../../../src/values/list/list-value.ts';
import { hasType, type ReadOnly } from '../../../src/values/read-only.ts';
import { SetType } from '../../../src/values/set/set-value.ts';
import { SortedSetType } from '../../../src/values/sorted-set/sorted-set-value.ts';
import { StringType } from '../../../src/values/string/string-value.ts';
import type { Value } from '../../../src/values/value.ts';
import { textOf } from '../stored-keys.ts';

export interface PackedElement {
  readonly text: string;
  readonly hex: string;
}

export type Layout =
  | { readonly kind: 'pack'; readonly headerHex: string; readonly elements: PackedElement[]; readonly count: number }
  | { readonly kind: 'table'; readonly buckets: string[][]; readonly count: number }
  | { readonly kind: 'chain'; readonly nodes: { shown: string[]; count: number }[]; readonly count: number }
  | { readonly kind: 'text'; readonly text: string };

const MAX_ELEMENTS = 48;
const MAX_BUCKETS = 12;
const MAX_NODES = 8;
const MAX_NODE_ELEMENTS = 6;
const MAX_HEX_BYTES = 12;
const INTSET_HEADER_BYTES = 8;

/** Undefined for the types that have one encoding, such as streams. */
export function layoutOf(value: ReadOnly<Value>): Layout | undefined {
  const cell = cellOf(value);
  const { arena, pointer } = cell;
  const table = value.memberTable;
  if (hasType(value, StringType)) return { kind: 'text', text: textOf(value.bytes()) };
  if (hasType(value, SetType)) {
    if (table !== NULL) return tableLayout(arena, table, (entry) => value.memberAt(entry));
    return value.isIntset ? intsetLayout(arena, pointer) : packLayout(arena, pointer, leanPack, bodySizeAt);
  }
  if (hasType(value, HashType)) {
    if (table !== NULL) return tableLayout(arena, table, (entry) => fieldEntry.field(arena, entry, new Slice()));
    return packLayout(arena, contentsOf(cell), leanPack, bodySizeAt);
  }
  if (hasType(value, SortedSetType)) {
    if (table !== NULL) return tableLayout(arena, table, (entry) => scoredEntry.member(arena, entry, new Slice()));
    return packLayout(arena, pointer, leanPack, bodySizeAt);
  }
  if (!hasType(value, ListType)) return undefined;
  if (value.isPacked) return packLayout(arena, pointer, listpack, sizeAt);
  return chainLayout(arena, pointer, (index) => value.seek(index).read());
}

function hexAt(arena: Arena, pointer: Pointer, offset: number, size: number): string {
  const start = byteOffset(pointer) + offset;
  const hex = toHex(arena.block(pointer).bytes.subarray(start, start + Math.min(size, MAX_HEX_BYTES)));
  return hex.replace(/..(?!$)/g, '$& ') + (size > MAX_HEX_BYTES ? ' …' : '');
}

function intsetLayout(arena: Arena, set: Pointer): Layout {
  const count = intset.count(arena, set);
  const width = (intset.byteLength(arena, set) - INTSET_HEADER_BYTES) / count;
  const elements = Array.from({ length: Math.min(count, MAX_ELEMENTS) }, (_, index) => ({
    text: String(intset.get(arena, set, index)),
    hex: hexAt(arena, set, INTSET_HEADER_BYTES + index * width, width),
  }));
  return { kind: 'pack', headerHex: hexAt(arena, set, 0, INTSET_HEADER_BYTES), elements, count };
}

function packLayout(
  arena: Arena,
  pack: Pointer,
  format: typeof leanPack | typeof listpack,
  sizeOf: typeof sizeAt,
): Layout {
  const count = format.count(arena, pack);
  const block = arena.block(pack);
  const elements: PackedElement[] = [];
  for (let offset: number = format.HEADER_BYTES; elements.length < Math.min(count, MAX_ELEMENTS); ) {
    const at = byteOffset(pack) + offset;
    elements.push({ text: textOf(readAt(block, at, new Slice())), hex: hexAt(arena, pack, offset, sizeOf(block, at)) });
    offset += sizeOf(block, at);
  }
  return { kind: 'pack', headerHex: hexAt(arena, pack, 0, format.HEADER_BYTES), elements, count };
}

function tableLayout(arena: Arena, table: Pointer, nameOf: (entry: Pointer) => Slice): Layout {
  const count = hashTable.bucketCount(arena, table);
  const buckets = Array.from({ length: Math.min(count, MAX_BUCKETS) }, (_, index) => {
    const names: string[] = [];
    hashTable.visitBucket(arena, table, index, (entry) => void names.push(textOf(nameOf(entry))));
    return names;
  });
  return { kind: 'table', buckets, count };
}

function chainLayout(arena: Arena, list: Pointer, elementAt: (index: number) => Slice): Layout {
  const chain: { shown: string[]; count: number }[] = [];
  let node = nodes.outermost(arena, list, nodes.HEAD);
  for (let first = 0; node !== NULL && chain.length < MAX_NODES; node = nodes.neighbour(arena, node, nodes.TAIL)) {
    const count = nodes.countOf(arena, node);
    const shown = Array.from({ length: Math.min(count, MAX_NODE_ELEMENTS) }, (_, at) => textOf(elementAt(first + at)));
    chain.push({ shown, count });
    first += count;
  }
  return { kind: 'chain', nodes: chain, count: nodes.nodeCount(arena, list) };
}
