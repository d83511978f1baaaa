import type { Slice } from '../../protocol/slice.ts';
import { murmur64 } from '../../structures/murmur.ts';
import { Word64 } from '../../structures/word64.ts';

export const INDEX_BITS = 14;
export const REGISTER_COUNT = 1 << INDEX_BITS;
/** The bits of a hash that are left once a register is chosen. */
export const PATTERN_BITS = 64 - INDEX_BITS;

const SEED = 0xadc83b19 | 0;
const register = new Word64();

/**
 * What an element tells a HyperLogLog: a register in the low bits, and above them its rank, the place
 * of the first set bit in the rest of its hash.
 */
export function observe(element: Slice): number {
  const { high, low } = murmur64(element, register.set(0, SEED));
  const pattern = low >>> INDEX_BITS;
  const zeros = pattern !== 0 ? trailingZeros(pattern) : 32 - INDEX_BITS + trailingZeros(high);
  return ((zeros + 1) << INDEX_BITS) | (low & (REGISTER_COUNT - 1));
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}
