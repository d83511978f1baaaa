import type { Graph } from '../vectors/graph.ts';
import type { Ranking } from '../vectors/node-heap.ts';
import { MAX_SCANNED_SIZE, NODES_PER_STEP, type Search, scan, searchFor, traverse } from '../vectors/searching.ts';

/** What VSIM asks of a graph. */
export interface Effort {
  readonly count: number;
  readonly ef: number;
  readonly maxSteps: number;
  readonly isExact: boolean;
}

/** From 1 for the same direction down to 0 for the opposite. Rounding never takes it beyond those. */
export function scoreOf(distance: number): number {
  return 1 - Math.min(2, Math.max(0, Math.fround(distance))) / 2;
}

/** The nodes nearest to the target. They are exact wherever a scan costs no more than the search may. */
export function nearest(graph: Graph, { count, ef, maxSteps, isExact }: Effort, accepts: Search['accepts']): Ranking {
  const search = searchFor(Math.max(ef, count), accepts, maxSteps);
  if (!isExact && graph.size > Math.max(MAX_SCANNED_SIZE, search.ef)) {
    const ranking = traverse(graph, search, count);
    if (ranking.isCutShort ? graph.size > maxSteps * NODES_PER_STEP : ranking.nodes.length === count) return ranking;
  }
  return scan(graph, searchFor(count, accepts), count);
}
