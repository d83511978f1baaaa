import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../structures/arena/pointer.ts';
import { COMPONENTS, type ComponentType } from './components.ts';
import {
  COMPONENTS_OFFSET,
  KernelMemory,
  MAX_BATCH,
  PAGE_OFFSET,
  SCALE_OFFSET,
  TARGET_OFFSET,
} from './kernel-memory.ts';
import type { KernelPages } from './kernel-pages.ts';
import { type KernelName, STEP_BYTES } from './kernels/kernel.ts';
import { plainKernels } from './kernels/plain.ts';
import { simdKernels } from './kernels/simd.ts';

/** The slot of the vector that others are compared with. */
export const TARGET = 0;

/** They hold 15 of the longest vectors. */
const SLOTS_BYTES = 4 * 1024 * 1024;

/** L2 is the squared distance. The others are 1 less the product, which for COSINE is of unit vectors. */
export type Metric = 'L2' | 'IP' | 'COSINE';

/** A WebAssembly memory reserves gigabytes of address space, so all servers share this one. It keeps nothing of theirs. */
let slots: KernelMemory | undefined;

/** Vectors of one type and length, and the distance between them. All spaces share the same slots. */
export class Space {
  /** With BIT, each component is 1 or -1, and the metric is COSINE. */
  readonly type: ComponentType | 'BIT';
  readonly dimensions: number;
  /** The size of a vector in the arena and in a slot. */
  readonly vectorBytes: number;
  /** The slots after the target's. */
  readonly batchSize: number;
  /** What was last measured, from index 0. */
  readonly distances = new Float64Array(MAX_BATCH);
  readonly #slots: KernelMemory;
  readonly #kernel: KernelName;
  readonly #isProduct: boolean;
  /** Otherwise, the distance that 1 in the kernel's sum stands for. */
  readonly #unit: number;

  constructor(type: ComponentType | 'BIT', metric: Metric, dimensions: number) {
    const bytes = type === 'BIT' ? dimensions / 8 : dimensions * COMPONENTS[type].bytes;
    slots ??= new KernelMemory(simdKernels(SLOTS_BYTES) ?? plainKernels(SLOTS_BYTES));
    this.type = type;
    this.dimensions = dimensions;
    this.vectorBytes = COMPONENTS_OFFSET + Math.ceil(bytes / STEP_BYTES) * STEP_BYTES;
    this.batchSize = Math.min(MAX_BATCH, Math.floor((SLOTS_BYTES - TARGET_OFFSET) / this.vectorBytes) - 1);
    this.#slots = slots;
    this.#kernel = type === 'BIT' ? 'differences BIT' : `${metric === 'L2' ? 'squares' : 'products'} ${type}`;
    this.#isProduct = type !== 'BIT' && metric !== 'L2';
    this.#unit = type === 'BIT' ? 2 / dimensions : 1;
  }

  /** Makes these components the target. */
  aim(components: Slice, scale: number): void {
    const { block } = this.#slots;
    const start = TARGET_OFFSET + COMPONENTS_OFFSET;
    block.bytes.fill(0, start + components.length, TARGET_OFFSET + this.vectorBytes);
    components.copyTo(block, start);
    block.view.setFloat64(TARGET_OFFSET + SCALE_OFFSET, scale, true);
    this.#slots.targetVersion++;
  }

  /** A new allocation with the target in it. */
  storeTarget(arena: Arena): Pointer {
    const vector = arena.allocate(this.vectorBytes);
    this.#slots.block.copy(TARGET_OFFSET, TARGET_OFFSET + this.vectorBytes, arena.block(vector), byteOffset(vector));
    return vector;
  }

  load(slot: number, arena: Arena, vector: Pointer): void {
    const start = byteOffset(vector);
    arena.block(vector).copy(start, start + this.vectorBytes, this.#slots.block, this.#offsetOf(slot));
    if (slot === TARGET) this.#slots.targetVersion++;
  }

  /** Finds the distances from the vector in one slot to those in `count` slots from `first` on. */
  measureSlots(from: number, first: number, count: number): void {
    for (let i = 0; i < count; i++) this.#slots.add(this.#offsetOf(first + i), i);
    this.#finishBatch(this.#slots, this.#offsetOf(from));
  }

  /** Finds the distances from the target to vectors in an arena. It may overwrite the other slots. */
  measureStored(arena: Arena, pages: KernelPages, vectors: Int32Array, count: number): void {
    for (let i = 0; i < count; i++) {
      const vector = vectors[i] as Pointer;
      const memory = pages.memoryOf(vector);
      if (memory) {
        memory.add(PAGE_OFFSET + byteOffset(vector), i);
      } else {
        this.load(1 + i, arena, vector);
        this.#slots.add(this.#offsetOf(1 + i), i);
      }
    }
    for (let i = 0, left = count; left > 0; i++) {
      const memory = pages.memoryOf(vectors[i] as Pointer) ?? this.#slots;
      if (memory.count === 0) continue;
      left -= memory.count;
      this.#shareTarget(memory);
      this.#finishBatch(memory, TARGET_OFFSET);
    }
  }

  #shareTarget(memory: KernelMemory): void {
    const { block, targetVersion } = this.#slots;
    if (memory.targetVersion === targetVersion) return;
    block.copy(TARGET_OFFSET, TARGET_OFFSET + this.vectorBytes, memory.block, TARGET_OFFSET);
    memory.targetVersion = targetVersion;
  }

  #finishBatch(memory: KernelMemory, targetOffset: number): void {
    const { doubles, positions, count } = memory;
    const scale = doubles[(targetOffset + SCALE_OFFSET) >> 3];
    memory.run(this.#kernel, targetOffset, this.vectorBytes);
    memory.count = 0;
    for (let i = 0; i < count; i++) {
      const distance = this.#isProduct ? 1 - doubles[i] * (scale * memory.scaleInBatch(i)) : doubles[i] * this.#unit;
      // NaN has no place in an order.
      this.distances[positions[i]] = Number.isNaN(distance) ? Infinity : distance;
    }
  }

  #offsetOf(slot: number): number {
    return TARGET_OFFSET + slot * this.vectorBytes;
  }
}
