import type { Args } from '../../protocol/args.ts';
import { zeroBytes } from '../../protocol/bytes.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { BACKWARD, FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import { EntryCursor } from '../../structures/stream/entry-cursor.ts';
import { STREAM, StreamLayout } from '../../structures/stream/layout.ts';
import { StreamNode } from '../../structures/stream/node.ts';
import { addToCount, MAX_ID_CHARS, StreamId } from '../../structures/stream/stream-id.ts';
import type { Cell } from '../cell.ts';
import { Value } from '../value.ts';

/** No node grows past this, and so no entry may. */
export const MAX_NODE_BYTES = 2 ** 30;

const MAX_EXPECTED_NODE_BYTES = 4096;

/** 'stop' keeps an entry and all that follow it. */
export type TrimVerdict = 'remove' | 'keep' | 'stop';

export interface Trim {
  /** The most entries to keep, or the least ID. */
  readonly threshold: number | StreamId;
  /** Removes only whole nodes, unless there is a judge. */
  readonly isApproximate: boolean;
  /** The most entries to remove, or 0 for any number. */
  readonly limit: number;
  /** Is asked before each entry is removed. */
  judge?(id: StreamId): TrimVerdict;
}

/** A node as an RDB file holds it. */
export interface PackedNode {
  readonly masterId: StreamId;
  readonly listpack: Pointer;
}

/** The entries of a stream and its account of them. The setters are for XSETID and for loading. */
export abstract class StreamEntries extends Value {
  protected readonly layout: StreamLayout;
  readonly #cursor: EntryCursor;
  readonly #node: StreamNode;
  readonly #idText = Slice.of(zeroBytes(MAX_ID_CHARS));

  constructor(cell: Cell) {
    super(cell);
    this.layout = new StreamLayout(cell.arena);
    this.#cursor = new EntryCursor(this.layout);
    this.#node = new StreamNode(this.layout);
  }

  get length(): number {
    return this.cell.arena.getDouble(this.cell.pointer, STREAM.length);
  }

  set length(length: number) {
    this.cell.arena.setDouble(this.cell.pointer, STREAM.length, length);
  }

  /** How many entries it has ever had. */
  get entriesAdded(): Int64 {
    return this.cell.arena.getInt64(this.cell.pointer, STREAM.entriesAdded);
  }

  set entriesAdded(count: Int64) {
    this.cell.arena.setInt64(this.cell.pointer, STREAM.entriesAdded, count);
  }

  /** The greatest ID it has ever had. */
  get lastId(): StreamId {
    return this.layout.getId(this.cell.pointer, STREAM.lastId);
  }

  set lastId(id: StreamId) {
    this.layout.setId(this.cell.pointer, STREAM.lastId, id);
  }

  /** The ID of the first live entry, or 0-0. */
  get firstId(): StreamId {
    return this.layout.getId(this.cell.pointer, STREAM.firstId);
  }

  set firstId(id: StreamId) {
    this.layout.setId(this.cell.pointer, STREAM.firstId, id);
  }

  /** The greatest ID that XDEL has removed, or 0-0. */
  get maxDeletedId(): StreamId {
    return this.layout.getId(this.cell.pointer, STREAM.maxDeletedId);
  }

  set maxDeletedId(id: StreamId) {
    this.layout.setId(this.cell.pointer, STREAM.maxDeletedId, id);
  }

  get nodeCount(): number {
    return this.layout.nodes.size(this.cell.pointer);
  }

  get branchCount(): number {
    return this.layout.nodes.branchCount(this.cell.pointer);
  }

  /** An ID as text, valid until the next call. */
  spell(id: StreamId): Slice {
    const { block } = this.#idText;
    return this.#idText.point(block, 0, id.spell(block));
  }

  /** The entries from `start` to `end`, both included. A stream has one cursor, which this starts anew. */
  range(start = StreamId.MIN, end = StreamId.MAX): EntryCursor {
    return this.#cursor.start(this.cell.pointer, start, end, FORWARD);
  }

  /** The same entries, last one first. */
  reverseRange(start = StreamId.MIN, end = StreamId.MAX): EntryCursor {
    return this.#cursor.start(this.cell.pointer, end, start, BACKWARD);
  }

  /** The cursor on a live entry. */
  find(id: StreamId): EntryCursor | undefined {
    const cursor = this.range(id, id);
    return cursor.next() ? cursor : undefined;
  }

  /** Adds an entry whose ID is greater than `lastId`, with the arguments from `firstField` on, which take `bytes`. */
  append(id: StreamId, args: Args, firstField: number, bytes: number): void {
    const { nodes } = this.layout;
    const node = this.#node;
    const tail = nodes.first(this.cell.pointer, BACKWARD);
    if (tail === NULL || !this.#hasRoom(node.open(tail), bytes)) {
      const record = nodes.create(this.cell.pointer, this.layout.keyFor(id));
      // After XSETID, a node of nothing but tombstones may have this ID. The tail then takes the entry.
      if (record !== NULL) this.#startNode(record, tail !== NULL, args, firstField);
    }
    node.append(id, args, firstField);
    this.lastId = id;
    this.entriesAdded = addToCount(this.entriesAdded, 1);
    if (this.length++ === 0) this.firstId = id;
  }

  /** Returns whether there was such an entry. */
  delete(id: StreamId): boolean {
    const node = this.find(id)?.node;
    if (!node) return false;
    node.markDeleted();
    if (node.liveCount === 0) this.freeNode(node.record);
    else node.saveCounts();
    this.length--;
    if (id.compare(this.maxDeletedId) > 0) this.maxDeletedId = id;
    if (id.compare(this.firstId) === 0) this.recordFirstId(id);
    return true;
  }

  /** Removes the oldest entries, and returns how many. With a judge, each is looked at by itself. */
  trim({ threshold, isApproximate, limit, judge }: Trim): number {
    const { nodes } = this.layout;
    const stream = this.cell.pointer;
    const node = this.#node;
    const lengthBefore = this.length;
    const isByLength = typeof threshold === 'number';
    for (let record = nodes.first(stream); record !== NULL && (!isByLength || this.length > threshold); ) {
      node.open(record);
      if (limit > 0 && lengthBefore - this.length + node.liveCount > limit) break;
      const goesWhole = isByLength
        ? this.length - node.liveCount >= threshold
        : node.toLast() && node.id.compare(threshold) < 0;
      if (!goesWhole) {
        if (judge || !isApproximate) this.#trimWithin(node, threshold, judge);
        break;
      }
      if (judge && !this.#trimWithin(node, threshold, judge)) break;
      record = nodes.next(stream, record);
      if (judge && node.liveCount > 0) continue;
      this.length -= node.liveCount;
      this.freeNode(node.record);
    }
    if (this.length < lengthBefore) this.recordFirstId(this.firstId);
    return lengthBefore - this.length;
  }

  /** Brings `firstId` up to date. Searching `from` the old one spares a pass over the tombstones before it. */
  recordFirstId(from = StreamId.MIN): void {
    const cursor = this.range(from);
    this.firstId = cursor.next() ? cursor.id : StreamId.MIN;
  }

  /** The node with the next greater master ID, or the first. */
  nodeAfter(masterId?: StreamId): PackedNode | undefined {
    const { layout } = this;
    const { nodes } = layout;
    const stream = this.cell.pointer;
    const record = masterId ? nodes.seek(stream, layout.keyFor(masterId), FORWARD, false) : nodes.first(stream);
    return record === NULL ? undefined : { masterId: layout.idOf(nodes, record), listpack: layout.listpackOf(record) };
  }

  /** Takes over a well-formed listpack, unless its master ID is taken. The caller sets `length` and the IDs. */
  adoptNode({ masterId, listpack }: PackedNode): boolean {
    const record = this.layout.nodes.create(this.cell.pointer, this.layout.keyFor(masterId));
    if (record === NULL) return false;
    this.layout.setListpack(record, listpack);
    return true;
  }

  protected freeNode(record: Pointer): void {
    this.layout.nodes.remove(this.cell.pointer, record);
    this.cell.arena.free(this.layout.listpackOf(record));
    this.cell.arena.free(record);
  }

  /** A node that follows another is likely to get as long, so it starts with that room instead of moving as it grows. */
  #startNode(record: Pointer, isAfterTail: boolean, args: Args, firstField: number): void {
    const node = this.#node;
    const expectedBytes = isAfterTail ? Math.min(node.byteLength, MAX_EXPECTED_NODE_BYTES) : 0;
    if (isAfterTail) node.fit(0);
    node.create(record, args, firstField);
    if (expectedBytes > node.byteLength) node.fit(expectedBytes - node.byteLength);
  }

  #hasRoom(node: StreamNode, bytes: number): boolean {
    const { streamNodeMaxBytes, streamNodeMaxEntries } = this.cell.store.limits;
    if (node.byteLength + bytes >= Math.min(streamNodeMaxBytes || MAX_NODE_BYTES, MAX_NODE_BYTES)) return false;
    return streamNodeMaxEntries === 0 || node.liveCount + node.deletedCount < streamNodeMaxEntries;
  }

  /** Returns false if the judge has stopped it. */
  #trimWithin(node: StreamNode, threshold: number | StreamId, judge: Trim['judge']): boolean {
    let verdict: TrimVerdict = 'remove';
    for (let isOnEntry = node.toFirstFrom(this.firstId); isOnEntry && verdict !== 'stop'; isOnEntry = node.toNext()) {
      if (node.isDeleted) continue;
      if (typeof threshold === 'number' ? this.length <= threshold : node.id.compare(threshold) >= 0) break;
      if (judge) verdict = judge(node.id);
      if (verdict !== 'remove') continue;
      node.markDeleted();
      this.length--;
    }
    node.saveCounts();
    return verdict !== 'stop';
  }
}
