import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { countBits, findBit } from '../../values/bitmap/bits.ts';
import { StringType } from '../../values/string/string-value.ts';

/** The bits in a range's unit: BYTE unless the argument says BIT. */
function unitBitsAt(args: Args, index: number): number {
  if (index >= args.count || args.is(index, 'byte')) return 8;
  if (args.is(index, 'bit')) return 1;
  throw SYNTAX_ERROR;
}

/** The first bit of a unit, which counts from the end if negative. */
function firstBitOf(index: number, unitBits: number, totalBits: number): number {
  return index < 0 ? Math.max(0, totalBits + index * unitBits) : index * unitBits;
}

function lastBitOf(index: number, unitBits: number, totalBits: number): number {
  return Math.min(firstBitOf(index, unitBits, totalBits) + unitBits, totalBits) - 1;
}

export const bitcount = command({
  name: 'bitcount',
  summary: 'Count the bits that are set in a string, or in a range of it.',
  syntax: 'key [start [end [BYTE | BIT]]]',
  since: '2.6.0',
  arity: -2,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    if (args.count > 5) throw SYNTAX_ERROR;
    const start = args.count > 2 ? args.int64(2) : 0;
    const end = args.count > 3 ? args.int64(3) : -1;
    const unitBits = unitBitsAt(args, 4);
    const bytes = db.read(args.at(1), StringType)?.bytes();
    if (!bytes || (start < 0 && start > end)) return reply.integer(0);
    const first = firstBitOf(Number(start), unitBits, bytes.length * 8);
    const last = lastBitOf(Number(end), unitBits, bytes.length * 8);
    reply.integer(first > last ? 0 : countBits(bytes, first, last));
  },
});

export const bitpos = command({
  ...bitcount,
  name: 'bitpos',
  summary: 'Find the first bit that is set, or the first that is clear.',
  syntax: 'key bit [start [end [BYTE | BIT]]]',
  since: '2.8.7',
  arity: -3,
  run({ args, db, reply }) {
    const bit = args.integer(2);
    if (bit !== 0 && bit !== 1) throw new CommandError('ERR The bit argument must be 1 or 0.');
    if (args.count > 6) throw SYNTAX_ERROR;
    const start = args.count > 3 ? args.integer(3) : 0;
    const unitBits = unitBitsAt(args, 5);
    const end = args.count > 4 ? args.integer(4) : undefined;
    const bytes = db.read(args.at(1), StringType)?.bytes();
    if (!bytes) return reply.integer(bit === 1 ? -1 : 0);
    const first = firstBitOf(start, unitBits, bytes.length * 8);
    const last = lastBitOf(end ?? -1, unitBits, bytes.length * 8);
    if (first > last) return reply.integer(-1);
    const found = findBit(bytes, bit, first, last);
    // A range without an end runs on into the zeros that follow every string.
    reply.integer(found === -1 && bit === 0 && end === undefined ? last + 1 : found);
  },
});
