import type { Layer } from './layer.ts';

/** How many of a node's longest links are considered. */
const MAX_TRIES = 16;

/**
 * Sees to it that a node has room for another link, and tells whether it has. A full node gives up its longest link
 * that closes a triangle, since losing that one cuts nothing off. It keeps any that is shorter than `minLength`,
 * and any to a node that has few.
 */
export function makeRoom(layer: Layer, node: number, minLength = -Infinity): boolean {
  if (!layer.isFull(node)) return true;
  layer.graph.workspace.seen.clear(layer.graph.size);
  layer.markNeighbours(node);
  for (let tries = 0, position = -1; tries < MAX_TRIES; tries++) {
    position = layer.nextLongest(node, position);
    if (position < 0 || layer.lengthAt(node, position) < minLength) break;
    const other = layer.neighbourAt(node, position);
    if (layer.degreeOf(other) <= layer.capacityOf(other) / 4 || !layer.hasMarkedNeighbour(other)) continue;
    layer.unlink(node, other);
    return true;
  }
  return false;
}
