import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { ListpackReader } from '../../structures/packs/compressed-listpack.ts';
import { closeGap } from '../../structures/quicklist/ends.ts';
import * as nodes from '../../structures/quicklist/nodes.ts';
import { HEAD, opposite, type Side, TAIL } from '../../structures/quicklist/nodes.ts';
import type { PieceWriter } from './format.ts';
import { listpackPiece } from './pieces.ts';
import type { Pin, Pins } from './pins.ts';

/** What to do when a command arrives at a node. */
export type NodeWatches = Map<Pointer, () => void>;

/**
 * A quicklist as it was. Commands reach a node only by walking in from an end, so it is enough to watch
 * the outermost node on each side that is not pinned yet:
 *
 *     | written | pinned | watched | untouched ... | watched | pinned |
 */
export class FrozenList {
  readonly #arena: Arena;
  readonly #pins: Pins;
  readonly #watches: NodeWatches;
  /** For each side. The last node that is left is watched from one side only, and the other has NULL. */
  readonly #watched = [NULL, NULL];
  /** For each side, from the outside in. */
  readonly #pinned: Pin[][] = [[], []];
  readonly #reader = new ListpackReader();
  #unpinnedCount: number;

  constructor(arena: Arena, quicklist: Pointer, pins: Pins, watches: NodeWatches) {
    this.#arena = arena;
    this.#pins = pins;
    this.#watches = watches;
    this.#unpinnedCount = nodes.nodeCount(arena, quicklist);
    closeGap(arena, quicklist);
    for (const side of [HEAD, TAIL].slice(0, this.#unpinnedCount))
      this.#watch(side, nodes.outermost(arena, quicklist, side));
  }

  *write(writer: PieceWriter): Walk {
    const [front, back] = this.#pinned;
    while (front.length > 0 || this.#unpinnedCount > 0) {
      if (front.length === 0) this.#pin(this.#watched[HEAD] === NULL ? TAIL : HEAD);
      yield* this.#writeNodes(front.splice(0), writer);
    }
    yield* this.#writeNodes(back.reverse(), writer);
  }

  *#writeNodes(pinned: readonly Pin[], writer: PieceWriter): Walk {
    for (const pin of pinned) {
      this.#pins.writeNext(pin, (stored) => writer.listNode(this.#reader.read(stored)));
      yield;
    }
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
    this.#pinned[side].push(this.#pins.add(listpackPiece(arena, nodes.storedOf(arena, node))));
    if (--this.#unpinnedCount > 1) this.#watch(side, nodes.neighbour(arena, node, opposite(side)));
  }
}
