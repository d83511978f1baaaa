import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { expandedLength, isCompressed } from '../packs/compressed-listpack.ts';
import * as nodes from './nodes.ts';

/** What DEBUG OBJECT tells of a quicklist. */
export interface NodeSummary {
  readonly nodeCount: number;
  readonly hasCompressedNode: boolean;
  readonly expandedBytes: number;
}

export function summarizeNodes(arena: Arena, quicklist: Pointer): NodeSummary {
  let hasCompressedNode = false;
  let expandedBytes = -nodes.gap(arena, quicklist);
  let node = nodes.outermost(arena, quicklist, nodes.HEAD);
  for (; node !== NULL; node = nodes.neighbour(arena, node, nodes.TAIL)) {
    const stored = nodes.storedOf(arena, node);
    hasCompressedNode ||= isCompressed(arena, stored);
    expandedBytes += expandedLength(arena, stored);
  }
  return { nodeCount: nodes.nodeCount(arena, quicklist), hasCompressedNode, expandedBytes };
}
