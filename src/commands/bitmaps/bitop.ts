import { command } from '../../engine/dispatch/command.ts';
import { keyAt, keysFrom } from '../../engine/dispatch/key-spec.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import { combineInto } from '../../values/bitmap/combine.ts';
import { StringType } from '../../values/string/string-value.ts';

const OPERATORS = ['and', 'or', 'xor', 'not'] as const;
const EMPTY = new Slice();

export const bitop = command({
  name: 'bitop',
  summary: 'Combine strings bit by bit, and store the result.',
  syntax: '<AND | OR | XOR | NOT> destkey key [key ...]',
  since: '2.6.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'OW', 'update'), keysFrom(3, 'RO', 'access')],
  run({ args, db, reply }) {
    const operator = OPERATORS.find((keyword) => args.is(1, keyword));
    if (!operator) throw SYNTAX_ERROR;
    if (operator === 'not' && args.count > 4)
      throw new CommandError('ERR BITOP NOT must be called with a single source key.');
    const sources = args.range(3).map((key) => db.read(key, StringType)?.bytes() ?? EMPTY);
    const length = sources.reduce((longest, source) => Math.max(longest, source.length), 0);
    if (length === 0) {
      db.delete(args.at(2));
      return reply.integer(0);
    }
    const result = db.draft(StringType);
    const bytes = result.resize(length);
    if (operator === 'not') {
      bytes.toBuffer().fill(0xff);
      combineInto(bytes, sources[0], 'xor');
    } else {
      sources[0].copyTo(bytes.block, bytes.start);
      for (let i = 1; i < sources.length; i++) combineInto(bytes, sources[i], operator);
    }
    db.store(args.at(2), result, 'set');
    reply.integer(length);
  },
});
