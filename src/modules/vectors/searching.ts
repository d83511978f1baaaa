import { type Pointer, wordOffset } from '../../structures/arena/pointer.ts';
import { CACHE_LINE_WORDS, COUNT, type Graph, layerIn, NEIGHBOURS } from './graph.ts';
import type { Ranking } from './node-heap.ts';

/** Following one node's links costs about as much as scanning so many nodes. */
export const NODES_PER_STEP = 16;
/** A graph this small is scanned, which is exact and takes microseconds. */
export const MAX_SCANNED_SIZE = 256;

/**
 * A search with a high EF follows nearly every node that it keeps. So it takes several at once, which lets their cache
 * misses overlap.
 */
const EF_PER_FOLLOWED_NODE = 24;

/** Which nodes near the space's target are wanted. */
export interface Search {
  /** How many of the nearest are kept while the search goes on. More find the true ones more often. */
  readonly ef: number;
  /** All within this distance are kept as well. */
  readonly reach: number;
  /** Whether the node with this label may be a result. It must not use any graph. */
  readonly accepts: ((label: number) => boolean) | undefined;
  /** The search ends once it has followed the links of so many nodes. */
  readonly maxSteps: number;
}

export function searchFor(ef: number, accepts?: Search['accepts'], maxSteps = Infinity, reach = -Infinity): Search {
  return { ef, reach, accepts, maxSteps };
}

/** The exact answer, from a look at every node. */
export function scan(graph: Graph, search: Search, limit: number): Ranking {
  const { space, size } = graph;
  const { batch, found } = graph.workspace;
  found.clear();
  for (let node = 0; node < size; ) {
    let count = 0;
    for (; node < size && count < space.batchSize; node++)
      if (!search.accepts || search.accepts(graph.labelOf(node))) batch[count++] = node;
    graph.measureBatch(count);
    for (let i = 0; i < count; i++) {
      const distance = space.distances[i];
      if (found.size < search.ef || distance < found.topKey || distance <= search.reach)
        keep(graph, search, batch[i], distance);
    }
  }
  return found.drain(limit);
}

/** An approximate answer from a graph that is not empty. */
export function traverse(graph: Graph, search: Search, limit: number): Ranking & { readonly isCutShort: boolean } {
  const isCutShort = !searchLayer(graph, 0, descend(graph, 0), search);
  const { nodes, distances } = graph.workspace.found.drain(limit);
  return { nodes, distances, isCutShort };
}

/** On the layers above the lowest, a few nodes are kept so that a search does not settle in the wrong cluster. */
const DESCENT = searchFor(4);

/** Goes down from the top layer, and returns a node near the target from which to search this one. */
export function descend(graph: Graph, layer: number): number {
  const { found } = graph.workspace;
  let nearest = 0;
  for (let above = graph.levelOf(0); above > layer; above--) {
    searchLayer(graph, above, nearest, DESCENT);
    while (found.size > 1) found.pop();
    nearest = found.topNode;
  }
  return nearest;
}

/** Leaves the nearest nodes of a layer in the workspace's `found`. Returns false if it ran out of steps. */
export function searchLayer(graph: Graph, layer: number, start: number, search: Search): boolean {
  const { seen, frontier, found, batch, followed } = graph.workspace;
  const width = Math.min(followed.length, Math.ceil(search.ef / EF_PER_FOLLOWED_NODE));
  seen.clear(graph.size);
  frontier.clear();
  found.clear();
  seen.add(start);
  batch[0] = start;
  visitBatch(graph, search, 1);
  for (let steps = 0; ; ) {
    const bound = found.size < search.ef ? Infinity : Math.max(found.topKey, search.reach);
    let count = 0;
    for (; count < width && frontier.size > 0 && -frontier.topKey <= bound; frontier.pop())
      followed[count++] = graph.linksOf(frontier.topNode);
    if (count === 0) return true;
    if (steps >= search.maxSteps) return false;
    steps += count;
    follow(graph, layer, search, count);
  }
}

/** Visits the nodes not yet seen that the first links in the workspace's `followed` lead to. */
function follow(graph: Graph, layer: number, search: Search, followedCount: number): void {
  const { arena } = graph;
  const { batchSize } = graph.space;
  const { batch, followed, seen } = graph.workspace;
  const { stamps, stamp } = seen;
  arena.touchAll(followed, followedCount, 0, CACHE_LINE_WORDS);
  let count = 0;
  for (let i = 0; i < followedCount; i++) {
    const words = arena.words(followed[i] as Pointer);
    const start = layerIn(words, wordOffset(followed[i] as Pointer), layer);
    for (let at = start + NEIGHBOURS, end = at + words[start + COUNT]; at < end; at++) {
      const neighbour = words[at];
      // The processor could not predict a branch on whether it has been seen.
      batch[count] = neighbour;
      count += +(stamps[neighbour] !== stamp);
      stamps[neighbour] = stamp;
      if (count < batchSize) continue;
      visitBatch(graph, search, count);
      count = 0;
    }
  }
  if (count > 0) visitBatch(graph, search, count);
}

function visitBatch(graph: Graph, search: Search, count: number): void {
  const { frontier, found, batch } = graph.workspace;
  const { distances } = graph.space;
  graph.measureBatch(count);
  for (let i = 0; i < count; i++) {
    const distance = distances[i];
    if (found.size >= search.ef && distance >= found.topKey && distance > search.reach) continue;
    frontier.push(-distance, batch[i]);
    if (!search.accepts || search.accepts(graph.labelOf(batch[i]))) keep(graph, search, batch[i], distance);
  }
}

function keep({ workspace: { found } }: Graph, search: Search, node: number, distance: number): void {
  if (found.size >= search.ef && found.topKey > search.reach) found.replaceTop(distance, node);
  else found.push(distance, node);
}
