import type { Slice } from '../../protocol/slice.ts';
import { countOnes } from '../../structures/bits.ts';

// REDUCE multiplies each vector by a matrix of floats, which has a row for each dimension that is kept. A set stores
// its matrix, since one from an early Redis 8 is random.

/** 64 MB of floats. It also bounds the work of one projection. */
export const MAX_MATRIX_ENTRIES = 2 ** 24;

/** Writes the corner of a Hadamard matrix, as Redis does, so that a master and its replicas project alike. */
export function fillMatrix({ block: { view }, start, end }: Slice, columnCount: number): void {
  const size = 1 / Math.fround(Math.sqrt(columnCount));
  for (let row = 0, at = start; at < end; row++)
    for (let column = 0; column < columnCount; column++, at += 4)
      view.setFloat32(at, countOnes(row & column) & 1 ? -size : size, true);
}

export function project({ block: { view }, start, length }: Slice, vector: Float32Array): Float32Array {
  const projected = new Float32Array(length / 4 / vector.length);
  for (let row = 0, at = start; row < projected.length; row++) {
    let sum = 0;
    for (let column = 0; column < vector.length; column++, at += 4) sum += view.getFloat32(at, true) * vector[column];
    projected[row] = sum;
  }
  return projected;
}
