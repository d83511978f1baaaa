import { type Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../arena/pointer.ts';
import * as listpack from '../listpack.ts';
import * as elements from '../listpack-element.ts';
import * as nodes from './nodes.ts';
import { HEAD, type Side, TAIL } from './nodes.ts';

/** Stands on one element of a quicklist or of a lone listpack, until that changes. */
export class ListCursor {
  /** NULL in a lone listpack. */
  node = NULL;
  readonly #arena: Arena;
  readonly #element = new Slice();
  #pack = NULL;
  #block: Block = EMPTY_BLOCK;
  // Offsets in the block: of the element, of the listpack's first one, and of the end of its last one.
  #at = 0;
  #start = 0;
  #end = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get position(): listpack.Position {
    return (this.#at - byteOffset(this.#pack)) as listpack.Position;
  }

  /** Goes to an element that exists. */
  seekInListpack(pack: Pointer, index: number): this {
    this.#enter(NULL, pack, listpack.seek(this.#arena, pack, index));
    return this;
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
    const pack = nodes.listpackOf(arena, node);
    this.#enter(node, pack, listpack.seek(arena, pack, from === HEAD ? skip : nodes.countOf(arena, node) - 1 - skip));
    return this;
  }

  /** Goes to one end of a quicklist that is not empty. */
  seekEndOfQuicklist(quicklist: Pointer, side: Side): this {
    this.#enterFrom(nodes.outermost(this.#arena, quicklist, side), side);
    return this;
  }

  /** The element, borrowed until the next one is read. */
  read(): Slice {
    return elements.readAt(this.#block, this.#at, this.#element);
  }

  /** Whether the element equals a compacted one. */
  equals(element: elements.Element): boolean {
    return elements.equalsAt(this.#block, this.#at, element);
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

  #leave(towards: Side): void {
    const node = this.node === NULL ? NULL : nodes.neighbour(this.#arena, this.node, towards);
    if (node !== NULL) this.#enterFrom(node, nodes.opposite(towards));
  }

  #enterFrom(node: Pointer, side: Side): void {
    const arena = this.#arena;
    const pack = nodes.listpackOf(arena, node);
    this.#enter(node, pack, side === HEAD ? listpack.first(arena, pack) : listpack.last(arena, pack));
  }

  #enter(node: Pointer, pack: Pointer, position: listpack.Position): void {
    const base = byteOffset(pack);
    this.node = node;
    this.#pack = pack;
    this.#block = this.#arena.block(pack);
    this.#at = base + position;
    this.#start = base + listpack.first(this.#arena, pack);
    this.#end = base + listpack.byteLength(this.#arena, pack) - 1;
  }
}
