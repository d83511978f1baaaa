import {
  assemble,
  i32,
  type Statement,
  type V128,
  v128,
  variable,
  whileTrue,
} from '../../structures/simd/assembler.ts';
import { type Instance, instantiate } from '../../structures/simd/instance.ts';

// The inner loops of BITOP. They work on a memory of their own, which holds one piece of each of three bitmaps:
//
//     | the result so far | the next source | the bits that more than one source has had |

/** All three stay in the processor's nearest cache. */
export const PIECE_BYTES = 8 * 1024;
export const RESULT = 0;
export const SOURCE = PIECE_BYTES;
export const REPEATED = 2 * PIECE_BYTES;
/** A kernel rounds its length up to a multiple of this. */
export const ROUND_BYTES = 64;

const MEMORY_BYTES = 3 * PIECE_BYTES;

/** How a source changes the result. `not` takes no source, and `one` keeps the bits that exactly one has had. */
export type BitOperator = 'and' | 'or' | 'xor' | 'andNot' | 'not' | 'one';
export type BitKernels = Record<BitOperator, (length: number) => void>;

function build(): Uint8Array {
  const [length, at] = [0, 1].map(variable<'i32'>);
  const [result, source, repeated] = [2, 3, 4].map(variable<'v128'>);
  const kernel = (combined: V128, prepare: (offset: number) => Statement = () => []): Statement =>
    whileTrue(
      i32.below(at.get, length.get),
      ...[0, 16, 32, 48].flatMap((offset) => [
        result.set(v128.load(at.get, RESULT + offset)),
        source.set(v128.load(at.get, SOURCE + offset)),
        prepare(offset),
        v128.store(at.get, RESULT + offset, combined),
      ]),
      at.set(i32.add(at.get, i32.const(ROUND_BYTES))),
    );
  const noteRepeats = (offset: number): Statement => {
    const bits = v128.or(v128.load(at.get, REPEATED + offset), v128.and(result.get, source.get));
    return v128.store(at.get, REPEATED + offset, repeated.tee(bits));
  };
  const functions: Record<BitOperator, Statement> = {
    and: kernel(v128.and(result.get, source.get)),
    or: kernel(v128.or(result.get, source.get)),
    xor: kernel(v128.xor(result.get, source.get)),
    andNot: kernel(v128.andNot(result.get, source.get)),
    not: kernel(v128.not(result.get)),
    one: kernel(v128.andNot(v128.or(result.get, source.get), repeated.get), noteRepeats),
  };
  return assemble(functions, { parameterCount: 1, locals: ['i32', 'v128', 'v128', 'v128'] });
}

export function simdBitKernels(): Instance<BitKernels> | undefined {
  return instantiate(build, MEMORY_BYTES);
}

/** The same kernels as loops, for where WebAssembly is forbidden. */
export function plainBitKernels(): Instance<BitKernels> {
  const memory = new ArrayBuffer(MEMORY_BYTES);
  const [result, source, repeated] = [RESULT, SOURCE, REPEATED].map((start) => new Int32Array(memory, start));
  const kernel = (combined: (index: number) => number) => (length: number) => {
    for (let i = 0; 4 * i < length; i++) result[i] = combined(i);
  };
  const byName: BitKernels = {
    and: kernel((i) => result[i] & source[i]),
    or: kernel((i) => result[i] | source[i]),
    xor: kernel((i) => result[i] ^ source[i]),
    andNot: kernel((i) => result[i] & ~source[i]),
    not: kernel((i) => ~result[i]),
    one: kernel((i) => {
      repeated[i] |= result[i] & source[i];
      return (result[i] | source[i]) & ~repeated[i];
    }),
  };
  return { memory, byName };
}
