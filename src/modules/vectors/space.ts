import { bytesAt } from '#runtime/bytes';
import { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../structures/arena/pointer.ts';
import { COMPONENTS, type ComponentType } from './components.ts';
import { type Kernel, type Kernels, STEP_BYTES } from './kernels/kernel.ts';
import { plainKernels } from './kernels/plain.ts';
import { simdKernels } from './kernels/simd.ts';

// Vectors live in the arena, but the kernels can read only their own memory. So vectors are copied into its slots
// to be compared:
//
//     memory  | distances | slot 0: the target | slot 1 | slot 2 | ...
//     vector  | node number | label | scale: a double | components, padded with zeros |
//
// A product of two vectors is multiplied by both their scales.

export const SCALE_OFFSET = 8;
export const COMPONENTS_OFFSET = 16;
/** The most vectors that are compared with the target at once. */
export const MAX_BATCH = 64;
export const TARGET = 0;

/** It holds 15 of the longest vectors. It never grows, since that would detach its buffer, which slows V8 for good. */
const MEMORY_BYTES = 4 * 1024 * 1024;
const SLOTS_OFFSET = 8 * MAX_BATCH;

/** L2 is the squared distance. The others are 1 less the product, which for COSINE is of unit vectors. */
export type Metric = 'L2' | 'IP' | 'COSINE';

let shared: (Kernels & { readonly block: Block; readonly doubles: Float64Array }) | undefined;

/** A WebAssembly memory reserves gigabytes of address space, so all servers share one. It keeps nothing of theirs. */
function sharedKernels(): NonNullable<typeof shared> {
  if (shared) return shared;
  let kernels: Kernels;
  try {
    kernels = simdKernels(MEMORY_BYTES);
  } catch {
    kernels = plainKernels(MEMORY_BYTES);
  }
  shared = { ...kernels, block: new Block(bytesAt(kernels.memory, 0)), doubles: new Float64Array(kernels.memory) };
  return shared;
}

/** Vectors of one type and length, and the distance between them. All spaces share the same slots. */
export class Space {
  /** With BIT, each component is 1 or -1, and the metric is COSINE. */
  readonly type: ComponentType | 'BIT';
  readonly metric: Metric;
  readonly dimensions: number;
  /** The size of a vector in the arena and in a slot. */
  readonly vectorBytes: number;
  /** The slots after the target's. */
  readonly batchSize: number;
  /** What `measure` found, from index 0. */
  readonly distances: Float64Array;
  readonly #block: Block;
  readonly #kernel: Kernel;

  constructor(type: ComponentType | 'BIT', metric: Metric, dimensions: number) {
    const { byName, block, doubles } = sharedKernels();
    const bytes = type === 'BIT' ? dimensions / 8 : dimensions * COMPONENTS[type].bytes;
    this.type = type;
    this.metric = metric;
    this.dimensions = dimensions;
    this.vectorBytes = COMPONENTS_OFFSET + Math.ceil(bytes / STEP_BYTES) * STEP_BYTES;
    this.batchSize = Math.min(MAX_BATCH, Math.floor((MEMORY_BYTES - SLOTS_OFFSET) / this.vectorBytes) - 1);
    this.distances = doubles;
    this.#block = block;
    this.#kernel =
      type === 'BIT' ? byName['differences BIT'] : byName[`${metric === 'L2' ? 'squares' : 'products'} ${type}`];
  }

  /** Makes these components the target. */
  aim(components: Slice, scale: number): void {
    const start = SLOTS_OFFSET + COMPONENTS_OFFSET;
    this.#block.bytes.fill(0, start + components.length, SLOTS_OFFSET + this.vectorBytes);
    components.copyTo(this.#block, start);
    this.#block.view.setFloat64(SLOTS_OFFSET + SCALE_OFFSET, scale, true);
  }

  /** A new allocation with the target in it. */
  storeTarget(arena: Arena): Pointer {
    const vector = arena.allocate(this.vectorBytes);
    this.#block.copy(SLOTS_OFFSET, SLOTS_OFFSET + this.vectorBytes, arena.block(vector), byteOffset(vector));
    return vector;
  }

  load(slot: number, arena: Arena, vector: Pointer): void {
    const start = byteOffset(vector);
    arena.block(vector).copy(start, start + this.vectorBytes, this.#block, this.#offsetOf(slot));
  }

  /** Finds the distances from the vector in one slot to those in `count` slots from `first` on. */
  measure(from: number, first: number, count: number): void {
    const { distances, vectorBytes } = this;
    const [target, others] = [this.#offsetOf(from), this.#offsetOf(first)];
    this.#kernel(
      target + COMPONENTS_OFFSET,
      others + COMPONENTS_OFFSET,
      vectorBytes,
      vectorBytes - COMPONENTS_OFFSET,
      count,
    );
    const scale = distances[(target + SCALE_OFFSET) >> 3];
    for (let i = 0; i < count; i++) {
      let distance = distances[i];
      if (this.type === 'BIT') distance *= 2 / this.dimensions;
      else if (this.metric !== 'L2')
        distance = 1 - distance * (scale * distances[(others + i * vectorBytes + SCALE_OFFSET) >> 3]);
      // NaN has no place in an order.
      distances[i] = Number.isNaN(distance) ? Infinity : distance;
    }
  }

  #offsetOf(slot: number): number {
    return SLOTS_OFFSET + slot * this.vectorBytes;
  }
}
