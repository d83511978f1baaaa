import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as bloomChain from '../../structures/bloom-chain.ts';
import * as fieldEntry from '../../structures/entries/field-entry.ts';
import * as scoredEntry from '../../structures/entries/scored-entry.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as expiryHeap from '../../structures/expiry/expiry-heap.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import { ListpackReader, storedBytes } from '../../structures/packs/compressed-listpack.ts';
import { closeGap } from '../../structures/quicklist/ends.ts';
import * as quicklist from '../../structures/quicklist/nodes.ts';
import { TREE } from '../../structures/rank-tree/nodes.ts';
import { BloomType } from '../../values/bloom-filter.ts';
import { contentsOf, isTimed } from '../../values/hash/encoding.ts';
import { TableEncoding as SetTableEncoding } from '../../values/set/table-encoding.ts';
import { StreamValue } from '../../values/stream/stream-value.ts';
import { StringType } from '../../values/string-value.ts';
import { type Cell, TypeId, type Value } from '../../values/value.ts';
import type { PieceWriter } from './format.ts';

// A value that can grow huge is made of pieces: the buckets of a hash table, or a sequence of allocations.

const ENCODINGS_WITH_PIECES: ReadonlySet<string> = new Set(['raw', 'hashtable', 'skiplist', 'quicklist', 'stream']);

/** One allocation of a list, stream, string or Bloom filter. */
export interface Piece {
  readonly pointer: Pointer;
  readonly bytes: Slice;
}

/** Whether a collection is one listpack or intset, or a string is in its key's entry. It has no pieces then. */
export function isCompact({ encoding }: Value): boolean {
  return !ENCODINGS_WITH_PIECES.has(encoding);
}

/** The hash table behind a value, or NULL. */
export function tableOf({ cell, encoding }: Value): Pointer {
  if (encoding === 'skiplist') return cell.arena.getPointer(cell.pointer, TREE.owner);
  if (encoding !== 'hashtable') return NULL;
  return cell.typeId === TypeId.hash ? contentsOf(cell) : cell.pointer;
}

/** Writes an entry of a value's hash table. It does not look at the cell again, so the key may be renamed. */
export function entryWriter(cell: Cell, writer: PieceWriter): hashTable.EntryVisitor {
  const { arena, typeId } = cell;
  const name = new Slice();
  if (typeId === TypeId.set) {
    const members = new SetTableEncoding(cell.store);
    return (entry) => writer.setMember(members.read(NULL, entry, name));
  }
  if (typeId === TypeId.zset)
    return (entry) => writer.scoredMember(scoredEntry.member(arena, entry, name), scoredEntry.score(arena, entry));
  const value = new Slice();
  const header = isTimed(cell) ? cell.pointer : NULL;
  return (entry) => {
    const expiresAtMs = header === NULL ? undefined : expiryHeap.timeOf(arena, timedHash.heap(arena, header), entry);
    writer.hashField(fieldEntry.field(arena, entry, name), fieldEntry.value(arena, entry, value), expiresAtMs);
  };
}

/** Its bytes are as they are stored, and go out through a `ListpackReader`. */
export function listpackPiece(arena: Arena, pointer: Pointer): Piece {
  return { pointer, bytes: storedBytes(arena, pointer) };
}

/** The allocations of a string, Bloom filter or list that is not compact, in order. */
export function piecesOf(cell: Cell): Piece[] {
  const { arena, typeId } = cell;
  const pieces: Piece[] = [];
  const add = (pointer: Pointer, { block, start, end }: Slice): void =>
    void pieces.push({ pointer, bytes: new Slice(block, start, end) });
  if (typeId === TypeId.string) {
    add(cell.pointer, cell.view(StringType).bytes());
  } else if (typeId === TypeId.bloom) {
    const filter = cell.view(BloomType);
    for (let i = 0; i < filter.layerCount; i++) add(bloomChain.layerAt(arena, cell.pointer, i), filter.bitsOf(i));
  } else {
    closeGap(arena, cell.pointer);
    let node = quicklist.outermost(arena, cell.pointer, quicklist.HEAD);
    for (; node !== NULL; node = quicklist.neighbour(arena, node, quicklist.TAIL))
      pieces.push(listpackPiece(arena, quicklist.storedOf(arena, node)));
  }
  return pieces;
}

/** Writes all pieces of a value that is not compact, here and now. */
export function writeAllPieces(value: Value, writer: PieceWriter): void {
  const { cell } = value;
  const table = tableOf(value);
  if (table !== NULL) hashTable.forEach(cell.arena, table, entryWriter(cell, writer));
  else if (value instanceof StreamValue) writeStream(value, writer);
  else if (cell.typeId === TypeId.list) writeList(cell, writer);
  else for (const { bytes } of piecesOf(cell)) writer.bytes(bytes, 0, bytes.length);
  writer.finish();
}

function writeList(cell: Cell, writer: PieceWriter): void {
  const reader = new ListpackReader();
  for (const { bytes } of piecesOf(cell)) writer.listNode(reader.read(bytes));
}

function writeStream(stream: StreamValue, writer: PieceWriter): void {
  const reader = new ListpackReader();
  for (let node = stream.nodeAfter(); node; node = stream.nodeAfter(node.masterId))
    writer.streamNode(node.masterId, reader.read(storedBytes(stream.cell.arena, node.listpack)));
  for (const tail = writer.streamTail(stream); !tail.next().done; );
}
