import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { INT64_MAX, MAX_INTEGER_CHARS } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';
import { toUint64, type Uint64 } from '../../protocol/uint64.ts';
import { IndexRange, MAX_INDEX } from '../../structures/sparse-array/index-range.ts';

// How indexes are written in commands and replies.

const ZERO = 0x30;
const INVALID_INDEX = new CommandError('ERR invalid array index');
const BAD_LIMIT = new CommandError('ERR LIMIT must be positive');

export function indexAt(args: Args, place: number, max: Uint64 = MAX_INDEX): Uint64 {
  const text = args.at(place);
  if (text.length === 0 || text.length > MAX_INTEGER_CHARS) throw INVALID_INDEX;
  let index = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.byteAt(i) - ZERO;
    if (digit < 0 || digit > 9) throw INVALID_INDEX;
    index = index * 10 + digit;
  }
  if (index <= Number.MAX_SAFE_INTEGER) return index;
  const exact = BigInt(text.toString());
  if (exact > max) throw INVALID_INDEX;
  return exact;
}

export function rangeAt(args: Args, place: number): IndexRange {
  return new IndexRange(indexAt(args, place), indexAt(args, place + 1));
}

/** Checks every `step`th argument after the key, for a command that must fail before it has done anything. */
export function checkIndexes(args: Args, step = 1): void {
  for (let i = 2; i < args.count; i += step) indexAt(args, i);
}

export function limitAt(args: Args, place: number): number {
  const limit = args.integer(place);
  if (limit <= 0) throw BAD_LIMIT;
  return limit;
}

/** RESP's integers are signed, so the upper half of the indexes are big numbers. */
export function replyIndex(reply: Reply, index: Uint64): void {
  if (typeof index === 'bigint' && index > INT64_MAX) reply.bigNumber(String(index));
  else reply.integer(index);
}

/** How many steps lead from one index to another. It is exact up to 2^53. */
export function distance(from: Uint64, to: Uint64): number {
  return Math.abs(typeof from === 'number' && typeof to === 'number' ? to - from : Number(BigInt(to) - BigInt(from)));
}

export function remainder(index: Uint64, size: Uint64): Uint64 {
  return typeof index === 'number' && typeof size === 'number' ? index % size : toUint64(BigInt(index) % BigInt(size));
}
