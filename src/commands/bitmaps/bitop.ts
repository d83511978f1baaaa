import { command } from '../../engine/dispatch/command.ts';
import { keyAt, keysFrom } from '../../engine/dispatch/key-spec.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import { Combiner } from '../../values/bitmap/combine.ts';
import type { BitOperator } from '../../values/bitmap/kernels.ts';
import { hasType } from '../../values/read-only.ts';
import { StringType } from '../../values/string/string-value.ts';

const EMPTY = new Slice();

interface Operator {
  readonly keyword: string;
  /** Redis 7.0 lacks it, so its result is propagated instead. */
  readonly isRecent?: boolean;
  /** How each source after the first is taken in. */
  readonly step: BitOperator;
  /** If it sets the first source against the others: they are combined, and then the first is taken in like this. */
  readonly againstFirst?: BitOperator;
  readonly needsTwoSources?: boolean;
}

const OPERATORS: readonly Operator[] = [
  { keyword: 'and', step: 'and' },
  { keyword: 'or', step: 'or' },
  { keyword: 'xor', step: 'xor' },
  { keyword: 'not', step: 'not' },
  { keyword: 'diff', isRecent: true, needsTwoSources: true, step: 'andNot' },
  { keyword: 'diff1', isRecent: true, needsTwoSources: true, step: 'or', againstFirst: 'andNot' },
  { keyword: 'andor', isRecent: true, needsTwoSources: true, step: 'or', againstFirst: 'and' },
  { keyword: 'one', isRecent: true, step: 'one' },
];

/** Scratch space. */
let combiner: Combiner | undefined;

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
    if (operator.step === 'not' && args.count > 4)
      throw new CommandError('ERR BITOP NOT must be called with a single source key.');
    if (operator.needsTwoSources && args.count === 4)
      throw new CommandError(
        `ERR BITOP ${operator.keyword.toUpperCase()} must be called with at least two source keys.`,
      );
    const sources = args.range(3);
    let length = 0;
    for (let i = 0; i < sources.length; i++) {
      sources[i] = db.read(sources[i], StringType)?.bytes() ?? EMPTY;
      length = Math.max(length, sources[i].length);
    }
    if (length === 0) {
      if (db.delete(args.at(2)) && operator.isRecent) effects.instead('DEL', args.at(2));
      return reply.integer(0);
    }
    // A result that is worked out again and again keeps its memory, which saves about a quarter of the time.
    const old = db.peek(args.at(2));
    const isReusable = hasType(old, StringType) && old.isRaw && old.length === length;
    const reused = isReusable ? db.edit(args.at(2), StringType) : undefined;
    const result = reused ?? db.draft(StringType);
    if (operator.againstFirst) sources.push(sources.shift() as Slice);
    combiner ??= new Combiner();
    combiner.combine(result.resize(length), sources, operator.step, operator.againstFirst);
    if (reused) {
      db.clearExpiry(reused);
      db.notifyOverwritten(reused, StringType);
      db.changed(reused, 'set');
    } else {
      db.store(args.at(2), result, 'set');
    }
    if (operator.isRecent) effects.instead('SET', args.at(2), result.bytes());
    reply.integer(length);
  },
});
