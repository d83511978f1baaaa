import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { Slice, toLowerCase } from '../../protocol/slice.ts';
import { Xxh3 } from '../../structures/xxh3/xxh3.ts';
import { StringType } from '../../values/string/string-value.ts';

// What SET and DELEX can ask of a string before they act: its bytes, or its digest.

const DIGEST_CHARS = 16;
const HEX_DIGITS = '0123456789abcdef';
const BAD_DIGEST = new CommandError(`ERR must be exactly ${DIGEST_CHARS} hexadecimal characters`);

export const COMPARISON_SYNTAX = 'IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest';

export interface Comparison {
  readonly keyword: string;
  readonly wantsEqual: boolean;
  readonly isByDigest: boolean;
}

const COMPARISONS: readonly Comparison[] = [
  { keyword: 'ifeq', wantsEqual: true, isByDigest: false },
  { keyword: 'ifne', wantsEqual: false, isByDigest: false },
  { keyword: 'ifdeq', wantsEqual: true, isByDigest: true },
  { keyword: 'ifdne', wantsEqual: false, isByDigest: true },
];

/** Scratch space. */
let hasher: Xxh3 | undefined;
const digestText = Slice.of(' '.repeat(DIGEST_CHARS));

export function comparisonAt(args: Args, index: number): Comparison | undefined {
  for (const comparison of COMPARISONS) if (args.is(index, comparison.keyword)) return comparison;
  return undefined;
}

/** Whether any argument from `start` on could be taken for one. */
export function hasComparison(args: Args, start: number): boolean {
  for (let i = start; i < args.count; i++) if (comparisonAt(args, i)) return true;
  return false;
}

export function satisfies(bytes: Slice, { wantsEqual, isByDigest }: Comparison, operand: Slice): boolean {
  return (isByDigest ? hasDigest(bytes, operand) : bytes.equals(operand)) === wantsEqual;
}

function hasDigest(bytes: Slice, expected: Slice): boolean {
  if (expected.length !== DIGEST_CHARS) throw BAD_DIGEST;
  const actual = digestOf(bytes);
  for (let i = 0; i < DIGEST_CHARS; i++) if (toLowerCase(expected.byteAt(i)) !== actual.byteAt(i)) return false;
  return true;
}

function digestOf(bytes: Slice): Slice {
  hasher ??= new Xxh3();
  const { high, low } = hasher.hash(bytes);
  const text = digestText.block.bytes;
  for (let i = 0; i < 8; i++) {
    text[i] = HEX_DIGITS.charCodeAt((high >>> (28 - 4 * i)) & 0xf);
    text[i + 8] = HEX_DIGITS.charCodeAt((low >>> (28 - 4 * i)) & 0xf);
  }
  return digestText;
}

export const digest = command({
  name: 'digest',
  summary: "Get a string's XXH3 hash, for the IFDEQ and IFDNE of SET and DELEX.",
  syntax: 'key',
  since: '8.4.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const bytes = db.read(args.at(1), StringType)?.bytes();
    reply.bulkOrNull(bytes && digestOf(bytes));
  },
});
