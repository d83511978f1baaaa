import type { ByteBuffer } from '../../../protocol/byte-buffer.ts';

export const ORDERED_BYTES = 8;

/** Empties a buffer, and writes a number to it as bytes that sort as the numbers do. */
export function writeOrdered(buffer: ByteBuffer, value: number): void {
  buffer.length = 0;
  buffer.reserve(ORDERED_BYTES);
  const { view } = buffer.block;
  // Adding zero turns -0 into 0.
  view.setFloat64(0, value + 0);
  const flips = view.getInt32(0) >> 31;
  view.setInt32(0, view.getInt32(0) ^ (flips | (1 << 31)));
  view.setInt32(4, view.getInt32(4) ^ flips);
  buffer.length = ORDERED_BYTES;
}

/** The next double above a value. Infinity has none, and gives NaN. */
export function nextUp(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  const double = Float64Array.of(value);
  new BigInt64Array(double.buffer)[0] += value > 0 ? 1n : -1n;
  return double[0];
}
