import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { closeGap } from '../quicklist/ends.ts';
import * as nodes from '../quicklist/nodes.ts';
import { HEAD, opposite, type Side, TAIL } from '../quicklist/nodes.ts';

/** What to do when a command arrives at a node. */
type NodeWatches = Map<Pointer, () => void>;
/** Keeps a stored listpack as it is until its one chunk is read. */
type PinListpack = (stored: Pointer) => Iterable<Slice>;

/**
 * A quicklist as it was. Commands reach a node only by walking in from an end, so it is enough to watch
 * the outermost node on each side that is not pinned yet:
 *
 *     | written | pinned | watched | untouched ... | watched | pinned |
 */
export class FrozenList {
  readonly #arena: Arena;
  readonly #pinListpack: PinListpack;
  readonly #watches: NodeWatches;
  /** For each side. The last node that is left is watched from one side only, and the other has NULL. */
  readonly #watched = [NULL, NULL];
  /** For each side, from the outside in. */
  readonly #pinned: Iterable<Slice>[][] = [[], []];
  #unpinnedCount: number;

  constructor(arena: Arena, quicklist: Pointer, watches: NodeWatches, pinListpack: PinListpack) {
    this.#arena = arena;
    this.#pinListpack = pinListpack;
    this.#watches = watches;
    this.#unpinnedCount = nodes.nodeCount(arena, quicklist);
    closeGap(arena, quicklist);
    for (const side of [HEAD, TAIL].slice(0, this.#unpinnedCount))
      this.#watch(side, nodes.outermost(arena, quicklist, side));
  }

  *listpacks(): Iterable<Slice> {
    const [front, back] = this.#pinned;
    while (front.length > 0 || this.#unpinnedCount > 0) {
      if (front.length === 0) this.#pin(this.#watched[HEAD] === NULL ? TAIL : HEAD);
      for (const pinned of front.splice(0)) yield* pinned;
    }
    for (const pinned of back.reverse()) yield* pinned;
  }

  /** Stops watching. Otherwise freeing the list would pin nodes that nobody is left to read. */
  abandon(): void {
    for (const node of this.#watched) this.#watches.delete(node);
  }

  #watch(side: Side, node: Pointer): void {
    this.#watched[side] = node;
    this.#watches.set(node, () => this.#pin(side));
  }

  #pin(side: Side): void {
    const arena = this.#arena;
    const node = this.#watched[side];
    this.#watched[side] = NULL;
    this.#watches.delete(node);
    this.#pinned[side].push(this.#pinListpack(nodes.storedOf(arena, node)));
    if (--this.#unpinnedCount > 1) this.#watch(side, nodes.neighbour(arena, node, opposite(side)));
  }
}
