import { bytesAt } from '#runtime/bytes';
import { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';
import {
  type BitKernels,
  type BitOperator,
  PIECE_BYTES,
  plainBitKernels,
  REPEATED,
  RESULT,
  ROUND_BYTES,
  SOURCE,
  simdBitKernels,
} from './kernels.ts';

/** Combines bitmaps a piece at a time. A source that is shorter than the result counts as padded with zeros. */
export class Combiner {
  readonly #memory: Block;
  readonly #kernels: BitKernels;

  constructor({ memory, byName } = simdBitKernels() ?? plainBitKernels()) {
    this.#memory = new Block(bytesAt(memory, 0));
    this.#kernels = byName;
  }

  /** Starts from the first source, and takes in each further one with `operator`, or the last with `lastOperator`. */
  combine(result: Slice, sources: readonly Slice[], operator: BitOperator, lastOperator = operator): void {
    const memory = this.#memory;
    for (let at = 0; at < result.length; at += PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, result.length - at);
      this.#clear(RESULT + this.#load(sources[0], at, RESULT), RESULT + length);
      if (operator === 'not') this.#kernels.not(length);
      if (operator === 'one') this.#clear(REPEATED, REPEATED + length);
      for (let i = 1; i < sources.length; i++)
        this.#takeIn(sources[i], at, length, i === sources.length - 1 ? lastOperator : operator);
      memory.copy(RESULT, RESULT + length, result.block, result.start + at);
    }
  }

  #takeIn(source: Slice, at: number, length: number, operator: BitOperator): void {
    const loaded = this.#load(source, at, SOURCE);
    this.#clear(SOURCE + loaded, SOURCE + Math.ceil(loaded / ROUND_BYTES) * ROUND_BYTES);
    this.#kernels[operator](loaded);
    // To every other operator, the zeros after a source's end make no difference.
    if (operator === 'and') this.#clear(RESULT + loaded, RESULT + length);
  }

  /** Copies what a source has of the piece that starts at `at`, and returns how much that is. */
  #load({ block, start, length }: Slice, at: number, offset: number): number {
    if (at >= length) return 0;
    const loaded = Math.min(PIECE_BYTES, length - at);
    block.copy(start + at, start + at + loaded, this.#memory, offset);
    return loaded;
  }

  #clear(start: number, end: number): void {
    if (start < end) this.#memory.bytes.fill(0, start, end);
  }
}
