const WORD = 2 ** 32;

/** The high half of the unsigned product of two 32-bit words. A double rounds it by far less than one. */
export function productHigh(a: number, b: number): number {
  return (((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) / WORD + 0.5) | 0;
}

/** An unsigned 64-bit register in two halves, for hash functions. Unlike a bigint, it allocates nothing. */
export class Word64 {
  high: number;
  low: number;

  constructor(high = 0, low = 0) {
    this.high = high | 0;
    this.low = low | 0;
  }

  set(high: number, low: number): this {
    this.high = high | 0;
    this.low = low | 0;
    return this;
  }

  /** From eight bytes, the lowest first. */
  read(view: DataView, at: number): this {
    return this.set(view.getInt32(at + 4, true), view.getInt32(at, true));
  }

  write(view: DataView, at: number): void {
    view.setInt32(at, this.low, true);
    view.setInt32(at + 4, this.high, true);
  }

  xor(high: number, low: number): this {
    return this.set(this.high ^ high, this.low ^ low);
  }

  xorBytes(view: DataView, at: number): this {
    return this.xor(view.getInt32(at + 4, true), view.getInt32(at, true));
  }

  /** `x ^= x >> bits` */
  xorShifted(bits: number): this {
    const { high, low } = this;
    return bits < 32
      ? this.xor(high >>> bits, (low >>> bits) | (high << (32 - bits)))
      : this.xor(0, high >>> (bits - 32));
  }

  /** `low` is not negative, and may be a sum that is wider than 32 bits. */
  add(high: number, low: number): this {
    const sum = (this.low >>> 0) + low;
    return this.set(this.high + high + ((sum / WORD) | 0), sum);
  }

  multiply({ high, low }: Word64): this {
    const cross = Math.imul(this.low, high) + Math.imul(this.high, low);
    return this.set(productHigh(this.low, low) + cross, Math.imul(this.low, low));
  }

  /** Adds the exclusive or of the two halves of a 128-bit product. */
  addFoldedProduct(a: Word64, b: Word64): this {
    const second =
      (productHigh(a.low, b.low) >>> 0) + (Math.imul(a.low, b.high) >>> 0) + (Math.imul(a.high, b.low) >>> 0);
    const crossed = (productHigh(a.low, b.high) >>> 0) + (productHigh(a.high, b.low) >>> 0);
    const third = ((second / WORD) | 0) + crossed + (Math.imul(a.high, b.high) >>> 0);
    const fourth = ((third / WORD) | 0) + productHigh(a.high, b.high);
    return this.add(second ^ fourth, (Math.imul(a.low, b.low) ^ third) >>> 0);
  }
}
