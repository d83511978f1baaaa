import type { Slice } from '../../protocol/slice.ts';
import { getBits, setBits } from './bits.ts';

/** An integer of 1 to 64 bits, anywhere in a string, with its highest bit first. */
export interface BitField {
  readonly offset: number;
  readonly width: number;
  readonly isSigned: boolean;
}

export type Overflow = 'wrap' | 'sat' | 'fail';

const WORD_BITS = 32;

export function readField(bytes: Slice, field: BitField): bigint {
  const { offset, width } = field;
  if (width <= WORD_BITS) return wrapped(field, BigInt(getBits(bytes, offset, width)));
  const highBits = width - WORD_BITS;
  const high = BigInt(getBits(bytes, offset, highBits));
  return wrapped(field, (high << 32n) | BigInt(getBits(bytes, offset + highBits, WORD_BITS)));
}

export function writeField(bytes: Slice, { offset, width }: BitField, value: bigint): void {
  const highBits = Math.max(0, width - WORD_BITS);
  if (highBits > 0) setBits(bytes, offset, highBits, Number(value >> 32n));
  setBits(bytes, offset + highBits, width - highBits, Number(BigInt.asIntN(WORD_BITS, value)));
}

/** What a field stores for a value that may be out of its range. Undefined if it must be refused. */
export function fitted(field: BitField, value: bigint, overflow: Overflow): bigint | undefined {
  const kept = wrapped(field, value);
  if (kept === value || overflow === 'wrap') return kept;
  if (overflow === 'fail') return undefined;
  const bound = 1n << BigInt(field.isSigned ? field.width - 1 : field.width);
  if (value > 0n) return bound - 1n;
  return field.isSigned ? -bound : 0n;
}

function wrapped({ width, isSigned }: BitField, value: bigint): bigint {
  return isSigned ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);
}
