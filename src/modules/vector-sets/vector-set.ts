import { Slice } from '../../protocol/slice.ts';
import { finishWalk, type Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { Hasher } from '../../structures/hash-table/hasher.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import { Digest } from '../../values/digest.ts';
import { Value } from '../../values/value.ts';
import type { ValueStore } from '../../values/value-store.ts';
import { remove } from '../vectors/deletion.ts';
import { Graph, NODE_COUNT } from '../vectors/graph.ts';
import { capacitiesFor, connect } from '../vectors/insertion.ts';
import { Space } from '../vectors/space.ts';
import { type Element, Elements } from './elements.ts';
import { matrixBytes, ROOT, type Shape } from './layout.ts';
import { QUANTIZATIONS, type Quantized } from './quantization.ts';

const ELEMENTS_PER_STEP = 16;
/** An element's level follows from its name alone, so a replica builds the same graph as its master. */
const LEVEL_HASHER = new Hasher(0, 0);

/** How many sets each server has made. */
const setCounts = new WeakMap<ValueStore, number>();

export class VectorSet extends Value {
  declare readonly reads:
    | ('elements' | 'graph' | 'shape' | 'matrix' | 'uid' | 'lastNodeUid')
    | ('elementAt' | 'nodeOf' | 'quantizedOf' | 'aim');
  readonly encoding = 'raw';
  readonly elements = new Elements(this.cell);
  #graph: Graph | undefined;

  get length(): number {
    return this.#field(NODE_COUNT);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  get shape(): Shape {
    return {
      quantization: QUANTIZATIONS[this.#field(ROOT.quantization)],
      m: this.#field(ROOT.m),
      dimensions: this.#field(ROOT.dimensions),
      inputDimensions: this.#field(ROOT.inputDimensions),
    };
  }

  get graph(): Graph {
    const { arena, pointer } = this.cell;
    const { quantization, dimensions } = this.shape;
    if (this.#graph?.space.type !== quantization.componentType || this.#graph.space.dimensions !== dimensions)
      this.#graph = new Graph(arena, new Space(quantization.componentType, 'COSINE', dimensions), pointer);
    this.#graph.root = pointer;
    return this.#graph;
  }

  /** The projection, if the set has one. */
  get matrix(): Slice | undefined {
    const matrix = this.#field(ROOT.matrix) as Pointer;
    return matrix === NULL
      ? undefined
      : allocationBytes.read(this.cell.arena, matrix, matrixBytes(this.shape), new Slice());
  }

  get uid(): number {
    return this.#field(ROOT.uid) >>> 0;
  }

  get lastNodeUid(): number {
    return this.#field(ROOT.lastNodeUid) >>> 0;
  }

  elementAt(node: number): Element {
    return this.graph.labelOf(node) as Element;
  }

  nodeOf(element: Element): number {
    return this.graph.nodeOf(this.elements.vectorOf(element));
  }

  quantizedOf(element: Element): Quantized {
    return this.elements.quantizedOf(element, this.shape);
  }

  /** Makes a vector the target of the graph's searches. */
  aim({ components, range }: Quantized): void {
    this.graph.space.aim(components, this.shape.quantization.scale(range));
  }

  /** For an empty set. Its matrix, if it has one, is the caller's to fill. */
  setShape(shape: Shape): void {
    const { arena, store } = this.cell;
    const uid = setCounts.get(store) ?? 0;
    if (shape.inputDimensions > 0) this.#setField(ROOT.matrix, arena.allocate(matrixBytes(shape)));
    this.#setField(ROOT.quantization, QUANTIZATIONS.indexOf(shape.quantization));
    this.#setField(ROOT.m, shape.m);
    this.#setField(ROOT.dimensions, shape.dimensions);
    this.#setField(ROOT.inputDimensions, shape.inputDimensions);
    this.#setField(ROOT.uid, uid);
    setCounts.set(store, uid + 1);
  }

  /** Adds an element, or gives one another vector, and returns whether it is new. Memory is refused before any change. */
  add(name: Slice, quantized: Quantized, efConstruction: number, attributes: Slice | undefined): boolean {
    const { graph, elements } = this;
    const { m } = this.shape;
    // The slice may carry its hash under the server's own key.
    const capacities = capacitiesFor(m, LEVEL_HASHER.hash(new Slice(name.block, name.start, name.end)));
    graph.reserve(capacities, name.length + (attributes?.length ?? 0));
    const old = elements.find(name);
    const element = old ?? (elements.create(name) as Element);
    const oldVector = elements.vectorOf(element);
    if (attributes) elements.setAttributes(element, attributes);
    const vector = this.attach(element, quantized, capacities);
    if (old) remove(graph, oldVector);
    connect(graph, vector, { m, efConstruction });
    return !old;
  }

  /** Gives an element a new node, which has no links yet, and returns its vector. */
  attach(element: Element, quantized: Quantized, capacities: readonly number[]): Pointer {
    this.aim(quantized);
    const vector = this.graph.append(element, capacities);
    this.elements.setVector(element, vector, quantized);
    this.#setField(ROOT.lastNodeUid, this.lastNodeUid + 1);
    return vector;
  }

  delete(element: Element): void {
    remove(this.graph, this.elements.vectorOf(element));
    this.elements.delete(element);
  }

  initialize(): void {
    this.cell.pointer = this.cell.arena.allocateZeroed(ROOT.bytes);
  }

  copyTo(): never {
    throw new Error('COPY refuses a vector set, as in Redis');
  }

  addTo(digest: Digest): void {
    const { elements, shape } = this;
    digest.mix(`${shape.quantization.name} ${shape.m} ${shape.dimensions}`).mix(this.matrix ?? '');
    for (let node = 0; node < this.length; node++) {
      const element = this.elementAt(node);
      const { components, norm, range } = this.quantizedOf(element);
      const own = new Digest().mix(elements.nameOf(element)).mix(components).mix(`${norm} ${range}`);
      digest.xor(own.mix(elements.attributesOf(element) ?? ''));
    }
  }

  memoryBytes(samples: number): number {
    const { graph, elements, length } = this;
    const count = Math.min(samples || length, length);
    let sampled = 0;
    // The first node is the tallest, so the last ones are the better sample.
    for (let node = length - count; node < length; node++)
      sampled += graph.bytesOf(node) + elements.bytesOf(this.elementAt(node));
    return (
      ROOT.bytes + matrixBytes(this.shape) + elements.overheadBytes + Math.round((sampled * length) / (count || 1))
    );
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    if (this.matrix) this.cell.arena.relocateAt(this.cell.pointer, ROOT.matrix);
    this.graph.relocateTable();
    const walk = this.#compactElements();
    return this.length > ELEMENTS_PER_STEP ? walk : void finishWalk(walk);
  }

  dispose(steps: number): boolean {
    const { graph, elements } = this;
    for (let left = steps; left > 0; left--) {
      if (graph.size > 0) {
        graph.dropLast();
        continue;
      }
      const element = elements.seek();
      if (!element) return this.#freeRoot();
      elements.delete(element);
    }
    return false;
  }

  *#compactElements(): Walk {
    const { elements } = this;
    const relocateNode = (vector: Pointer, label: Element): Pointer => this.graph.relocateNode(vector, label);
    for (let from: Slice | undefined; ; yield) {
      let element = elements.seek(from);
      for (let i = 0; element && i < ELEMENTS_PER_STEP; i++)
        element = elements.next(elements.relocate(element, relocateNode));
      if (!element) return;
      from = elements.nameOf(element).copy();
    }
  }

  #freeRoot(): true {
    const { arena, pointer } = this.cell;
    if (this.matrix) arena.free(arena.getPointer(pointer, ROOT.matrix));
    arena.free(pointer);
    return true;
  }

  #field(word: number): number {
    return this.cell.arena.getInt(this.cell.pointer, word);
  }

  /** A snapshot reads the root at once, so it need not hear of changes to it. */
  #setField(word: number, value: number): void {
    this.cell.arena.setInt(this.cell.pointer, word, value);
  }
}
