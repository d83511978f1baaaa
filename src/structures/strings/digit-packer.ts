import { Block } from '../../protocol/block.ts';
import { pooledBytes } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';

// A string of digits is stored in half its bytes:
//
//     | 0xf | a nibble for each digit | 0xf if that leaves half a byte |
//
// Bytes that happen to look like this are stored as the digits in turn. So each string has one stored
// form and no two share it, without a flag or an escape.

/** Fewer digits take the smallest allocation as they are. */
const MIN_DIGITS = 8;
const MAX_DIGITS = 29;
const MIN_PACKED_BYTES = (MIN_DIGITS >> 1) + 1;
const MAX_PACKED_BYTES = (MAX_DIGITS >> 1) + 1;
const MARK = 0xf;
const ZERO = 0x30;

export class DigitPacker {
  readonly #swapped = new Slice(new Block(pooledBytes(MAX_DIGITS)));

  /** The stored form of a string, or the string of a stored form. It is valid until the next call. */
  swap(bytes: Slice): Slice {
    const { length } = bytes;
    if (length < MIN_PACKED_BYTES || length > MAX_DIGITS) return bytes;
    const firstNibble = bytes.byteAt(0) >> 4;
    if (firstNibble === ZERO >> 4) return length >= MIN_DIGITS ? this.#pack(bytes) : bytes;
    return firstNibble === MARK && length <= MAX_PACKED_BYTES ? this.#unpack(bytes) : bytes;
  }

  #pack(digits: Slice): Slice {
    const { block } = this.#swapped;
    const { length } = digits;
    let high = MARK;
    for (let i = 0; i < length; i++) {
      const digit = digits.byteAt(i) - ZERO;
      if (digit < 0 || digit > 9) return digits;
      if (i & 1) high = digit;
      else block.bytes[i >> 1] = (high << 4) | digit;
    }
    if ((length & 1) === 0) block.bytes[length >> 1] = (high << 4) | MARK;
    return this.#swapped.point(block, 0, (length >> 1) + 1);
  }

  #unpack(packed: Slice): Slice {
    const { block } = this.#swapped;
    const isPadded = (packed.byteAt(packed.length - 1) & MARK) === MARK;
    const length = packed.length * 2 - (isPadded ? 2 : 1);
    for (let i = 0; i < length; i++) {
      const digit = i & 1 ? packed.byteAt((i + 1) >> 1) >> 4 : packed.byteAt(i >> 1) & MARK;
      if (digit > 9) return packed;
      block.bytes[i] = ZERO + digit;
    }
    return this.#swapped.point(block, 0, length);
  }
}
