import { BFLOAT16, FLOAT16 } from '../../../protocol/short-float.ts';

/** The formats that JSON.SET's FPHA option names. */
export interface FloatPrecision {
  readonly name: string;
  /** The nearest number that it has, with ties to even. Out of its range that is an infinity. */
  round(value: number): number;
}

export const PRECISIONS: Readonly<Record<string, FloatPrecision>> = {
  fp16: { name: 'F16', round: (value) => FLOAT16.round(value) },
  bf16: { name: 'BF16', round: (value) => BFLOAT16.round(value) },
  fp32: { name: 'F32', round: Math.fround },
  fp64: { name: 'F64', round: (value) => value },
};

/** The shortest text that reads back the same, which always has a point or an exponent, as Redis prints it. */
export function floatText(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (size < 1e-5 || size >= 1e16) return value.toExponential().replace('+', '');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}
