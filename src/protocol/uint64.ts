import { type Int64, toInt64 } from './integer.ts';

/** An unsigned 64-bit integer on the terms of Int64: a number while that is exact, a bigint only beyond. */
export type Uint64 = number | bigint;

export const UINT64_MAX = 2n ** 64n - 1n;

/** Wraps around at 64 bits. */
export function toUint64(value: bigint): Uint64 {
  const wrapped = BigInt.asUintN(64, value);
  return wrapped <= Number.MAX_SAFE_INTEGER ? Number(wrapped) : wrapped;
}

export function addDelta(base: Uint64, delta: Int64): Uint64 {
  if (typeof base === 'number' && typeof delta === 'number') {
    const sum = base + delta;
    if (sum >= 0 && sum <= Number.MAX_SAFE_INTEGER) return sum;
  }
  return toUint64(BigInt(base) + BigInt(delta));
}

/** The inverse of `addDelta`. */
export function deltaFrom(base: Uint64, value: Uint64): Int64 {
  if (typeof base === 'number' && typeof value === 'number') return value - base;
  return toInt64(BigInt.asIntN(64, BigInt(value) - BigInt(base))) as Int64;
}
