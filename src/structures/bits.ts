// Each of these takes a word of 32 bits.

export function countOnes(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The place of the highest bit that is set, from 0. */
export function highestBit(word: number): number {
  return 31 - Math.clz32(word);
}

export function lowestBit(word: number): number {
  return highestBit(word & -word);
}

/** Spreads the bits, as the last step of MurmurHash3 does. */
export function mixed(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
