import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import * as compressed from '../packs/compressed-listpack.ts';
import * as listpack from '../packs/listpack.ts';
import { compact, type Element } from '../packs/listpack-element.ts';
import { expandAt, NodeCompressor } from './compression.ts';
import * as ends from './ends.ts';
import type { ListCursor } from './list-cursor.ts';
import * as edits from './listpack-edits.ts';
import { fits, isHalfEmpty, isLarge, maxBytes, type NodeLimits } from './node-limits.ts';
import * as nodes from './nodes.ts';
import { HEAD, opposite, type Side, TAIL } from './nodes.ts';

/** What an element is expected to take in a listpack beyond its bytes. */
const ELEMENT_OVERHEAD_BYTES = 8;
/** As in Redis, replacing elements may take a node over its limit; here, only this far. */
const MAX_OVERGROWN_BYTES = 1024 * 1024;
/** In a list of more nodes than this, the spare room of one is a small share. */
const LONG_LIST_NODES = 16;

/**
 * Changes quicklists, and decides which node an element goes to. No element may be borrowed from the same
 * list, and a cursor must have been placed after the gap was closed.
 */
export class QuicklistEditor {
  readonly #arena: Arena;
  readonly #limits: NodeLimits;
  readonly #compressor: NodeCompressor;
  readonly #scratch = new Slice();

  constructor(arena: Arena, limits: NodeLimits) {
    this.#arena = arena;
    this.#limits = limits;
    this.#compressor = new NodeCompressor(arena, limits);
  }

  /** Makes a quicklist of a listpack, which it takes over. */
  wrap(pack: Pointer): Pointer {
    const arena = this.#arena;
    const quicklist = nodes.create(arena);
    if (listpack.count(arena, pack) === 0) arena.free(pack);
    else nodes.link(arena, quicklist, NULL, TAIL, pack);
    return quicklist;
  }

  /** If a quicklist has shrunk to half a node, frees it and returns its listpack. Otherwise returns NULL. */
  unwrap(quicklist: Pointer): Pointer {
    const arena = this.#arena;
    if (nodes.nodeCount(arena, quicklist) !== 1) return NULL;
    const node = nodes.outermost(arena, quicklist, HEAD);
    const bytes = this.#bytesOf(node) - nodes.gap(arena, quicklist);
    if (!isHalfEmpty(this.#limits, bytes, nodes.countOf(arena, node))) return NULL;
    if (this.#isPlain(node) || compressed.isCompressed(arena, nodes.storedOf(arena, node))) return NULL;
    ends.closeGap(arena, quicklist);
    const pack = nodes.unlink(arena, quicklist, node);
    arena.free(quicklist);
    return pack;
  }

  push(quicklist: Pointer, side: Side, element: Slice): void {
    const arena = this.#arena;
    const node = nodes.outermost(arena, quicklist, side);
    const roomBytes = this.#roomAfter(quicklist, node, element);
    if (roomBytes >= 0) return ends.push(arena, quicklist, node, side, compact(element), roomBytes);
    if (side === HEAD) ends.closeGap(arena, quicklist);
    this.#addNode(quicklist, node, side, element);
    if (nodes.nodeCount(arena, quicklist) > LONG_LIST_NODES) this.#passRoomOn(quicklist, node, side);
    this.#compressor.afterGrowth(quicklist, side);
  }

  /** Takes over a listpack as the last node. */
  appendNode(quicklist: Pointer, pack: Pointer): void {
    nodes.link(this.#arena, quicklist, nodes.outermost(this.#arena, quicklist, TAIL), TAIL, pack);
    this.#compressor.afterGrowth(quicklist, TAIL);
  }

  /** Inserts on one side of the cursor's element. */
  insert(quicklist: Pointer, cursor: ListCursor, side: Side, element: Slice): void {
    const arena = this.#arena;
    const { node, position } = cursor;
    const pack = nodes.listpackOf(arena, node);
    if (this.#roomAfter(quicklist, node, element) >= 0)
      return nodes.update(arena, quicklist, node, edits.insert(arena, pack, position, side, element));
    const isInside = !cursor.isOutermost(side);
    if (isInside) this.#split(quicklist, node, position, side);
    const neighbour = nodes.neighbour(arena, node, side);
    if (this.#roomAfter(quicklist, neighbour, element) >= 0)
      this.#pushInto(quicklist, neighbour, opposite(side), element);
    else this.#addNode(quicklist, node, side, element);
    if (isInside) this.#mergeAround(quicklist, node);
  }

  /** Replaces the cursor's element. */
  replace(quicklist: Pointer, cursor: ListCursor, element: Slice): void {
    const arena = this.#arena;
    const { node, position } = cursor;
    const isSmall = !isLarge(this.#limits, element.length) && this.#bytesOf(node) < MAX_OVERGROWN_BYTES;
    if (!isSmall && nodes.countOf(arena, node) > 1) {
      // The new element comes first, so that the old one survives a lack of memory.
      const pack = listpack.append(arena, listpack.create(arena), element);
      if (!cursor.isOutermost(TAIL)) this.#split(quicklist, node, position, TAIL);
      nodes.link(arena, quicklist, node, TAIL, pack);
      return this.#keep(quicklist, node, edits.trim(arena, nodes.listpackOf(arena, node), TAIL, 1));
    }
    nodes.update(arena, quicklist, node, listpack.replace(arena, nodes.listpackOf(arena, node), position, element));
  }

  /** Removes from one end no more elements than there are. */
  trim(quicklist: Pointer, side: Side, count: number): void {
    const arena = this.#arena;
    let node = nodes.outermost(arena, quicklist, side);
    let left = count;
    if (left >= nodes.countOf(arena, node)) expandAt(arena, quicklist, side, count);
    for (; left > 0 && left >= nodes.countOf(arena, node); node = nodes.outermost(arena, quicklist, side)) {
      left -= nodes.countOf(arena, node);
      arena.free(nodes.unlink(arena, quicklist, node));
    }
    if (left > 0) ends.pop(arena, quicklist, node, side, left);
  }

  /** Removes up to `limit` elements that equal a compacted one, those nearest to one end first. */
  removeEqual(quicklist: Pointer, cursor: ListCursor, from: Side, element: Element, limit: number): void {
    const arena = this.#arena;
    ends.closeGap(arena, quicklist);
    const found = cursor.findNodes(quicklist, from, element, limit);
    // All are expanded first, so that a lack of memory changes nothing.
    const packs = found.map((node) => nodes.listpackOf(arena, node));
    const minLength = nodes.length(arena, quicklist) - limit;
    for (let i = 0; i < found.length; i++) {
      const left = nodes.length(arena, quicklist) - minLength;
      this.#keep(quicklist, found[i], edits.removeEqual(arena, packs[i], from, element, left));
    }
  }

  /** Appends a copy of each node of another quicklist. */
  appendCopy(quicklist: Pointer, source: Pointer): void {
    const arena = this.#arena;
    ends.closeGap(arena, source);
    for (let node = nodes.outermost(arena, source, HEAD); node !== NULL; node = nodes.neighbour(arena, node, TAIL)) {
      const pack = compressed.duplicate(arena, nodes.storedOf(arena, node));
      nodes.link(arena, quicklist, nodes.outermost(arena, quicklist, TAIL), TAIL, pack);
    }
  }

  /** Estimated from `samples` nodes, or from all if that is 0. */
  memoryBytes(quicklist: Pointer, samples: number): number {
    const arena = this.#arena;
    const nodeCount = nodes.nodeCount(arena, quicklist);
    const measured = Math.min(samples || nodeCount, nodeCount);
    let bytes = 0;
    let node = nodes.outermost(arena, quicklist, HEAD);
    const skipped = Math.min(this.#compressor.atypicalNodes(quicklist), nodeCount - measured);
    for (let i = 0; i < skipped; i++) node = nodes.neighbour(arena, node, TAIL);
    for (let i = 0; i < measured; i++, node = nodes.neighbour(arena, node, TAIL))
      bytes += nodes.NODE_BYTES + arena.sizeOf(nodes.storedOf(arena, node));
    return nodes.HEADER_BYTES + Math.round((bytes * nodeCount) / Math.max(measured, 1));
  }

  /** Frees up to `steps` nodes, and returns true once the quicklist is gone. */
  dispose(quicklist: Pointer, steps: number): boolean {
    const arena = this.#arena;
    for (let left = steps; nodes.nodeCount(arena, quicklist) > 0; left--) {
      if (left === 0) return false;
      arena.free(nodes.unlink(arena, quicklist, nodes.outermost(arena, quicklist, HEAD)));
    }
    arena.free(quicklist);
    return true;
  }

  #bytesOf(node: Pointer): number {
    return compressed.expandedLength(this.#arena, nodes.storedOf(this.#arena, node));
  }

  /** Whether a node is that of one large element. */
  #isPlain(node: Pointer): boolean {
    const arena = this.#arena;
    if (nodes.countOf(arena, node) > 1) return false;
    const pack = nodes.listpackOf(arena, node);
    return isLarge(this.#limits, listpack.read(arena, pack, listpack.last(arena, pack), this.#scratch).length);
  }

  /** How many more bytes a node could take after this element. Negative if it cannot take the element. */
  #roomAfter(quicklist: Pointer, node: Pointer, { length }: Slice): number {
    const limits = this.#limits;
    if (node === NULL || isLarge(limits, length)) return -1;
    const count = nodes.countOf(this.#arena, node);
    const bytes = this.#bytesOf(node) - nodes.gapOf(this.#arena, quicklist, node) + length + ELEMENT_OVERHEAD_BYTES;
    return fits(limits, bytes, count + 1) && (count > 1 || !this.#isPlain(node)) ? maxBytes(limits) - bytes : -1;
  }

  #pushInto(quicklist: Pointer, node: Pointer, side: Side, element: Slice): void {
    const arena = this.#arena;
    nodes.update(arena, quicklist, node, edits.push(arena, nodes.listpackOf(arena, node), side, element));
  }

  #addNode(quicklist: Pointer, anchor: Pointer, side: Side, element: Slice): void {
    const arena = this.#arena;
    nodes.link(arena, quicklist, anchor, side, listpack.append(arena, listpack.create(arena), element));
  }

  /** A new end node is likely to get as long as the last, so it takes that room at once instead of moving as it grows. */
  #passRoomOn(quicklist: Pointer, last: Pointer, side: Side): void {
    const arena = this.#arena;
    const expectedBytes = Math.min(this.#bytesOf(last), maxBytes(this.#limits));
    nodes.update(arena, quicklist, last, listpack.fit(arena, nodes.listpackOf(arena, last), 0));
    const spareBytes = expectedBytes - this.#bytesOf(nodes.outermost(arena, quicklist, side));
    if (spareBytes > 0) ends.makeRoom(arena, quicklist, side, spareBytes);
  }

  /** Takes note of a node's listpack after a removal, and frees both if nothing is left. */
  #keep(quicklist: Pointer, node: Pointer, pack: Pointer): void {
    const arena = this.#arena;
    nodes.update(arena, quicklist, node, pack);
    if (nodes.countOf(arena, node) === 0) arena.free(nodes.unlink(arena, quicklist, node));
  }

  /** Moves the elements on one side of a position, of which there must be some, to a new node. */
  #split(quicklist: Pointer, node: Pointer, position: listpack.Position, side: Side): void {
    const arena = this.#arena;
    const pack = nodes.listpackOf(arena, node);
    const cut = side === HEAD ? position : listpack.next(arena, pack, position);
    const front = listpack.remove(arena, listpack.duplicate(arena, pack), cut, Infinity);
    const back = edits.trim(arena, pack, HEAD, listpack.count(arena, front));
    nodes.update(arena, quicklist, node, side === HEAD ? back : front);
    nodes.link(arena, quicklist, node, side, side === HEAD ? front : back);
  }

  /** Joins up what fits of the two nodes on each side of one that was split, so that insertions leave no crumbs. */
  #mergeAround(quicklist: Pointer, centre: Pointer): void {
    const arena = this.#arena;
    let node = centre;
    let pairs = 2;
    for (; pairs < 4 && nodes.neighbour(arena, node, HEAD) !== NULL; pairs++) node = nodes.neighbour(arena, node, HEAD);
    for (; pairs > 0; pairs--) {
      const next = nodes.neighbour(arena, node, TAIL);
      if (next === NULL) return;
      if (!this.#absorb(quicklist, node, next)) node = next;
    }
  }

  #absorb(quicklist: Pointer, node: Pointer, next: Pointer): boolean {
    const arena = this.#arena;
    const bytes = this.#bytesOf(node) + this.#bytesOf(next) - listpack.EMPTY_BYTES;
    const count = nodes.countOf(arena, node) + nodes.countOf(arena, next);
    if (!fits(this.#limits, bytes, count) || this.#isPlain(node) || this.#isPlain(next)) return false;
    const pack = listpack.concat(arena, nodes.listpackOf(arena, node), nodes.listpackOf(arena, next));
    nodes.update(arena, quicklist, node, pack);
    arena.free(nodes.unlink(arena, quicklist, next));
    return true;
  }
}
