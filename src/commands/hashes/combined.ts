import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { type Hash, HashType } from '../../values/hash/hash.ts';
import { expiryUnitAt } from '../expiry-time.ts';
import { expireField, reportDeletion, reportExpiry, reportPersistence } from './change-ttls.ts';
import { FIELDS_SYNTAX, fieldExpiryAt, fieldsAt, indexesOf } from './field-arguments.ts';
import { propagateKeptTtl } from './field-effects.ts';
import { withoutExpired } from './open-hash.ts';

// Redis 8's commands that read or set fields and change their lifetime in one step.

const BAD_COUNT = new CommandError('ERR invalid number of fields');
const TIMES_SYNTAX = 'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';

/** Replies with each field's value, then offers it to `change`. Returns the places of those that changed. */
function getAndChange(
  { args, reply }: Call,
  hash: Hash | undefined,
  { first, end }: FieldRange,
  change: (hash: Hash, index: number) => boolean,
): number[] {
  const changed: number[] = [];
  reply.array(end - first);
  for (let i = first; i < end; i++) {
    const value = hash?.get(args.at(i));
    if (!reply.overflowed) reply.bulkOrNull(value);
    if (hash && value && change(hash, i)) changed.push(i);
  }
  return changed;
}

export const hgetdel = command({
  name: 'hgetdel',
  summary: 'Get the values of fields and remove them.',
  syntax: `key ${FIELDS_SYNTAX}`,
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'access', 'delete'),
  run(call) {
    const { args, db } = call;
    const found = db.edit(args.at(1), HashType);
    const fields = fieldsAt(args, 2);
    const hash = withoutExpired(call, found, fields);
    const deleted = getAndChange(call, hash, fields, (edited, i) => edited.delete(args.at(i)));
    if (hash) reportDeletion(call, hash, deleted);
  },
});

export const hgetex = command({
  ...hgetdel,
  name: 'hgetex',
  summary: 'Get the values of fields, and set or remove their TTLs.',
  syntax: `key [${TIMES_SYNTAX} | PERSIST] ${FIELDS_SYNTAX}`,
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { args, db } = call;
    const found = db.edit(args.at(1), HashType);
    const unit = expiryUnitAt(call, 2);
    const persists = args.is(2, 'persist');
    const fields = fieldsAt(args, unit ? 4 : persists ? 3 : 2, BAD_COUNT);
    const atMs = unit && fieldExpiryAt(call, 3, unit);
    const hash = withoutExpired(call, found, fields);
    if (atMs !== undefined) hash?.allowTtls(fields.end - fields.first);
    const changed = getAndChange(call, hash, fields, (edited, i) => {
      if (atMs === undefined) return persists && edited.clearExpiry(args.at(i));
      expireField(call, edited, i, atMs);
      return true;
    });
    if (!hash) return;
    if (atMs === undefined) reportPersistence(call, hash, changed);
    else reportExpiry(call, hash, changed, atMs);
  },
});

interface SetOptions {
  /** FXX or FNX: whether every field must exist, or none may. */
  mustExist: boolean | undefined;
  expiresAtMs: number | undefined;
  keepTtl: boolean;
  fields: FieldRange;
}

function setOptionsOf(call: Call): SetOptions {
  const { args } = call;
  let mustExist: boolean | undefined;
  let expiresAtMs: number | undefined;
  let keepTtl = false;
  let i = 2;
  for (; i + 1 < args.count && !args.is(i, 'fields'); i++) {
    const unit = expiryUnitAt(call, i);
    if (unit || args.is(i, 'keepttl')) {
      if (keepTtl || expiresAtMs !== undefined)
        throw new CommandError('ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified');
      if (unit) expiresAtMs = fieldExpiryAt(call, ++i, unit);
      else keepTtl = true;
    } else if (args.is(i, 'fxx') || args.is(i, 'fnx')) {
      if (mustExist !== undefined) throw new CommandError('ERR Only one of FXX or FNX arguments can be specified');
      mustExist = args.is(i, 'fxx');
    } else {
      throw new CommandError(`ERR unknown argument: ${args.text(i)}`);
    }
  }
  return { mustExist, expiresAtMs, keepTtl, fields: fieldsAt(args, i, BAD_COUNT, 2) };
}

export const hsetex = command({
  name: 'hsetex',
  summary: 'Set fields of a hash, with a TTL or on a condition.',
  syntax: `key [FNX | FXX] [${TIMES_SYNTAX} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  since: '8.0.0',
  arity: -6,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, effects, reply } = call;
    const { mustExist, expiresAtMs, keepTtl, fields } = setOptionsOf(call);
    const hash = withoutExpired(call, db.edit(args.at(1), HashType), fields) ?? db.editOrCreate(args.at(1), HashType);
    const indexes = indexesOf(fields);
    if (mustExist !== undefined && indexes.some((i) => (hash.get(args.at(i)) !== undefined) !== mustExist))
      return reply.integer(0);

    if (expiresAtMs !== undefined) hash.allowTtls(indexes.length);
    hash.setAll(args, fields.first, keepTtl);
    db.changed(hash, 'hset', indexes.length);
    effects.instead('HSET', args.at(1));
    for (let i = fields.first; i < fields.end; i++) effects.add(args.at(i));
    if (keepTtl) for (const i of indexes) propagateKeptTtl(call, hash, i);
    if (expiresAtMs !== undefined) {
      for (const i of indexes) expireField(call, hash, i, expiresAtMs);
      reportExpiry(call, hash, indexes, expiresAtMs);
    }
    reply.integer(1);
  },
});
