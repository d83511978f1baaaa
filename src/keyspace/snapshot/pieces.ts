import { Slice } from '../../protocol/slice.ts';
import * as allocationBytes from '../../structures/allocation-bytes.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as bloomChain from '../../structures/bloom-chain.ts';
import * as expiryHeap from '../../structures/expiry-heap.ts';
import * as fieldEntry from '../../structures/field-entry.ts';
import * as hashTable from '../../structures/hash-table.ts';
import * as listpack from '../../structures/listpack.ts';
import { closeGap } from '../../structures/quicklist/ends.ts';
import * as quicklist from '../../structures/quicklist/nodes.ts';
import { TREE } from '../../structures/rank-tree/nodes.ts';
import * as scoredEntry from '../../structures/scored-entry.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import * as timedHash from '../../structures/timed-hash.ts';
import { BloomType } from '../../values/bloom-filter.ts';
import { contentsOf, isTimed } from '../../values/hash/encoding.ts';
import { TableEncoding as SetTableEncoding } from '../../values/set/table-encoding.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { StringType } from '../../values/string-value.ts';
import { type Cell, TypeId, type Value } from '../../values/value.ts';
import type { PieceWriter } from './format.ts';

// A value that can grow huge is made of pieces: the buckets of a hash table, or a sequence of allocations.

const ENCODINGS_WITH_PIECES: ReadonlySet<string> = new Set(['raw', 'hashtable', 'skiplist', 'quicklist', 'stream']);

/** One allocation of a list, stream, string or Bloom filter. */
export interface Piece {
  pointer: Pointer;
  readonly bytes: Slice;
  readonly masterId?: StreamId;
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

/** The allocations of a value that is neither compact nor a hash table, in order. */
export function piecesOf(cell: Cell): Piece[] {
  const { arena, typeId } = cell;
  const pieces: Piece[] = [];
  const add = (pointer: Pointer, { block, start, end }: Slice, masterId?: StreamId): void =>
    void pieces.push({ pointer, bytes: new Slice(block, start, end), masterId });
  const scratch = new Slice();
  const addListpack = (pack: Pointer, masterId?: StreamId): void =>
    add(pack, allocationBytes.read(arena, pack, listpack.byteLength(arena, pack), scratch), masterId);
  if (typeId === TypeId.string) {
    add(cell.pointer, cell.view(StringType).bytes());
  } else if (typeId === TypeId.bloom) {
    const filter = cell.view(BloomType);
    for (let i = 0; i < filter.layerCount; i++) add(bloomChain.layerAt(arena, cell.pointer, i), filter.bitsOf(i));
  } else if (typeId === TypeId.stream) {
    const stream = cell.view(StreamType);
    for (let node = stream.nodeAfter(); node; node = stream.nodeAfter(node.masterId))
      addListpack(node.listpack, node.masterId);
  } else {
    closeGap(arena, cell.pointer);
    let node = quicklist.outermost(arena, cell.pointer, quicklist.HEAD);
    for (; node !== NULL; node = quicklist.neighbour(arena, node, quicklist.TAIL))
      addListpack(quicklist.listpackOf(arena, node));
  }
  return pieces;
}

export function writePiece(typeId: number, { bytes, masterId }: Piece, writer: PieceWriter): void {
  if (masterId) writer.streamNode(masterId, bytes);
  else if (typeId === TypeId.list) writer.listNode(bytes);
  else writer.bytes(bytes, 0, bytes.length);
}

/** Writes all pieces of a value that is not compact, here and now. */
export function writeAllPieces(value: Value, writer: PieceWriter): void {
  const { cell } = value;
  const table = tableOf(value);
  if (table !== NULL) hashTable.forEach(cell.arena, table, entryWriter(cell, writer));
  else for (const piece of piecesOf(cell)) writePiece(cell.typeId, piece, writer);
  writer.finish();
}
