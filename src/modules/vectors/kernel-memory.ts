import { bytesAt } from '#runtime/bytes';
import { Block } from '../../protocol/block.ts';
import type { KernelName, Kernels } from './kernels/kernel.ts';

// Kernels can read only their own memory, of which there are two kinds. One is shared by the process, and has slots
// that vectors are copied into. The others hold a page of an arena, whose vectors are compared where they lie.
//
//     memory  | sums | the addresses of a batch | the target | more slots, or a page |
//     vector  | node number | label | scale: a double | components, padded with zeros |
//
// A product of two vectors is multiplied by both their scales.

export const SCALE_OFFSET = 8;
export const COMPONENTS_OFFSET = 16;
/** The most vectors that are compared with the target at once. */
export const MAX_BATCH = 64;

const LIST_OFFSET = 8 * MAX_BATCH;
export const TARGET_OFFSET = LIST_OFFSET + 4 * MAX_BATCH;
/** It leaves room for a target of 256 KB, which is the longest. */
export const PAGE_OFFSET = 5 * 65_536;

/** A memory with its kernels, and the batch of its vectors that are about to be compared. */
export class KernelMemory {
  readonly block: Block;
  readonly doubles: Float64Array;
  /** For each vector of the batch, where its distance is wanted. */
  readonly positions = new Int32Array(MAX_BATCH);
  count = 0;
  /** Tells which target it holds. */
  targetVersion = 0;
  readonly #list: Int32Array;
  readonly #byName: Kernels['byName'];

  constructor({ memory, byName }: Kernels) {
    this.block = new Block(bytesAt(memory, 0));
    this.doubles = new Float64Array(memory);
    this.#list = new Int32Array(memory, LIST_OFFSET, MAX_BATCH);
    this.#byName = byName;
  }

  add(vectorOffset: number, position: number): void {
    this.#list[this.count] = vectorOffset + COMPONENTS_OFFSET;
    this.positions[this.count++] = position;
  }

  /** Leaves a sum for each vector of the batch at the start of `doubles`. */
  run(kernel: KernelName, targetOffset: number, vectorBytes: number): void {
    this.#byName[kernel](targetOffset + COMPONENTS_OFFSET, LIST_OFFSET, vectorBytes - COMPONENTS_OFFSET, this.count);
  }

  scaleInBatch(index: number): number {
    return this.doubles[(this.#list[index] - COMPONENTS_OFFSET + SCALE_OFFSET) >> 3];
  }
}
