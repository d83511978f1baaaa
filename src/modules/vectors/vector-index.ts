import { Block } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { mixed } from '../../structures/bits.ts';
import { type BlobShape, blobBytes } from './blobs.ts';
import { COMPONENTS } from './components.ts';
import { remove } from './deletion.ts';
import { DocumentVectors } from './document-vectors.ts';
import { Graph, ROOT_WORDS } from './graph.ts';
import { capacitiesFor, connect, type GraphShape } from './insertion.ts';
import type { Ranking } from './node-heap.ts';
import { MAX_SCANNED_SIZE, NODES_PER_STEP, type Search, scan, searchFor, traverse } from './searching.ts';
import { type Metric, Space } from './space.ts';

export const MAX_DIMENSIONS = 32_768;

const DEFAULT_EF = 10;
const DEFAULT_EPSILON = 0.01;
/** With fewer links than this a graph falls apart, and more only waste memory. */
const MIN_M = 4;
const MAX_M = 4096;

export interface VectorIndexShape extends BlobShape {
  readonly metric: Metric;
  /** Without this the index is flat. */
  readonly hnsw?: GraphShape | undefined;
}

/** The nearest first, and of equals the lowest number. A document counts once, by its nearest vector. */
export interface Matches {
  readonly docs: Int32Array;
  readonly distances: Float64Array;
}

export interface QueryOptions {
  readonly ef?: number | undefined;
  /** It must not use any vector index. */
  readonly accepts?: Search['accepts'];
}

/** The vectors of numbered documents, for the query engine. Every blob that it is given must fit its shape. */
export class VectorIndex {
  readonly #shape: VectorIndexShape;
  readonly #hnsw: GraphShape | undefined;
  readonly #graph: Graph;
  readonly #documents: DocumentVectors;
  readonly #blob: Slice;
  #nodeBytes = 0;

  constructor(arena: Arena, shape: VectorIndexShape) {
    const { type, metric, dimensions, hnsw } = shape;
    this.#shape = shape;
    this.#hnsw = hnsw && { ...hnsw, m: Math.min(MAX_M, Math.max(MIN_M, hnsw.m)) };
    this.#blob = new Slice(Block.allocate(blobBytes(shape)));
    arena.demand(0);
    this.#documents = new DocumentVectors(arena);
    this.#graph = new Graph(arena, new Space(type, metric, dimensions), arena.allocateZeroed(4 * ROOT_WORDS));
  }

  /** In vectors. */
  get size(): number {
    return this.#graph.size;
  }

  get usedBytes(): number {
    return this.#nodeBytes + this.#documents.usedBytes;
  }

  /** A document may get several vectors. If memory is refused, nothing has changed. */
  add(doc: number, blob: Slice): void {
    const graph = this.#graph;
    const capacities = this.#hnsw ? capacitiesFor(this.#hnsw.m, mixed(mixed(doc) + graph.size)) : [];
    graph.reserve(capacities, this.#documents.bytesToAdd(doc));
    this.#aim(blob);
    const vector = graph.append(doc, capacities);
    this.#documents.add(doc, vector);
    this.#nodeBytes += graph.bytesOf(graph.nodeOf(vector));
    if (this.#hnsw) connect(graph, vector, this.#hnsw);
  }

  /** Removes all of a document's vectors, if it has any. This cannot fail. */
  delete(doc: number): void {
    const graph = this.#graph;
    for (const vector of this.#documents.of(doc)) {
      this.#nodeBytes -= graph.bytesOf(graph.nodeOf(vector));
      remove(graph, vector);
    }
    this.#documents.delete(doc);
  }

  /** The `k` nearest documents, or all that are accepted if there are fewer. */
  nearest(blob: Slice, k: number, { ef = DEFAULT_EF, accepts }: QueryOptions = {}): Matches {
    this.#aim(blob);
    // Several of the nearest vectors may belong to one document.
    for (let wanted = Math.max(1, k); ; wanted *= 4) {
      const search = searchFor(Math.max(wanted, ef), accepts, this.#maxSteps);
      const ranking = this.#traverse(search, wanted, wanted) ?? scan(this.#graph, searchFor(wanted, accepts), wanted);
      const matches = this.#matchesIn(ranking, k, Infinity);
      if (matches.docs.length === k || ranking.nodes.length < wanted) return matches;
    }
  }

  /** The exact answer among some documents, each of which is named once. */
  nearestAmong(blob: Slice, k: number, docs: Iterable<number>): Matches {
    const { found } = this.#graph.workspace;
    this.#aim(blob);
    found.clear();
    for (const doc of docs) {
      const distance = this.#distanceTo(doc);
      if (distance !== undefined) found.push(distance, doc);
      if (found.size > k) found.pop();
    }
    const { nodes, distances } = found.drain();
    return { docs: nodes, distances };
  }

  /** It follows links to nodes that are the fraction `epsilon` beyond the radius. */
  within(blob: Slice, radius: number, epsilon = DEFAULT_EPSILON): Matches {
    this.#aim(blob);
    const search = searchFor(DEFAULT_EF, undefined, this.#maxSteps, radius + Math.abs(radius) * epsilon);
    const ranking =
      this.#traverse(search, 0, Infinity) ?? scan(this.#graph, searchFor(1, undefined, Infinity, radius), Infinity);
    return this.#matchesIn(ranking, Infinity, radius);
  }

  /** The index may change between the steps, but must not be disposed of. */
  *compact(): Walk {
    const graph = this.#graph;
    graph.root = graph.arena.relocate(graph.root);
    graph.relocateTable();
    yield* this.#documents.compact((vector, doc) => graph.relocateNode(vector, doc));
  }

  /** Frees about `steps` vectors, and returns true once all is freed. After the first call nothing else works. */
  dispose(steps: number): boolean {
    const graph = this.#graph;
    for (let left = steps; left > 0 && graph.size > 0; left--) graph.dropLast();
    if (graph.size > 0 || !this.#documents.dispose(steps)) return false;
    graph.arena.free(graph.root);
    return true;
  }

  /** Past this a scan is cheaper, as it is under a filter that few pass. */
  get #maxSteps(): number {
    return MAX_SCANNED_SIZE + this.size / NODES_PER_STEP;
  }

  /** What the graph finds, unless a scan is needed. */
  #traverse(search: Search, minCount: number, limit: number): Ranking | undefined {
    if (!this.#hnsw || this.size <= MAX_SCANNED_SIZE || search.ef >= search.maxSteps) return undefined;
    const ranking = traverse(this.#graph, search, limit);
    return ranking.isCutShort || ranking.nodes.length < minCount ? undefined : ranking;
  }

  #matchesIn({ nodes, distances }: Ranking, limit: number, radius: number): Matches {
    const graph = this.#graph;
    const { found, seen } = graph.workspace;
    const hasRepeats = this.#documents.size < graph.size;
    seen.clear(graph.size);
    for (let i = 0; i < nodes.length && distances[i] <= radius; i++) {
      if (seen.has(nodes[i])) continue;
      const doc = graph.labelOf(nodes[i]);
      if (hasRepeats) for (const vector of this.#documents.of(doc)) seen.add(graph.nodeOf(vector));
      found.push(distances[i], doc);
    }
    const ranking = found.drain(limit);
    return { docs: ranking.nodes, distances: ranking.distances };
  }

  #distanceTo(doc: number): number | undefined {
    const graph = this.#graph;
    let nearest: number | undefined;
    for (const vector of this.#documents.of(doc))
      nearest = Math.min(nearest ?? Infinity, graph.distanceTo(graph.nodeOf(vector)));
    return nearest;
  }

  #aim(blob: Slice): void {
    const { type, metric } = this.#shape;
    const { space } = this.#graph;
    if (metric !== 'COSINE') return space.aim(blob, 1);
    const { bytes, read, write } = COMPONENTS[type];
    const { view } = blob.block;
    let squares = 0;
    for (let at = blob.start; at < blob.end; at += bytes) squares += read(view, at) ** 2;
    const scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
    // Short components would lose their few digits. Long ones are scaled now, so that no product overflows.
    if (bytes < 4) return space.aim(blob, scale);
    const unit = this.#blob;
    for (let at = 0; at < unit.end; at += bytes) write(unit.block.view, at, read(view, blob.start + at) * scale);
    space.aim(unit, 1);
  }
}
