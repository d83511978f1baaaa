import { wordOffset } from '../../structures/arena/pointer.ts';
import { CAPACITY, COUNT, type Graph, layerIn, NEIGHBOURS } from './graph.ts';

/** The links on one layer of a graph. */
export class Layer {
  readonly graph: Graph;
  readonly index: number;

  constructor(graph: Graph, index: number) {
    this.graph = graph;
    this.index = index;
  }

  degreeOf(node: number): number {
    return this.#field(node, COUNT);
  }

  capacityOf(node: number): number {
    return this.#field(node, CAPACITY);
  }

  isFull(node: number): boolean {
    return this.degreeOf(node) === this.capacityOf(node);
  }

  neighbourAt(node: number, position: number): number {
    return this.#field(node, NEIGHBOURS + position);
  }

  neighboursOf(node: number): number[] {
    const neighbours: number[] = [];
    for (let i = 0, degree = this.degreeOf(node); i < degree; i++) neighbours.push(this.neighbourAt(node, i));
    return neighbours;
  }

  /** Where a neighbour is among a node's links, or -1. */
  positionOf(node: number, neighbour: number): number {
    const links = this.graph.linksOf(node);
    const words = this.graph.arena.words(links);
    const at = layerIn(words, wordOffset(links), this.index);
    for (let i = words[at + COUNT] - 1; i >= 0; i--) if (words[at + NEIGHBOURS + i] === neighbour) return i;
    return -1;
  }

  /** Adds a node's neighbours to the workspace's `seen`. */
  markNeighbours(node: number): void {
    const { seen } = this.graph.workspace;
    const links = this.graph.linksOf(node);
    const words = this.graph.arena.words(links);
    const at = layerIn(words, wordOffset(links), this.index);
    for (let i = words[at + COUNT] - 1; i >= 0; i--) seen.add(words[at + NEIGHBOURS + i]);
  }

  hasMarkedNeighbour(node: number): boolean {
    const { seen } = this.graph.workspace;
    const links = this.graph.linksOf(node);
    const words = this.graph.arena.words(links);
    const at = layerIn(words, wordOffset(links), this.index);
    for (let i = words[at + COUNT] - 1; i >= 0; i--) if (seen.has(words[at + NEIGHBOURS + i])) return true;
    return false;
  }

  /**
   * The position of a node's longest link that is shorter than the one at `after`, or -1. Of equal links the later
   * counts as shorter. Links that were loaded are measured now, which changes the target.
   */
  nextLongest(node: number, after: number): number {
    const { graph } = this;
    const { view } = graph.arena.block(graph.linksOf(node));
    const start = this.#lengthsOffset(node);
    const limit = after < 0 ? Infinity : view.getFloat32(start + 4 * after, true);
    let longest = -1;
    let longestLength = -Infinity;
    for (let i = 0, degree = this.degreeOf(node); i < degree; i++) {
      if (Number.isNaN(view.getFloat32(start + 4 * i, true))) {
        graph.aimAt(node);
        view.setFloat32(start + 4 * i, graph.distanceTo(this.neighbourAt(node, i)), true);
      }
      const length = view.getFloat32(start + 4 * i, true);
      if (length > longestLength && (length < limit || (length === limit && i > after))) {
        longest = i;
        longestLength = length;
      }
    }
    return longest;
  }

  /** NaN for a link that has not been measured. */
  lengthAt(node: number, position: number): number {
    const { view } = this.graph.arena.block(this.graph.linksOf(node));
    return view.getFloat32(this.#lengthsOffset(node) + 4 * position, true);
  }

  /** Both nodes must have room. */
  link(a: number, b: number, length: number): void {
    this.addHalf(a, b, length);
    this.addHalf(b, a, length);
  }

  unlink(a: number, b: number): void {
    this.#removeHalf(a, b);
    this.#removeHalf(b, a);
  }

  /** One direction of a link, for whoever loads a whole graph. */
  addHalf(node: number, neighbour: number, length: number): void {
    const degree = this.degreeOf(node);
    this.setLink(node, degree, neighbour, length);
    this.#setField(node, COUNT, degree + 1);
  }

  setNeighbourAt(node: number, position: number, neighbour: number): void {
    this.#setField(node, NEIGHBOURS + position, neighbour);
  }

  #removeHalf(node: number, neighbour: number): void {
    const last = this.degreeOf(node) - 1;
    this.setLink(node, this.positionOf(node, neighbour), this.neighbourAt(node, last), this.lengthAt(node, last));
    this.#setField(node, COUNT, last);
  }

  setLink(node: number, position: number, neighbour: number, length: number): void {
    this.setNeighbourAt(node, position, neighbour);
    const { view } = this.graph.arena.block(this.graph.linksOf(node));
    view.setFloat32(this.#lengthsOffset(node) + 4 * position, length, true);
  }

  #lengthsOffset(node: number): number {
    const links = this.graph.linksOf(node);
    const words = this.graph.arena.words(links);
    const at = layerIn(words, wordOffset(links), this.index);
    return 4 * (at + NEIGHBOURS + words[at + CAPACITY]);
  }

  #field(node: number, word: number): number {
    const links = this.graph.linksOf(node);
    const words = this.graph.arena.words(links);
    return words[layerIn(words, wordOffset(links), this.index) + word];
  }

  #setField(node: number, word: number, value: number): void {
    const links = this.graph.linksOf(node);
    this.graph.beforeChange(links);
    const words = this.graph.arena.words(links);
    words[layerIn(words, wordOffset(links), this.index) + word] = value;
  }
}

/** Exchanges the numbers of two nodes. */
export function swapNodes(graph: Graph, a: number, b: number): void {
  if (a === b) return;
  for (let index = Math.max(graph.levelOf(a), graph.levelOf(b)); index >= 0; index--) {
    const layer = new Layer(graph, index);
    const neighbours = [a, b].flatMap((node) => (graph.levelOf(node) < index ? [] : layer.neighboursOf(node)));
    for (const neighbour of new Set(neighbours)) {
      const [toA, toB] = [layer.positionOf(neighbour, a), layer.positionOf(neighbour, b)];
      if (toA >= 0) layer.setNeighbourAt(neighbour, toA, b);
      if (toB >= 0) layer.setNeighbourAt(neighbour, toB, a);
    }
  }
  graph.swapRows(a, b);
}
