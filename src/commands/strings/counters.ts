import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, NOT_A_FLOAT, NOT_AN_INTEGER } from '../../protocol/command-error.ts';
import { addInt64, INT64_MIN, type Int64 } from '../../protocol/integer.ts';
import { addLongDoubles, formatLongDouble, isFiniteLongDouble, parseLongDouble } from '../../protocol/long-double.ts';
import { Slice } from '../../protocol/slice.ts';
import { StringType } from '../../values/string/string-value.ts';

const OVERFLOW = new CommandError('ERR increment or decrement would overflow');
const ZERO = Slice.of('0');

const COUNTER = {
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  since: '1.0.0',
} as const;

function add({ args, db, reply }: Call, increment: Int64): void {
  const string = db.edit(args.at(1), StringType);
  const old = string ? string.toInteger() : 0;
  if (old === undefined) throw NOT_AN_INTEGER;
  const sum = addInt64(old, increment);
  if (sum === undefined) throw OVERFLOW;
  const counter = string ?? db.editOrCreate(args.at(1), StringType);
  counter.setInteger(sum);
  db.changed(counter, 'incrby');
  reply.integer(sum);
}

export const incr = command({
  ...COUNTER,
  name: 'incr',
  summary: 'Add one to an integer. A missing key counts as 0.',
  syntax: 'key',
  arity: 2,
  run: (call) => add(call, 1),
});

export const decr = command({
  ...COUNTER,
  name: 'decr',
  summary: 'Subtract one from an integer. A missing key counts as 0.',
  syntax: 'key',
  arity: 2,
  run: (call) => add(call, -1),
});

export const incrby = command({
  ...COUNTER,
  name: 'incrby',
  summary: 'Add to an integer. A missing key counts as 0.',
  syntax: 'key increment',
  arity: 3,
  run: (call) => add(call, call.args.int64(2)),
});

export const decrby = command({
  ...COUNTER,
  name: 'decrby',
  summary: 'Subtract from an integer. A missing key counts as 0.',
  syntax: 'key decrement',
  arity: 3,
  run(call) {
    const decrement = call.args.int64(2);
    if (decrement === INT64_MIN) throw new CommandError('ERR decrement would overflow');
    add(call, -decrement);
  },
});

export const incrbyfloat = command({
  ...COUNTER,
  name: 'incrbyfloat',
  summary: 'Add to a decimal number. A missing key counts as 0.',
  syntax: 'key increment',
  since: '2.6.0',
  arity: 3,
  run({ args, db, effects, reply }) {
    const old = parseLongDouble(db.edit(args.at(1), StringType)?.bytes() ?? ZERO);
    const increment = parseLongDouble(args.at(2));
    if (!old || !increment) throw NOT_A_FLOAT;
    const sum = addLongDoubles(old, increment);
    if (!isFiniteLongDouble(sum)) throw new CommandError('ERR increment would produce NaN or Infinity');
    const text = Slice.of(formatLongDouble(sum));
    db.changed(db.updateString(args.at(1), text), 'incrbyfloat');
    // Another machine's long double may round differently.
    effects.instead('SET', args.at(1), text, 'KEEPTTL');
    reply.bulk(text);
  },
});
