import type { Pointer } from '../../structures/arena/pointer.ts';
import type { Graph } from './graph.ts';
import { MAX_BATCH } from './kernel-memory.ts';
import { Layer, swapNodes } from './layer.ts';
import { makeRoom } from './pruning.ts';

/** Takes a node out and frees it. Its neighbours are linked with each other instead. This cannot fail. */
export function remove(graph: Graph, vector: Pointer): void {
  const last = graph.size - 1;
  if (graph.nodeOf(vector) === 0 && last > 0) swapNodes(graph, 0, successorOfFirst(graph));
  const node = graph.nodeOf(vector);
  for (let index = graph.levelOf(node); index >= 0; index--) {
    const layer = new Layer(graph, index);
    const orphans = layer.neighboursOf(node);
    for (const orphan of orphans) layer.unlink(orphan, node);
    // Groups that overlap keep the work linear in a large M.
    const { batchSize } = graph.space;
    for (let i = 0; i + 1 < orphans.length; i += batchSize - 1) rejoin(layer, orphans.slice(i, i + batchSize));
  }
  swapNodes(graph, node, last);
  graph.dropLast();
}

/** A node on the highest layer that node 0 shares with any other. */
function successorOfFirst(graph: Graph): number {
  for (let index = graph.levelOf(0); index >= 0; index--) {
    const layer = new Layer(graph, index);
    if (layer.degreeOf(0) > 0) return layer.neighbourAt(0, 0);
  }
  return graph.size - 1;
}

/** Links the nearest pairs first, until each node has a link for the one that it lost and all are joined. */
function rejoin(layer: Layer, orphans: readonly number[]): void {
  const { space, arena, workspace } = layer.graph;
  const pairs = workspace.frontier;
  const groups = orphans.map((_, i) => i);
  const join = (i: number, j: number): void => {
    const [kept, lost] = [groups[i], groups[j]];
    if (kept !== lost) for (let k = 0; k < groups.length; k++) if (groups[k] === lost) groups[k] = kept;
  };
  pairs.clear();
  for (let i = 0; i < orphans.length; i++) {
    space.load(i, arena, layer.graph.vectorOf(orphans[i]));
    space.measureSlots(i, 0, i);
    workspace.seen.clear(layer.graph.size);
    layer.markNeighbours(orphans[i]);
    for (let j = 0; j < i; j++) {
      if (workspace.seen.has(orphans[j])) join(i, j);
      else pairs.push(-space.distances[j], i * MAX_BATCH + j);
    }
  }
  const isServed = orphans.map(() => false);
  for (; pairs.size > 0; pairs.pop()) {
    const i = Math.floor(pairs.topNode / MAX_BATCH);
    const j = pairs.topNode % MAX_BATCH;
    if (groups[i] === groups[j] && (isServed[i] || isServed[j])) continue;
    if (!makeRoom(layer, orphans[i]) || !makeRoom(layer, orphans[j])) continue;
    layer.link(orphans[i], orphans[j], -pairs.topKey);
    isServed[i] = isServed[j] = true;
    join(i, j);
  }
}
