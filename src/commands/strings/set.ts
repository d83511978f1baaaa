import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey, type KeyReference, keyRange } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { SYNTAX_ERROR, wrongArity } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { StringType } from '../../values/string/string-value.ts';
import { EX, type ExpiryUnit, expiryUnitAt, PX, positiveExpiryAt } from '../expiry-time.ts';

type Condition = 'nx' | 'xx' | 'ifeq' | 'ifne';

interface SetOptions {
  condition: Condition | undefined;
  /** Where IFEQ's or IFNE's value is. */
  comparedIndex: number;
  ttl: ExpiryUnit | 'keep' | undefined;
  amountIndex: number;
  returnsOld: boolean;
}

/** An option may be repeated, but not contradicted. */
function agreeing<T>(previous: T | undefined, next: T): T {
  if (previous !== undefined && previous !== next) throw SYNTAX_ERROR;
  return next;
}

function parseOptions(call: Call): SetOptions {
  const { args } = call;
  const options: SetOptions = {
    condition: undefined,
    comparedIndex: 0,
    ttl: undefined,
    amountIndex: 0,
    returnsOld: false,
  };
  for (let i = 3; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    const unit = hasValue ? expiryUnitAt(call, i) : undefined;
    if (unit) {
      options.ttl = agreeing(options.ttl, unit);
      options.amountIndex = ++i;
    } else if (args.is(i, 'nx') || args.is(i, 'xx')) {
      options.condition = agreeing(options.condition, args.is(i, 'nx') ? 'nx' : 'xx');
    } else if (hasValue && (args.is(i, 'ifeq') || args.is(i, 'ifne'))) {
      options.condition = agreeing(options.condition, args.is(i, 'ifeq') ? 'ifeq' : 'ifne');
      options.comparedIndex = ++i;
    } else if (args.is(i, 'keepttl')) {
      options.ttl = agreeing(options.ttl, 'keep');
    } else if (args.is(i, 'get')) {
      options.returnsOld = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

function holds({ args, db }: Call, { condition, comparedIndex }: SetOptions): boolean {
  if (condition === undefined) return true;
  if (comparedIndex === 0) return (db.edit(args.at(1)) === undefined) === (condition === 'nx');
  const isEqual = db.edit(args.at(1), StringType)?.bytes().equals(args.at(comparedIndex)) ?? false;
  return isEqual === (condition === 'ifeq');
}

function setExpiring({ args, db, effects }: Call, bytes: Slice, expiresAtMs: Int64): void {
  const string = db.setString(args.at(1), bytes, true);
  db.setExpiry(string, expiresAtMs);
  db.changed(string, 'set');
  db.notify(string, 'expire', 'g');
  const isAsPropagated = args.count === 5 && args.is(3, 'pxat');
  if (effects.isHeard && !isAsPropagated) effects.instead('SET', args.at(1), bytes, 'PXAT', expiresAtMs);
}

function setWithOptions(call: Call): void {
  const { args, db, effects, reply } = call;
  const options = parseOptions(call);
  const { ttl, returnsOld } = options;
  const expiresAtMs = typeof ttl === 'object' ? positiveExpiryAt(call, options.amountIndex, ttl) : undefined;
  if (returnsOld) reply.bulkOrNull(db.read(args.at(1), StringType)?.bytes());
  if (!holds(call, options)) return returnsOld ? undefined : reply.null();

  if (expiresAtMs !== undefined) {
    setExpiring(call, args.at(2), expiresAtMs);
  } else {
    db.changed(db.setString(args.at(1), args.at(2), ttl === 'keep'), 'set');
    if (returnsOld || options.comparedIndex > 0) {
      effects.instead('SET', args.at(1), args.at(2));
      if (ttl === 'keep') effects.add('KEEPTTL');
    }
  }
  if (!returnsOld) reply.ok();
}

/** SET needs the right to read only where its reply or its outcome tells of the old value. */
function findSetKey(args: Args): KeyReference[] {
  let reads = false;
  for (let i = 3; i < args.count && !reads; i++) reads = args.is(i, 'get') || args.is(i, 'ifeq') || args.is(i, 'ifne');
  return [{ index: 1, flags: reads ? ['RW', 'access', 'update'] : ['OW', 'update'] }];
}

export const set = command({
  name: 'set',
  summary: 'Make a key hold a string, whatever it held before.',
  syntax:
    'key value [NX | XX | IFEQ ifeq-value | IFNE ifne-value] [GET] [EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds | KEEPTTL]',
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
