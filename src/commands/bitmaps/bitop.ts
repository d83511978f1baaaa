import { command } from '../../engine/dispatch/command.ts';
import { keyAt, keysFrom } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import { type BitOperator, combineInto, tallyInto } from '../../values/bitmap/combine.ts';
import { StringType } from '../../values/string/string-value.ts';

const EMPTY = new Slice();

interface Operator {
  readonly keyword: string;
  /** Redis 7.0 lacks it, so its result is propagated instead. */
  readonly isRecent?: boolean;
  /** It sets the first source against the others. */
  readonly needsTwoSources?: boolean;
  /** Fills a result that is all zeros, and as long as the longest source. */
  compute(result: Slice, sources: Slice[], db: Database): void;
}

function combineAll(result: Slice, sources: Slice[], operator: BitOperator): void {
  sources[0].copyTo(result.block, result.start);
  for (let i = 1; i < sources.length; i++) combineInto(result, sources[i], operator);
}

function invert(result: Slice, [source]: Slice[]): void {
  result.toBuffer().fill(0xff);
  combineInto(result, source, 'xor');
}

/** Takes the union of all sources but the first, and then combines the first into it in each of these ways. */
function againstOthers(keyword: string, ...steps: BitOperator[]): Operator {
  const compute = (result: Slice, [first, ...others]: Slice[]): void => {
    combineAll(result, others, 'or');
    for (const step of steps) combineInto(result, first, step);
  };
  return { keyword, isRecent: true, needsTwoSources: true, compute };
}

/** The bits that any source has, less those that a second one has too. */
function inExactlyOne(seen: Slice, [first, ...others]: Slice[], db: Database): void {
  const repeated = db.draft(StringType).resize(seen.length);
  first.copyTo(seen.block, seen.start);
  for (const source of others) tallyInto(seen, repeated, source);
  combineInto(seen, repeated, 'xor');
}

const OPERATORS: readonly Operator[] = [
  { keyword: 'and', compute: (result, sources) => combineAll(result, sources, 'and') },
  { keyword: 'or', compute: (result, sources) => combineAll(result, sources, 'or') },
  { keyword: 'xor', compute: (result, sources) => combineAll(result, sources, 'xor') },
  { keyword: 'not', compute: invert },
  againstOthers('diff', 'and', 'xor'),
  againstOthers('diff1', 'or', 'xor'),
  againstOthers('andor', 'and'),
  { keyword: 'one', isRecent: true, compute: inExactlyOne },
];

export const bitop = command({
  name: 'bitop',
  summary: 'Combine strings bit by bit, and store the result.',
  syntax: '<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]',
  since: '2.6.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'OW', 'update'), keysFrom(3, 'RO', 'access')],
  run({ args, db, effects, reply }) {
    const operator = OPERATORS.find(({ keyword }) => args.is(1, keyword));
    if (!operator) throw SYNTAX_ERROR;
    if (operator.compute === invert && args.count > 4)
      throw new CommandError('ERR BITOP NOT must be called with a single source key.');
    if (operator.needsTwoSources && args.count === 4)
      throw new CommandError(
        `ERR BITOP ${operator.keyword.toUpperCase()} must be called with at least two source keys.`,
      );
    const sources = args.range(3).map((key) => db.read(key, StringType)?.bytes() ?? EMPTY);
    const length = sources.reduce((longest, source) => Math.max(longest, source.length), 0);
    if (length === 0) {
      if (db.delete(args.at(2)) && operator.isRecent) effects.instead('DEL', args.at(2));
      return reply.integer(0);
    }
    const result = db.draft(StringType);
    const bytes = result.resize(length);
    operator.compute(bytes, sources, db);
    db.store(args.at(2), result, 'set');
    if (operator.isRecent) effects.instead('SET', args.at(2), result.bytes());
    reply.integer(length);
  },
});
