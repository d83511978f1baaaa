import { INT32_MAX } from '../../engine/config/core-settings.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey, type KeyReference, keyRange } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { StringType } from '../../values/string/string-value.ts';
import { EX, EXPIRY_SYNTAX, type ExpiryUnit, PX, positiveExpiryAt } from '../expiry-time.ts';
import { COMPARISON_SYNTAX, hasComparison, satisfies } from './comparison.ts';
import { type SetOptions, setOptionsAt } from './set-options.ts';

const BAD_KEY_COUNT = new CommandError('ERR invalid numkeys value');
const TOO_FEW_PAIRS = new CommandError('ERR wrong number of key-value pairs');

function holds({ args, db }: Call, key: Slice, { condition, comparedIndex }: SetOptions): boolean {
  if (condition === undefined) return true;
  if (typeof condition === 'string') return (db.edit(key) === undefined) === (condition === 'nx');
  const old = db.edit(key, StringType);
  return old ? satisfies(old.bytes(), condition, args.at(comparedIndex)) : !condition.wantsEqual;
}

function setExpiring({ args, db, effects }: Call, bytes: Slice, expiresAtMs: Int64): void {
  const string = db.setString(args.at(1), bytes, true);
  db.setExpiry(string, expiresAtMs);
  db.changed(string, 'set');
  db.notify(string, 'expire', 'g');
  const isAsPropagated = args.count === 5 && args.is(3, 'pxat');
  if (effects.isHeard && !isAsPropagated) effects.instead('SET', args.at(1), bytes, 'PXAT', expiresAtMs);
}

/** As a SET without conditions. */
function propagateSet({ effects }: Call, key: Slice, bytes: Slice, { keepsTtl, expiresAtMs }: SetOptions): void {
  if (!effects.isHeard) return;
  if (expiresAtMs === undefined) effects.instead('SET', key, bytes);
  else effects.instead('SET', key, bytes, 'PXAT', expiresAtMs);
  if (keepsTtl) effects.add('KEEPTTL');
}

function setWithOptions(call: Call): void {
  const { args, db, reply } = call;
  const options = setOptionsAt(call, 3, true);
  const { expiresAtMs, keepsTtl, returnsOld } = options;
  const key = args.at(1);
  if (returnsOld) reply.bulkOrNull(db.read(key, StringType)?.bytes());
  if (!holds(call, key, options)) return returnsOld ? undefined : reply.null();

  if (expiresAtMs === undefined) {
    db.changed(db.setString(key, args.at(2), keepsTtl), 'set');
    if (returnsOld || options.comparedIndex > 0) propagateSet(call, key, args.at(2), options);
  } else {
    setExpiring(call, args.at(2), expiresAtMs);
  }
  if (!returnsOld) reply.ok();
}

/** SET needs the right to read only where its reply or its outcome tells of the old value. */
function findSetKey(args: Args): KeyReference[] {
  let reads = hasComparison(args, 3);
  for (let i = 3; i < args.count && !reads; i++) reads = args.is(i, 'get');
  return [{ index: 1, flags: reads ? ['RW', 'access', 'update'] : ['OW', 'update'] }];
}

export const set = command({
  name: 'set',
  summary: 'Make a key hold a string, whatever it held before.',
  syntax: `key value [NX | XX | ${COMPARISON_SYNTAX}] [GET] [${EXPIRY_SYNTAX} | KEEPTTL]`,
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update', 'variable_flags'),
  findKeys: findSetKey,
  run(call) {
    const { args, db, reply } = call;
    if (args.count > 3) return setWithOptions(call);
    db.changed(db.setString(args.at(1), args.at(2)), 'set');
    reply.ok();
  },
});

export const setnx = command({
  name: 'setnx',
  summary: 'Set a string unless its key exists.',
  syntax: 'key value',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('OW', 'insert'),
  run({ args, db, reply }) {
    if (db.edit(args.at(1))) return reply.integer(0);
    db.changed(db.setString(args.at(1), args.at(2)), 'set');
    reply.integer(1);
  },
});

function setWithTtl(name: string, since: string, unit: ExpiryUnit, unitName: string): CommandSpec {
  return command({
    name,
    summary: `Set a string that expires after some ${unitName}.`,
    syntax: `key ${unitName} value`,
    since,
    arity: 4,
    flags: ['write', 'denyoom'],
    keys: firstKey('OW', 'update'),
    run(call) {
      setExpiring(call, call.args.at(3), positiveExpiryAt(call, 2, unit));
      call.reply.ok();
    },
  });
}

export const setex = setWithTtl('setex', '2.0.0', EX, 'seconds');
export const psetex = setWithTtl('psetex', '2.6.0', PX, 'milliseconds');

export const getset = command({
  name: 'getset',
  summary: 'Set a string and return the one that it replaces.',
  syntax: 'key value',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  run({ args, db, effects, reply }) {
    reply.bulkOrNull(db.read(args.at(1), StringType)?.bytes());
    db.changed(db.setString(args.at(1), args.at(2)), 'set');
    effects.instead('SET', args.at(1), args.at(2));
  },
});

function setPairs({ args, db }: Call): void {
  for (let i = 1; i < args.count; i += 2) db.changed(db.setString(args.at(i), args.at(i + 1)), 'set');
}

export const mset = command({
  name: 'mset',
  summary: 'Set several strings at once.',
  syntax: 'key value [key value ...]',
  since: '1.0.1',
  arity: -3,
  flags: ['write', 'denyoom'],
  tips: ['request_policy:multi_shard', 'response_policy:all_succeeded'],
  keys: keyRange({ first: 1, last: -1, step: 2 }, 'OW', 'update'),
  run(call) {
    if (call.args.count % 2 === 0) throw wrongArity('mset');
    setPairs(call);
    call.reply.ok();
  },
});

export const msetnx = command({
  name: 'msetnx',
  summary: 'Set several strings at once, unless any of their keys exists.',
  syntax: 'key value [key value ...]',
  since: '1.0.1',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: keyRange({ first: 1, last: -1, step: 2 }, 'OW', 'insert'),
  run(call) {
    const { args, db, reply } = call;
    if (args.count % 2 === 0) throw wrongArity('msetnx');
    for (let i = 1; i < args.count; i += 2) if (db.edit(args.at(i))) return reply.integer(0);
    setPairs(call);
    reply.integer(1);
  },
});

export const msetex = command({
  ...mset,
  name: 'msetex',
  summary: 'Set several strings at once, with one TTL or on a condition that all their keys must meet.',
  syntax: `numkeys key value [key value ...] [NX | XX] [${EXPIRY_SYNTAX} | KEEPTTL]`,
  since: '8.4.0',
  arity: -4,
  keys: { ...countedKeys(1, 'OW', 'update'), find: { type: 'keynum', countOffset: 0, firstKey: 1, step: 2 } },
  run(call) {
    const { args, db, reply } = call;
    const end = 2 + 2 * args.integerIn(1, 1, INT32_MAX, BAD_KEY_COUNT);
    if (end > args.count) throw TOO_FEW_PAIRS;
    const options = setOptionsAt(call, end, false);
    const { expiresAtMs, keepsTtl } = options;
    for (let i = 2; options.condition && i < end; i += 2)
      if (!holds(call, args.at(i), options)) return reply.integer(0);
    for (let i = 2; i < end; i += 2) {
      const string = db.setString(args.at(i), args.at(i + 1), keepsTtl || expiresAtMs !== undefined);
      if (expiresAtMs !== undefined) {
        db.setExpiry(string, expiresAtMs);
        // Unlike SET, it raises this event first.
        db.notify(string, 'expire', 'g');
      }
      db.changed(string, 'set');
      propagateSet(call, args.at(i), args.at(i + 1), options);
    }
    reply.integer(1);
  },
});
