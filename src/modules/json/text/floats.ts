/** The formats that JSON.SET's FPHA option names. */
export interface FloatPrecision {
  readonly name: string;
  readonly significantBits: number;
  /** Of the smallest number above zero. */
  readonly minExponent: number;
  /** The first power of two that is too large. */
  readonly limit: number;
}

export const PRECISIONS: Readonly<Record<string, FloatPrecision>> = {
  fp16: { name: 'F16', significantBits: 11, minExponent: -24, limit: 2 ** 16 },
  bf16: { name: 'BF16', significantBits: 8, minExponent: -133, limit: 2 ** 128 },
  fp32: { name: 'F32', significantBits: 24, minExponent: -149, limit: 2 ** 128 },
  fp64: { name: 'F64', significantBits: 53, minExponent: -1074, limit: Infinity },
};

/** The nearest number that a format has, with ties to even. Undefined if it is out of the format's range. */
export function roundTo({ significantBits, minExponent, limit }: FloatPrecision, value: number): number | undefined {
  const size = Math.abs(value);
  if (size === 0 || limit === Infinity) return value;
  // A logarithm that rounds across a power of two is harmless, since the value then rounds to that power.
  const unit = 2 ** Math.max(minExponent, Math.floor(Math.log2(size)) + 1 - significantBits);
  const nearest = Math.round(size / unit);
  const rounded = (nearest - size / unit === 0.5 ? nearest - (nearest % 2) : nearest) * unit;
  return rounded < limit ? Math.sign(value) * rounded : undefined;
}

/** The shortest text that reads back the same, which always has a point or an exponent, as Redis prints it. */
export function floatText(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (size < 1e-5 || size >= 1e16) return value.toExponential().replace('+', '');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}
