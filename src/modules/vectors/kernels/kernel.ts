import type { ComponentType } from '../components.ts';

/** A kernel reads vectors in steps of this size, so they are padded with zeros to a multiple of it. */
export const STEP_BYTES = 16;

/**
 * Compares the vector at `target` with `count` others, whose addresses are the words from `list` on. All are `length`
 * bytes long. The sums go to the start of the kernels' memory, as doubles.
 */
export type Kernel = (target: number, list: number, length: number, count: number) => void;

/** What is summed over the components: their products, their squared differences, or the bits that differ. */
export type KernelName = `${'products' | 'squares'} ${ComponentType}` | 'differences BIT';

export interface Kernels {
  /** All that the kernels can read and write. It never grows: that would detach it, which slows V8 for good. */
  readonly memory: ArrayBuffer;
  readonly byName: Readonly<Record<KernelName, Kernel>>;
}
