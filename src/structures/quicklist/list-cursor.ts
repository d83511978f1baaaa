import { type Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../arena/pointer.ts';
import { isCompressed, ListpackReader, storedBytes } from '../packs/compressed-listpack.ts';
import * as listpack from '../packs/listpack.ts';
import * as elements from '../packs/listpack-element.ts';
import * as nodes from './nodes.ts';
import { HEAD, type Side, TAIL } from './nodes.ts';

/** Stands on one element of a quicklist or of a lone listpack, until that changes. */
export class ListCursor {
  /** NULL in a lone listpack. */
  node = NULL;
  readonly #arena: Arena;
  readonly #element = new Slice();
  readonly #reader = new ListpackReader();
  #quicklist = NULL;
  #block: Block = EMPTY_BLOCK;
  // Offsets in the block: of the listpack, of the element, of the first one, and of the end of the last one.
  #base = 0;
  #at = 0;
  #start = 0;
  #end = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get position(): listpack.Position {
    return (this.#at - this.#base) as listpack.Position;
  }

  /** Goes to an element that exists. */
  seekInListpack(pack: Pointer, index: number): this {
    const count = listpack.count(this.#arena, pack);
    const from = index * 2 < count ? HEAD : TAIL;
    this.node = NULL;
    this.#enter(pack, 0, from);
    return this.#skip(from, from === HEAD ? index : count - 1 - index);
  }

  /** Goes to an element that exists, from the nearer end. */
  seekInQuicklist(quicklist: Pointer, index: number): this {
    const arena = this.#arena;
    const length = nodes.length(arena, quicklist);
    const from = index * 2 < length ? HEAD : TAIL;
    let node = nodes.outermost(arena, quicklist, from);
    let skip = from === HEAD ? index : length - 1 - index;
    for (; skip >= nodes.countOf(arena, node); node = nodes.neighbour(arena, node, nodes.opposite(from)))
      skip -= nodes.countOf(arena, node);
    const beyond = nodes.countOf(arena, node) - 1 - skip;
    const nearer = skip <= beyond ? from : nodes.opposite(from);
    this.#quicklist = quicklist;
    this.#enterNode(node, nearer);
    return this.#skip(nearer, Math.min(skip, beyond));
  }

  /** Goes to one end of a quicklist that is not empty. */
  seekEndOfQuicklist(quicklist: Pointer, side: Side): this {
    this.#quicklist = quicklist;
    this.#enterNode(nodes.outermost(this.#arena, quicklist, side), side);
    return this;
  }

  /** The element, borrowed until the next one is read. */
  read(): Slice {
    return elements.readAt(this.#block, this.#at, this.#element);
  }

  /** Sends this element and those after it, `count` in all, and passes them. */
  replyForwards(reply: Reply, count: number): void {
    for (let left = count; left > 0; this.#leave(TAIL)) {
      const block = this.#block;
      const end = this.#end;
      let at = this.#at;
      for (; left > 0 && at < end; left--) at = elements.replyAt(block, at, reply);
      this.#at = at;
      if (at < end) return;
    }
  }

  /** Whether the element equals a compacted one. */
  equals(element: elements.Element): boolean {
    return elements.equalsAt(this.#block, this.#at, element);
  }

  /** The nodes that hold the first `limit` elements which equal a compacted one, from one end of a quicklist. */
  findNodes(quicklist: Pointer, from: Side, element: elements.Element, limit: number): Pointer[] {
    const found: Pointer[] = [];
    this.seekEndOfQuicklist(quicklist, from);
    for (let left = nodes.length(this.#arena, quicklist), wanted = limit; left > 0 && wanted > 0; left--) {
      if (this.equals(element)) {
        if (found.at(-1) !== this.node) found.push(this.node);
        wanted--;
      }
      this.step(nodes.opposite(from));
    }
    return found;
  }

  /** Whether the element is the last of its listpack in that direction. */
  isOutermost(side: Side): boolean {
    return side === HEAD ? this.#at === this.#start : this.#at + elements.sizeAt(this.#block, this.#at) === this.#end;
  }

  /** Moves on by one element. After it has passed an end of the list, it must seek before any other use. */
  step(towards: Side): void {
    if (towards === TAIL) {
      this.#at += elements.sizeAt(this.#block, this.#at);
      if (this.#at === this.#end) this.#leave(TAIL);
    } else if (this.#at === this.#start) {
      this.#leave(HEAD);
    } else {
      this.#at -= elements.sizeBefore(this.#block, this.#at);
    }
  }

  /** Moves away from one end, within the listpack. */
  #skip(from: Side, count: number): this {
    const block = this.#block;
    let at = this.#at;
    if (from === HEAD) for (let i = 0; i < count; i++) at += elements.sizeAt(block, at);
    else for (let i = 0; i < count; i++) at -= elements.sizeBefore(block, at);
    this.#at = at;
    return this;
  }

  #leave(towards: Side): void {
    const node = this.node === NULL ? NULL : nodes.neighbour(this.#arena, this.node, towards);
    if (node !== NULL) this.#enterNode(node, nodes.opposite(towards));
  }

  #enterNode(node: Pointer, side: Side): void {
    this.node = node;
    const stored = nodes.storedOf(this.#arena, node);
    if (isCompressed(this.#arena, stored)) this.#enterCompressed(stored, side);
    else this.#enter(stored, nodes.gapOf(this.#arena, this.#quicklist, node), side);
  }

  #enterCompressed(stored: Pointer, side: Side): void {
    const { block, start, length } = this.#reader.read(storedBytes(this.#arena, stored));
    this.#enterBytes(block, start, length, 0, side);
  }

  #enter(pack: Pointer, gapBytes: number, side: Side): void {
    this.#enterBytes(this.#arena.block(pack), byteOffset(pack), listpack.byteLength(this.#arena, pack), gapBytes, side);
  }

  #enterBytes(block: Block, base: number, length: number, gapBytes: number, side: Side): void {
    const start = base + listpack.HEADER_BYTES + gapBytes;
    const end = base + length - 1;
    this.#block = block;
    this.#base = base;
    this.#start = start;
    this.#end = end;
    this.#at = side === HEAD ? start : end - elements.sizeBefore(block, end);
  }
}
