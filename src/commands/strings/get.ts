import { command } from '../../engine/dispatch/command.ts';
import { firstKey, keysFrom } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { hasType } from '../../values/read-only.ts';
import { StringType, type StringValue } from '../../values/string/string-value.ts';
import { EXPIRY_SYNTAX, type ExpiryUnit, expireKey, expiryUnitAt, positiveExpiryAt } from '../expiry-time.ts';

export const get = command({
  name: 'get',
  summary: 'Read a string.',
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    reply.bulkOrNull(db.read(args.at(1), StringType)?.bytes());
  },
});

export const mget = command({
  name: 'mget',
  summary: 'Read several strings. A key of another type reads as missing.',
  syntax: 'key [key ...]',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  tips: ['request_policy:multi_shard'],
  keys: keysFrom(1, 'RO', 'access'),
  run({ args, db, reply }) {
    reply.array(args.count - 1);
    for (let i = 1; i < args.count && !reply.overflowed; i++) {
      const value = db.read(args.at(i));
      reply.bulkOrNull(hasType(value, StringType) ? value.bytes() : undefined);
    }
  },
});

export const getdel = command({
  name: 'getdel',
  summary: 'Read a string and delete its key.',
  syntax: 'key',
  since: '6.2.0',
  arity: 2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'access', 'delete'),
  run({ args, db, effects, reply }) {
    const string = db.read(args.at(1), StringType);
    reply.bulkOrNull(string?.bytes());
    if (string && db.delete(args.at(1))) effects.instead('DEL', args.at(1));
  },
});

export const getex = command({
  name: 'getex',
  summary: 'Read a string and set or remove its TTL.',
  syntax: `key [${EXPIRY_SYNTAX} | PERSIST]`,
  since: '6.2.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { args, db, effects, reply } = call;
    let unit: ExpiryUnit | undefined;
    let amountIndex = 0;
    let persists = false;
    for (let i = 2; i < args.count; i++) {
      const named = i + 1 < args.count ? expiryUnitAt(call, i) : undefined;
      if (named && !persists && named === (unit ?? named)) [unit, amountIndex] = [named, ++i];
      else if (args.is(i, 'persist') && !unit) persists = true;
      else throw SYNTAX_ERROR;
    }

    const key = args.at(1);
    if (!db.read(key, StringType)) return reply.null();
    const expiresAtMs = unit && positiveExpiryAt(call, amountIndex, unit);
    const string = db.edit(key, StringType) as StringValue;
    reply.bulk(string.bytes());
    if (expiresAtMs !== undefined) {
      expireKey(call, string, expiresAtMs);
    } else if (persists && db.clearExpiry(string)) {
      db.changed(string, 'persist', 1, 'g');
      effects.instead('PERSIST', key);
    }
  },
});
