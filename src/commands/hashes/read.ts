import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { HashType } from '../../values/hash/hash.ts';
import { liveValue, readField } from './open-hash.ts';

export const hget = command({
  name: 'hget',
  summary: "Get a field's value.",
  syntax: 'key field',
  since: '2.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  memberIndex: 2,
  run: (call) => call.reply.bulkOrNull(readField(call)),
});

export const hmget = command({
  ...hget,
  name: 'hmget',
  summary: 'Get the values of several fields.',
  syntax: 'key field [field ...]',
  arity: -3,
  run({ args, db, reply }) {
    const hash = db.read(args.at(1), HashType);
    if (hash && db.fieldExpiry.affects(hash))
      db.fieldExpiry.beforeRead(hash, args, { first: 2, end: args.count, step: 1 });
    reply.array(args.count - 2);
    for (let i = 2; i < args.count && !reply.overflowed; i++) reply.bulkOrNull(liveValue(db, hash, args.at(i)));
  },
});

export const hexists = command({
  ...hget,
  name: 'hexists',
  summary: 'Tell whether a hash has a field.',
  keys: firstKey('RO'),
  run: (call) => call.reply.integer(readField(call) ? 1 : 0),
});

export const hstrlen = command({
  ...hexists,
  name: 'hstrlen',
  summary: "Get the length of a field's value.",
  since: '3.2.0',
  run: (call) => call.reply.integer(readField(call)?.length ?? 0),
});

export const hlen = command({
  ...hexists,
  name: 'hlen',
  summary: 'Count the fields of a hash, with any that have expired but are not deleted yet.',
  syntax: 'key',
  arity: 2,
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), HashType)?.length ?? 0),
});
