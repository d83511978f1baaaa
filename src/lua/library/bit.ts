import type { Table } from '../table.ts';
import { type Args, library, numberArg } from './arguments.ts';

/** Adding this leaves a number's nearest integer in the low bits of the double. */
const ROUNDING_BIAS = 2 ** 52 + 2 ** 51;
const doubleBits = new DataView(new ArrayBuffer(8));

function bitsArg(args: Args, index: number): number {
  const number = numberArg(args, index);
  if ((number | 0) === number || number >>> 0 === number) return number | 0;
  doubleBits.setFloat64(0, number + ROUNDING_BIAS);
  return doubleBits.getInt32(4);
}

function fold(args: Args, combine: (a: number, b: number) => number): number {
  let bits = bitsArg(args, 0);
  for (let i = args.length - 1; i > 0; i--) bits = combine(bits, bitsArg(args, i));
  return bits;
}

function rotateLeft(bits: number, count: number): number {
  return (bits << count) | (bits >>> -count);
}

const and = (a: number, b: number): number => a & b;
const or = (a: number, b: number): number => a | b;
const xor = (a: number, b: number): number => a ^ b;

/** LuaBitOp: operations on signed 32-bit integers. */
export function openBit(): Table {
  return library({
    tobit: (...args) => bitsArg(args, 0),
    bnot: (...args) => ~bitsArg(args, 0),
    band: (...args) => fold(args, and),
    bor: (...args) => fold(args, or),
    bxor: (...args) => fold(args, xor),
    lshift: (...args) => bitsArg(args, 0) << bitsArg(args, 1),
    rshift: (...args) => (bitsArg(args, 0) >>> bitsArg(args, 1)) | 0,
    arshift: (...args) => bitsArg(args, 0) >> bitsArg(args, 1),
    rol: (...args) => rotateLeft(bitsArg(args, 0), bitsArg(args, 1)),
    ror: (...args) => rotateLeft(bitsArg(args, 0), -bitsArg(args, 1)),
    bswap(...args) {
      const bits = bitsArg(args, 0);
      return (rotateLeft(bits, 8) & 0x00ff00ff) | (rotateLeft(bits, 24) & 0xff00ff00);
    },
    tohex(...args) {
      const digits = (bitsArg(args, 0) >>> 0).toString(16).padStart(8, '0');
      const width = args.length > 1 ? bitsArg(args, 1) : 8;
      return (width < 0 ? digits.toUpperCase() : digits).slice(Math.max(8 - Math.abs(width), 0));
    },
  });
}
