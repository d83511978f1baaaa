import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, NOT_A_FLOAT } from '../../protocol/command-error.ts';
import { addInt64, parseInt64 } from '../../protocol/integer.ts';
import { addLongDoubles, formatLongDouble, isFiniteLongDouble, parseLongDouble } from '../../protocol/long-double.ts';
import { Slice } from '../../protocol/slice.ts';
import { propagateKeptTtl } from './field-effects.ts';
import { editField } from './open-hash.ts';

const ZERO = Slice.of('0');

export const hincrby = command({
  name: 'hincrby',
  summary: "Add an integer to a field's value.",
  syntax: 'key field increment',
  since: '2.0.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  memberIndex: 2,
  run(call) {
    const { args, db, reply } = call;
    const increment = args.int64(3);
    const hash = editField(call);
    const old = parseInt64(hash.get(args.at(2)) ?? ZERO);
    if (old === undefined) throw new CommandError('ERR hash value is not an integer');
    const sum = addInt64(old, increment);
    if (sum === undefined) throw new CommandError('ERR increment or decrement would overflow');
    hash.setInteger(args.at(2), sum);
    db.subkeys.add(args.at(2));
    db.changed(hash, 'hincrby');
    reply.integer(sum);
  },
});

export const hincrbyfloat = command({
  ...hincrby,
  name: 'hincrbyfloat',
  summary: "Add a decimal number to a field's value.",
  since: '2.6.0',
  run(call) {
    const { args, db, effects, reply } = call;
    const increment = parseLongDouble(args.at(3));
    if (!increment) throw NOT_A_FLOAT;
    if (!isFiniteLongDouble(increment)) throw new CommandError('ERR value is NaN or Infinity');
    const hash = editField(call);
    const old = parseLongDouble(hash.get(args.at(2)) ?? ZERO);
    if (!old) throw new CommandError('ERR hash value is not a float');
    const sum = addLongDoubles(old, increment);
    if (!isFiniteLongDouble(sum)) throw new CommandError('ERR increment would produce NaN or Infinity');
    const text = Slice.of(formatLongDouble(sum));
    hash.set(args.at(2), text, true);
    db.subkeys.add(args.at(2));
    db.changed(hash, 'hincrbyfloat');
    // Another machine might round the sum differently.
    effects.instead('HSET', args.at(1), args.at(2), text);
    propagateKeptTtl(call, hash, 2);
    reply.bulk(text);
  },
});
