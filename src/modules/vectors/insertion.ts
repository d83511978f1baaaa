import type { Pointer } from '../../structures/arena/pointer.ts';
import type { Graph } from './graph.ts';
import { Layer, swapNodes } from './layer.ts';
import type { Ranking } from './node-heap.ts';
import { makeRoom } from './pruning.ts';
import { descend, searchFor, searchLayer } from './searching.ts';
import { TARGET } from './space.ts';

export const MAX_LEVEL = 16;
/**
 * On the lowest layer only the nearest candidates are linked. In many dimensions nearly any far one counts as diverse,
 * and such links make every search longer without making it better.
 */
const CANDIDATES_PER_LINK = 4;

export interface GraphShape {
  /** The links that a new node seeks on each layer. It has room for as many, and on the lowest for twice that. */
  readonly m: number;
  /** Among how many near nodes it seeks them. */
  readonly efConstruction: number;
}

/** A node's room for links on each of its layers, which `chance` picks: any 32 bits that look random. */
export function capacitiesFor(m: number, chance: number): number[] {
  const level = Math.floor(-Math.log(((chance >>> 0) + 1) / 2 ** 32) / Math.log(m));
  return [2 * m, ...new Array(Math.min(level, MAX_LEVEL)).fill(m)];
}

/** Links the node that was appended last. It allocates nothing, and the same graph always gets the same links. */
export function connect(graph: Graph, vector: Pointer, { m, efConstruction }: GraphShape): void {
  const node = graph.nodeOf(vector);
  if (node === 0) return;
  const [level, top] = [graph.levelOf(node), graph.levelOf(0)];
  const search = searchFor(Math.max(efConstruction, m));
  graph.aimAt(node);
  let nearest = descend(graph, level);
  for (let index = Math.min(level, top); index >= 0; index--) {
    graph.aimAt(node);
    searchLayer(graph, index, nearest, search);
    const candidates = graph.workspace.found.drain(index === 0 ? CANDIDATES_PER_LINK * m : undefined);
    nearest = candidates.nodes[0];
    linkTo(new Layer(graph, index), node, candidates, m);
  }
  if (level > top) swapNodes(graph, 0, node);
}

function linkTo(layer: Layer, node: number, candidates: Ranking, m: number): void {
  const { nodes, distances } = candidates;
  const wanted = Math.min(m, layer.capacityOf(node));
  const diverse = diverseAmong(layer.graph, candidates, wanted);
  for (const i of diverse) if (makeRoom(layer, nodes[i])) layer.link(node, nodes[i], distances[i]);
  // Few links are easily lost, so the nearest of the others make up the number.
  for (let i = 0; i < nodes.length && layer.degreeOf(node) < wanted / 2; i++) {
    if (layer.positionOf(node, nodes[i]) < 0 && makeRoom(layer, nodes[i], distances[i]))
      layer.link(node, nodes[i], distances[i]);
  }
  if (layer.degreeOf(node) === 0) splice(layer, node, nodes[0]);
}

/**
 * The positions of the candidates that are nearer to the new node than to any that was chosen before them. Links to
 * those lead in different directions, which is what joins clusters.
 */
function diverseAmong(graph: Graph, { nodes, distances }: Ranking, limit: number): number[] {
  const { space, arena } = graph;
  const chosen: number[] = [];
  for (let i = 0; i < nodes.length && chosen.length < limit; i++) {
    graph.aimAt(nodes[i]);
    let isDiverse = true;
    for (let slot = 1; isDiverse && slot <= Math.min(chosen.length, space.batchSize); slot++) {
      space.measureSlots(TARGET, slot, 1);
      isDiverse = space.distances[0] >= distances[i];
    }
    if (!isDiverse) continue;
    chosen.push(i);
    if (chosen.length <= space.batchSize) space.load(chosen.length, arena, graph.vectorOf(nodes[i]));
  }
  return chosen;
}

/** When no neighbour can spare a link, the new node goes in the middle of one. */
function splice(layer: Layer, node: number, nearest: number): void {
  const other = layer.neighbourAt(nearest, 0);
  layer.unlink(nearest, other);
  layer.link(node, nearest, Number.NaN);
  layer.link(node, other, Number.NaN);
}
