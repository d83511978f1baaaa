import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { parseDouble } from '../../protocol/double.ts';
import { highWord, type Int64, joinWords, lowWord, parseInt64, toInt64 } from '../../protocol/integer.ts';
import {
  addLongDoubles,
  compareLongDoubles,
  formatSignificant,
  type LongDouble,
  parseLongDouble,
} from '../../protocol/long-double.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { IndexRange } from '../../structures/sparse-array/index-range.ts';
import { ArrayType, type ArrayValue } from '../../values/array/array-value.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { rangeAt } from './indexes.ts';
import { READS } from './read.ts';

const UNKNOWN_OPERATION = new CommandError('ERR unknown operation');
const MATCH_WITHOUT_VALUE = new CommandError('ERR MATCH requires a value argument');

type Elements = ReadOnly<ArrayValue> | undefined;
type Operation = (call: Call, array: Elements, range: IndexRange) => void;

/** Combines the elements that `parse` can read. Undefined if there are none. */
function fold<T>(
  array: Elements,
  range: IndexRange,
  parse: (element: Slice) => T | undefined,
  combine: (total: T, next: T) => T,
): T | undefined {
  let total: T | undefined;
  array?.visit(range, (element) => {
    const next = parse(element);
    if (next !== undefined) total = total === undefined ? next : combine(total, next);
    return true;
  });
  return total;
}

function arithmetic(combine: (total: LongDouble, next: LongDouble) => LongDouble): Operation {
  return ({ reply }, array, range) => {
    const total = fold(array, range, parseLongDouble, combine);
    if (total) reply.text(formatSignificant(total));
    else reply.null();
  };
}

/** A number without its fraction, if that fits 64 bits. */
function parseTruncated(element: Slice): Int64 | undefined {
  const integer = parseInt64(element);
  if (integer !== undefined) return integer;
  const double = parseDouble(element);
  return double !== undefined && Number.isFinite(double) ? toInt64(BigInt(Math.trunc(double))) : undefined;
}

function bitwise(combine: (a: number, b: number) => number): Operation {
  const combineWords = (a: Int64, b: Int64): Int64 =>
    joinWords(combine(highWord(a), highWord(b)), combine(lowWord(a), lowWord(b)));
  return ({ reply }, array, range) => {
    const total = fold(array, range, parseTruncated, combineWords);
    if (total === undefined) reply.null();
    else reply.integer(total);
  };
}

const countMatches: Operation = ({ args, reply }, array, range) => {
  const wanted = args.at(5);
  const isMatch = (element: Slice): number => Number(element.equals(wanted));
  reply.integer(fold(array, range, isMatch, (total, next) => total + next) ?? 0);
};

const OPERATIONS = new Map<string, Operation>([
  ['sum', arithmetic(addLongDoubles)],
  ['min', arithmetic((least, next) => (compareLongDoubles(next, least) < 0 ? next : least))],
  ['max', arithmetic((most, next) => (compareLongDoubles(next, most) > 0 ? next : most))],
  ['and', bitwise((a, b) => a & b)],
  ['or', bitwise((a, b) => a | b)],
  ['xor', bitwise((a, b) => a ^ b)],
  ['match', countMatches],
  ['used', ({ reply }, array, range) => reply.integer(array?.countIn(range) ?? 0)],
]);

export const arop = command({
  ...READS,
  name: 'arop',
  summary: 'Sum, compare, combine or count the elements of an array in a range.',
  syntax: 'key start end <SUM | MIN | MAX | AND | OR | XOR | MATCH value | USED>',
  arity: -5,
  run(call) {
    const { args, db } = call;
    const range = rangeAt(args, 2);
    const operation = OPERATIONS.get(args.keyword(4));
    if (!operation) throw UNKNOWN_OPERATION;
    if (operation === countMatches && args.count !== 6) throw MATCH_WITHOUT_VALUE;
    if (operation !== countMatches && args.count !== 5) throw wrongArity('arop');
    operation(call, db.read(args.at(1), ArrayType), range);
  },
});
