import {
  assemble,
  i32,
  i32x4,
  i64x2,
  type Statement,
  type V128,
  v128,
  variable,
  whileTrue,
} from '../simd/assembler.ts';
import { type Instance, instantiate } from '../simd/instance.ts';
import { productHigh, Word64 } from '../word64.ts';

// The inner loops of XXH3 for long inputs. They work on a memory of their own, into which the input is copied:
//
//     | eight lanes of 8 bytes | secret: 192 | a piece of the input |

export const STRIPE_BYTES = 64;
export const SECRET_OFFSET = STRIPE_BYTES;
export const INPUT_OFFSET = SECRET_OFFSET + 192;
/** It stays in the processor's nearest cache between being copied and being read. */
export const PIECE_BYTES = 16 * 1024;
export const PRIME32_1 = 0x9e3779b1 | 0;

const MEMORY_BYTES = INPUT_OFFSET + PIECE_BYTES;
const SCRAMBLING_SECRET = INPUT_OFFSET - STRIPE_BYTES;
const SCRAMBLING_SHIFT = 47;

export interface StripeKernels {
  /** Each lane gets a product from its own eight bytes of a stripe, and its neighbour gets those bytes. */
  addStripes(start: number, secretStart: number, count: number): void;
  scramble(): void;
}

function build(): Uint8Array {
  const [at, secretAt, count] = [0, 1, 2].map(variable<'i32'>);
  const locals = Array.from({ length: 10 }, (_, index) => variable<'v128'>(3 + index));
  // Each of the four sums is two lanes.
  const [first, second, firstKeyed, secondKeyed, lows, highs, ...sums] = locals;
  const origin = i32.const(0);
  const addTo = (index: number, bytes: V128, products: V128): Statement =>
    sums[index].set(i64x2.add(sums[index].get, i64x2.add(i32x4.shuffle(bytes, bytes, [2, 3, 0, 1]), products)));
  const addHalfStripe = (index: number): Statement[] => [
    first.set(v128.load(at.get, 16 * index)),
    second.set(v128.load(at.get, 16 * (index + 1))),
    firstKeyed.set(v128.xor(first.get, v128.load(secretAt.get, 16 * index))),
    secondKeyed.set(v128.xor(second.get, v128.load(secretAt.get, 16 * (index + 1)))),
    lows.set(i32x4.shuffle(firstKeyed.get, secondKeyed.get, [0, 2, 4, 6])),
    highs.set(i32x4.shuffle(firstKeyed.get, secondKeyed.get, [1, 3, 5, 7])),
    addTo(index, first.get, i64x2.mulLowUnsigned(lows.get, highs.get)),
    addTo(index + 1, second.get, i64x2.mulHighUnsigned(lows.get, highs.get)),
  ];
  const addStripes = [
    ...sums.map((sum, index) => sum.set(v128.load(origin, 16 * index))),
    whileTrue(
      count.get,
      ...addHalfStripe(0),
      ...addHalfStripe(2),
      at.set(i32.add(at.get, i32.const(STRIPE_BYTES))),
      secretAt.set(i32.add(secretAt.get, i32.const(8))),
      count.set(i32.sub(count.get, i32.const(1))),
    ),
    ...sums.map((sum, index) => v128.store(origin, 16 * index, sum.get)),
  ].flat();
  const scramble = sums.flatMap((sum, index) => {
    const shifted = v128.xor(sum.tee(v128.load(origin, 16 * index)), i64x2.shrUnsigned(sum.get, SCRAMBLING_SHIFT));
    const keyed = v128.xor(shifted, v128.load(origin, SCRAMBLING_SECRET + 16 * index));
    return v128.store(origin, 16 * index, i64x2.mul(keyed, i64x2.shrUnsigned(i32x4.splat(PRIME32_1), 32)));
  });
  return assemble({ addStripes, scramble }, { parameterCount: 3, locals: locals.map(() => 'v128') });
}

export function simdStripes(): Instance<StripeKernels> | undefined {
  return instantiate(build, MEMORY_BYTES);
}

/** The same kernels as loops, for where WebAssembly is forbidden. */
export function plainStripes(): Instance<StripeKernels> {
  const memory = new ArrayBuffer(MEMORY_BYTES);
  const view = new DataView(memory);
  const word = new Word64();
  const prime = new Word64(0, PRIME32_1);
  const addStripes = (start: number, secretStart: number, count: number): void => {
    for (let lane = 0; lane < STRIPE_BYTES; lane += 8) {
      let [plainHigh, plainLow, keyedHigh, keyedLow] = [0, 0, 0, 0];
      for (let stripe = 0; stripe < count; stripe++) {
        const { high, low } = word.read(view, start + stripe * STRIPE_BYTES + lane);
        word.xorBytes(view, secretStart + 8 * stripe + lane);
        plainLow += low >>> 0;
        plainHigh = (plainHigh + high) | 0;
        keyedLow += Math.imul(word.low, word.high) >>> 0;
        keyedHigh = (keyedHigh + productHigh(word.low, word.high)) | 0;
      }
      const neighbour = lane ^ 8;
      word.read(view, lane).add(keyedHigh, keyedLow).write(view, lane);
      word.read(view, neighbour).add(plainHigh, plainLow).write(view, neighbour);
    }
  };
  const scramble = (): void => {
    for (let lane = 0; lane < STRIPE_BYTES; lane += 8) {
      word.read(view, lane).xorShifted(SCRAMBLING_SHIFT);
      word.xorBytes(view, SCRAMBLING_SECRET + lane);
      word.multiply(prime).write(view, lane);
    }
  };
  return { memory, byName: { addStripes, scramble } };
}
