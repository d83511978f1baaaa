const SIGN_BIT = 0x8000;

/** A float of 16 bits: | sign | exponent | fraction |. */
export class ShortFloat {
  readonly #fractionBits: number;
  readonly #bias: number;
  /** The bits of infinity. Greater ones are NaN. */
  readonly #infinity: number;

  constructor(fractionBits: number) {
    this.#fractionBits = fractionBits;
    this.#bias = (1 << (14 - fractionBits)) - 1;
    this.#infinity = SIGN_BIT - (1 << fractionBits);
  }

  fromBits(bits: number): number {
    const unsigned = bits & ~SIGN_BIT;
    if (unsigned > this.#infinity) return Number.NaN;
    const exponent = Math.max(1, unsigned >> this.#fractionBits);
    const units = unsigned - ((exponent - 1) << this.#fractionBits);
    const size = unsigned === this.#infinity ? Infinity : units * this.#unitAt(exponent);
    return bits & SIGN_BIT ? -size : size;
  }

  /** Of the nearest float, with ties to even. What is too large, or no number, becomes an infinity. */
  toBits(value: number): number {
    const size = Math.abs(value);
    // A logarithm that rounds across a power of two is harmless, since the value then rounds to that power.
    const exponent = Math.max(1, Math.floor(Math.log2(size)) + this.#bias);
    const unsigned = ((exponent - 1) << this.#fractionBits) + roundToEven(size / this.#unitAt(exponent));
    const sign = value < 0 || Object.is(value, -0) ? SIGN_BIT : 0;
    return sign | (Number.isFinite(size) ? Math.min(unsigned, this.#infinity) : this.#infinity);
  }

  round(value: number): number {
    return this.fromBits(this.toBits(value));
  }

  /** What the last bit is worth. */
  #unitAt(exponent: number): number {
    return 2 ** (exponent - this.#bias - this.#fractionBits);
  }
}

/** IEEE 754's half precision. */
export const FLOAT16 = new ShortFloat(10);
/** The upper half of a single. */
export const BFLOAT16 = new ShortFloat(7);

function roundToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
