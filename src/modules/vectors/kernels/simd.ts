import type { Binary, F64, Load, Statement, V128 } from '../../../structures/simd/assembler.ts';
import {
  assemble,
  f32x4,
  f64,
  f64x2,
  i8x16,
  i16x8,
  i32,
  i32x4,
  v128,
  variable,
  whileTrue,
} from '../../../structures/simd/assembler.ts';
import { instantiate } from '../../../structures/simd/instance.ts';
import { type KernelName, type Kernels, STEP_BYTES } from './kernel.ts';

/** Additions within one round do not wait for each other. */
const STEPS_PER_ROUND = 4;
/** The float 2^112, which makes up for the difference between the exponent biases of 16 and 32 bits. */
const HALF_TO_FLOAT = 0x7780_0000;
const HALF_SIGN_AND_DIGITS = 0x8fff_e000 | 0;

const [target, list, length, count, a, b, end, result] = [0, 1, 2, 3, 4, 5, 6, 7].map(variable<'i32'>);
const [sum, difference] = [8, 9].map(variable<'v128'>);

/** The lanes in which a kernel keeps its sum. */
interface Lanes {
  readonly add: Binary;
  laneAsF64(lanes: V128, lane: number): F64;
}

/** What the 16 bytes at an offset from `a` and `b` add to the sum. */
type Term = (offset: number) => V128;

function kernel(lanes: Lanes, term: Term): Statement {
  const inRoundsOf = (bytes: number, terms: V128): Statement =>
    whileTrue(
      i32.atMost(i32.add(a.get, i32.const(bytes)), end.get),
      sum.set(lanes.add(sum.get, terms)),
      a.set(i32.add(a.get, i32.const(bytes))),
      b.set(i32.add(b.get, i32.const(bytes))),
    );
  const round = Array.from({ length: STEPS_PER_ROUND }, (_, step) => term(step * STEP_BYTES)).reduce(lanes.add);
  const total = Array.from({ length: lanes === f64x2 ? 2 : 4 }, (_, i) => lanes.laneAsF64(sum.get, i)).reduce(f64.add);
  return whileTrue(
    count.get,
    a.set(target.get),
    b.set(i32.load(list.get)),
    end.set(i32.add(target.get, length.get)),
    sum.set(i32x4.splat(0)),
    inRoundsOf(STEPS_PER_ROUND * STEP_BYTES, round),
    inRoundsOf(STEP_BYTES, term(0)),
    f64.store(result.get, total),
    result.set(i32.add(result.get, i32.const(8))),
    list.set(i32.add(list.get, i32.const(4))),
    count.set(i32.sub(count.get, i32.const(1))),
  );
}

/** For components that fill the lanes as they are stored. */
function whole(lanes: Lanes, combine: Binary): Statement {
  return kernel(lanes, (offset) => combine(v128.load(a.get, offset), v128.load(b.get, offset)));
}

/** For components that `load` widens to twice their size, eight bytes at a time. */
function widened(lanes: Lanes, load: Load, combine: Binary): Statement {
  const half: Term = (offset) => combine(load(a.get, offset), load(b.get, offset));
  return kernel(lanes, (offset) => lanes.add(half(offset), half(offset + 8)));
}

function squared(subtract: Binary, multiply: Binary): Binary {
  return (x, y) => multiply(difference.tee(subtract(x, y)), difference.get);
}

const loadBfloat16: Load = (address, offset) => i32x4.shl(v128.load16x4Unsigned(address, offset), 16);

const loadFloat16: Load = (address, offset) => {
  const bits = v128.and(i32x4.shl(v128.load16x4Signed(address, offset), 13), i32x4.splat(HALF_SIGN_AND_DIGITS));
  return f32x4.mul(bits, i32x4.splat(HALF_TO_FLOAT));
};

const signedByteProducts: Binary = (x, y) =>
  i32x4.add(i32x4.addPairsSigned(i16x8.mulLowSigned(x, y)), i32x4.addPairsSigned(i16x8.mulHighSigned(x, y)));

const differingBits: Binary = (x, y) => i32x4.addPairsSigned(i16x8.addPairsUnsigned(i8x16.popcnt(v128.xor(x, y))));

function build(): Uint8Array {
  const floatSquares = squared(f32x4.sub, f32x4.mul);
  const integerSquares = squared(i16x8.sub, i32x4.dot);
  const functions: Record<KernelName, Statement> = {
    'products FLOAT32': whole(f32x4, f32x4.mul),
    'squares FLOAT32': whole(f32x4, floatSquares),
    'products FLOAT64': whole(f64x2, f64x2.mul),
    'squares FLOAT64': whole(f64x2, squared(f64x2.sub, f64x2.mul)),
    'products FLOAT16': widened(f32x4, loadFloat16, f32x4.mul),
    'squares FLOAT16': widened(f32x4, loadFloat16, floatSquares),
    'products BFLOAT16': widened(f32x4, loadBfloat16, f32x4.mul),
    'squares BFLOAT16': widened(f32x4, loadBfloat16, floatSquares),
    'products INT8': whole(i32x4, signedByteProducts),
    'squares INT8': widened(i32x4, v128.load8x8Signed, integerSquares),
    'products UINT8': widened(i32x4, v128.load8x8Unsigned, i32x4.dot),
    'squares UINT8': widened(i32x4, v128.load8x8Unsigned, integerSquares),
    'differences BIT': whole(i32x4, differingBits),
  };
  const signature = { parameterCount: 4, locals: ['i32', 'i32', 'i32', 'i32', 'v128', 'v128'] } as const;
  return assemble(functions, signature);
}

export function simdKernels(memoryBytes: number): Kernels | undefined {
  return instantiate(build, memoryBytes);
}
