import type { Arena } from '../../structures/arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../../structures/arena/pointer.ts';
import { KernelPages } from './kernel-pages.ts';
import { type Space, TARGET } from './space.ts';
import { sharedWorkspace } from './workspace.ts';

// The nodes of an HNSW graph, or of a flat index, which is a graph without links:
//
//     root   | node count | table | the owner's own words ... |
//     table  | vector, links | vector, links | ...                  by node number
//     links  | level | layer 0 | layer 1 | ...
//     layer  | capacity | count | node numbers ... | their distances, as floats ... |
//
// Nodes are numbered from 0 without gaps, and node 0 is on the top layer, where searches start. Every link goes both
// ways, so a node can be deleted or renumbered by visiting its neighbours. Numbers change, so an owner refers to a
// node by its vector (kernel-memory.ts draws one), in which it may keep a label.

export const NODE_COUNT = 0;
const TABLE = 1;
export const ROOT_WORDS = 2;
export const ROW_WORDS = 2;
export const VECTOR = 0;
export const LINKS = 1;
export const LABEL = 1;
export const LEVEL = 0;
export const CAPACITY = 0;
export const COUNT = 1;
export const NEIGHBOURS = 2;
const NUMBER = 0;
const ROW_BYTES = 4 * ROW_WORDS;

export const CACHE_LINE_WORDS = 16;
/** The processor fetches the rest of a longer vector by itself. */
const MAX_PREFETCHED_WORDS = 8 * CACHE_LINE_WORDS;

/** The word at which a layer starts, in the links that start at the word `start`. */
export function layerIn(words: Int32Array, start: number, layer: number): number {
  let at = start + LEVEL + 1;
  for (let i = 0; i < layer; i++) at += NEIGHBOURS + 2 * words[at + CAPACITY];
  return at;
}

/** Reads from each cache line at the start of some allocations, in a loop so short that the misses overlap. */
function prefetch(arena: Arena, allocations: Int32Array, count: number, wordCount: number): void {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const words = arena.words(allocations[i] as Pointer);
    const start = wordOffset(allocations[i] as Pointer);
    for (let at = start + wordCount - 1; at > start; at = (at - CACHE_LINE_WORDS) | 0) sum ^= words[at];
    sum ^= words[start];
  }
  arena.touched = sum;
}

function linkBytesFor(capacities: readonly number[]): number {
  return 4 * capacities.reduce((words, capacity) => words + NEIGHBOURS + 2 * capacity, LEVEL + 1);
}

/** A view of the graph at `root`. It tells a snapshot of each change, as one structure under that root. */
export class Graph {
  readonly arena: Arena;
  readonly space: Space;
  readonly workspace = sharedWorkspace();
  /** At least ROOT_WORDS long, and zeroed at first. Its owner allocates, moves and frees it. */
  root: Pointer;
  readonly #pages: KernelPages;

  constructor(arena: Arena, space: Space, root: Pointer) {
    this.arena = arena;
    this.space = space;
    this.root = root;
    this.#pages = KernelPages.of(arena);
  }

  get size(): number {
    return this.arena.getInt(this.root, NODE_COUNT);
  }

  get table(): Pointer {
    return this.arena.getPointer(this.root, TABLE);
  }

  vectorOf(node: number): Pointer {
    return this.arena.getPointer(this.table, node * ROW_WORDS + VECTOR);
  }

  nodeOf(vector: Pointer): number {
    return this.arena.getInt(vector, NUMBER);
  }

  labelOf(node: number): number {
    return this.arena.getInt(this.vectorOf(node), LABEL);
  }

  linksOf(node: number): Pointer {
    return this.arena.getPointer(this.table, node * ROW_WORDS + LINKS);
  }

  /** The highest layer that a node is on. In a flat index it is -1. */
  levelOf(node: number): number {
    const links = this.linksOf(node);
    return links === NULL ? -1 : this.arena.getInt(links, LEVEL);
  }

  /** What a node takes in the arena. */
  bytesOf(node: number): number {
    const links = this.linksOf(node);
    return ROW_BYTES + this.arena.sizeOf(this.vectorOf(node)) + (links === NULL ? 0 : this.arena.sizeOf(links));
  }

  /** Makes a node the space's target. */
  aimAt(node: number): void {
    this.space.load(TARGET, this.arena, this.vectorOf(node));
  }

  /** Fills the space's `distances` with those from the target to the first nodes of the workspace's batch. */
  measureBatch(count: number): void {
    const { arena, space, table } = this;
    const { batch, vectors } = this.workspace;
    const rows = arena.words(table);
    const start = wordOffset(table);
    for (let i = 0; i < count; i++) vectors[i] = rows[start + batch[i] * ROW_WORDS + VECTOR];
    prefetch(arena, vectors, count, Math.min(space.vectorBytes >> 2, MAX_PREFETCHED_WORDS));
    space.measureStored(arena, this.#pages, vectors, count);
  }

  /** From the target. */
  distanceTo(node: number): number {
    this.workspace.batch[0] = node;
    this.measureBatch(1);
    return this.space.distances[0];
  }

  /** Takes the memory for a node and for the owner's `extraBytes`, or throws before anything has changed. */
  reserve(capacities: readonly number[], extraBytes: number): void {
    this.#pages.turnOn();
    this.arena.demand(ROW_BYTES * this.#rowsToGrowTo + linkBytesFor(capacities) + this.space.vectorBytes + extraBytes);
  }

  /** Adds the target as the last node, without links but with room for so many on each layer. Returns its vector. */
  append(label: number, capacities: readonly number[]): Pointer {
    const { arena, size: node } = this;
    this.reserve(capacities, 0);
    if (this.#rowsToGrowTo > 0) this.#fitTable(this.#rowsToGrowTo);
    const vector = this.space.storeTarget(arena);
    arena.setInt(vector, LABEL, label);
    const links = capacities.length === 0 ? NULL : arena.allocateZeroed(linkBytesFor(capacities));
    for (let layer = 0; layer < capacities.length; layer++) {
      const words = arena.words(links);
      words[wordOffset(links) + LEVEL] = layer;
      words[layerIn(words, wordOffset(links), layer) + CAPACITY] = capacities[layer];
    }
    this.#setRow(node, vector, links);
    this.#setRoot(NODE_COUNT, node + 1);
    return vector;
  }

  /** Frees the last node, to which no other may link unless the whole graph is being freed. */
  dropLast(): void {
    const node = this.size - 1;
    this.#free(this.vectorOf(node));
    if (this.linksOf(node) !== NULL) this.#free(this.linksOf(node));
    this.#setRoot(NODE_COUNT, node);
    if (node === 0) this.#free(this.table);
    else if (this.arena.sizeOf(this.table) > 3 * ROW_BYTES * node) this.#fitTable(Math.ceil(1.5 * node));
  }

  /** Exchanges the rows of two nodes. The links to them are the caller's to change. */
  swapRows(a: number, b: number): void {
    const [vector, links] = [this.vectorOf(a), this.linksOf(a)];
    this.#setRow(a, this.vectorOf(b), this.linksOf(b));
    this.#setRow(b, vector, links);
  }

  /** For compaction, as is `relocateNode`. */
  relocateTable(): void {
    if (this.size > 0) this.arena.relocateAt(this.root, TABLE);
  }

  /** Gives a node the label that it has now, and returns where its vector is. */
  relocateNode(vector: Pointer, label: number): Pointer {
    const row = this.nodeOf(vector) * ROW_WORDS;
    const { arena, table } = this;
    if (arena.getPointer(table, row + LINKS) !== NULL) arena.relocateAt(table, row + LINKS);
    arena.setInt(vector, LABEL, label);
    return arena.relocateAt(table, row + VECTOR);
  }

  beforeChange(allocation: Pointer): void {
    this.arena.watcher?.beforeChangeIn(this.root, allocation);
  }

  /** 0 while the table has room for another node. */
  get #rowsToGrowTo(): number {
    const { size } = this;
    return size === 0 || this.arena.sizeOf(this.table) < ROW_BYTES * (size + 1) ? Math.ceil(1.5 * size) + 1 : 0;
  }

  #fitTable(rowCount: number): void {
    const { arena, size, table } = this;
    const bytes = ROW_BYTES * rowCount;
    if (size > 0) this.beforeChange(table);
    this.#setRoot(TABLE, size === 0 ? arena.allocate(bytes) : arena.resize(table, bytes, ROW_BYTES * size));
  }

  #setRow(node: number, vector: Pointer, links: Pointer): void {
    const { arena, table } = this;
    this.beforeChange(table);
    arena.setPointer(table, node * ROW_WORDS + VECTOR, vector);
    arena.setPointer(table, node * ROW_WORDS + LINKS, links);
    arena.setInt(vector, NUMBER, node);
  }

  #setRoot(word: number, value: number): void {
    this.beforeChange(this.root);
    this.arena.setInt(this.root, word, value);
  }

  #free(allocation: Pointer): void {
    this.beforeChange(allocation);
    this.arena.free(allocation);
  }
}
