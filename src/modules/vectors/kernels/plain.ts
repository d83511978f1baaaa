import { countOnes } from '../../../structures/bits.ts';
import { COMPONENTS, type Component } from '../components.ts';
import type { Kernel, KernelName, Kernels } from './kernel.ts';

/** The same kernels as loops, for where WebAssembly is forbidden. */
export function plainKernels(memoryBytes: number): Kernels {
  const memory = new ArrayBuffer(memoryBytes);
  const view = new DataView(memory);
  const kernel =
    ({ bytes, read }: Component, term: (x: number, y: number) => number): Kernel =>
    (target, list, length, count) => {
      for (let i = 0; i < count; i++) {
        const other = view.getInt32(list + 4 * i, true);
        let sum = 0;
        for (let at = 0; at < length; at += bytes) sum += term(read(view, target + at), read(view, other + at));
        view.setFloat64(8 * i, sum, true);
      }
    };
  const byName: Record<string, Kernel> = { 'differences BIT': kernel(COMPONENTS.UINT8, (x, y) => countOnes(x ^ y)) };
  for (const [type, component] of Object.entries(COMPONENTS)) {
    byName[`products ${type}`] = kernel(component, (x, y) => x * y);
    byName[`squares ${type}`] = kernel(component, (x, y) => (x - y) ** 2);
  }
  return { memory, byName: byName as Record<KernelName, Kernel> };
}
