import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { ListpackCompressor } from '../packs/compressed-listpack.ts';
import type { NodeLimits } from './node-limits.ts';
import * as nodes from './nodes.ts';
import { opposite, type Side } from './nodes.ts';

/** Compresses the nodes of a quicklist as pushes move them inward. One that is changed later stays expanded. */
export class NodeCompressor {
  readonly #arena: Arena;
  readonly #limits: NodeLimits;
  readonly #compressor: ListpackCompressor;

  constructor(arena: Arena, limits: NodeLimits) {
    this.#arena = arena;
    this.#limits = limits;
    this.#compressor = new ListpackCompressor(arena);
  }

  /** A node has been added at one end. */
  afterGrowth(quicklist: Pointer, side: Side): void {
    const arena = this.#arena;
    const depth = this.#limits.listCompressDepth;
    if (depth === 0 || nodes.nodeCount(arena, quicklist) <= 2 * depth) return;
    let node = nodes.outermost(arena, quicklist, side);
    for (let left = depth; left > 0; left--) node = nodes.neighbour(arena, node, opposite(side));
    nodes.recount(arena, quicklist, node, this.#compressor.compress(nodes.storedOf(arena, node)), 0);
  }

  /** How many nodes at an end may have stayed uncompressed, and so are no sample of the rest. */
  atypicalNodes(quicklist: Pointer): number {
    const uncompressed = 2 * this.#limits.listCompressDepth;
    return nodes.nodeCount(this.#arena, quicklist) > 2 * uncompressed ? uncompressed : 0;
  }
}

/** Expands the node that would be outermost without `count` elements at one end, so that removing them cannot fail. */
export function expandAt(arena: Arena, quicklist: Pointer, side: Side, count: number): void {
  let node = nodes.outermost(arena, quicklist, side);
  for (let left = count; node !== NULL && left >= nodes.countOf(arena, node); ) {
    left -= nodes.countOf(arena, node);
    node = nodes.neighbour(arena, node, opposite(side));
  }
  if (node !== NULL) nodes.listpackOf(arena, node);
}
