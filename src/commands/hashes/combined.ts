import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import { type Hash, HashType } from '../../values/hash/hash.ts';
import { EXPIRY_SYNTAX } from '../expiry-time.ts';
import { expireField, reportExpiry, reportFields, reportPersistence } from './change-ttls.ts';
import { combinedOptionsOf } from './combined-options.ts';
import { FIELDS_SYNTAX, fieldsAfterKey, indexesOf } from './field-arguments.ts';
import { propagateKeptTtl } from './field-effects.ts';
import { withoutExpired } from './open-hash.ts';

// Redis 8's commands that read or set fields and change their lifetime in one step.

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
    const { args, db, effects } = call;
    const found = db.edit(args.at(1), HashType);
    const fields = fieldsAfterKey(args);
    const hash = withoutExpired(call, found, fields);
    const deleted = getAndChange(call, hash, fields, (edited, i) => edited.delete(args.at(i)));
    if (!hash || deleted.length === 0) return;
    reportFields(call, hash, 'hdel', deleted);
    effects.instead('HDEL', args.at(1));
    for (let i = fields.first; i < fields.end; i++) effects.add(args.at(i));
  },
});

export const hgetex = command({
  ...hgetdel,
  name: 'hgetex',
  summary: 'Get the values of fields, and set or remove their TTLs.',
  syntax: `key [${EXPIRY_SYNTAX} | PERSIST] ${FIELDS_SYNTAX}`,
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const { args, db } = call;
    const found = db.edit(args.at(1), HashType);
    const { fields, expiresAtMs: atMs, hasTtlKeyword: persists } = combinedOptionsOf(call, 'persist');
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

export const hsetex = command({
  name: 'hsetex',
  summary: 'Set fields of a hash, with a TTL or on a condition.',
  syntax: `key [NX | XX] [FNX | FXX] [${EXPIRY_SYNTAX} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  since: '8.0.0',
  arity: -6,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, effects, reply } = call;
    const { mustExist, keyMustExist, expiresAtMs, hasTtlKeyword: keepTtl, fields } = combinedOptionsOf(call, 'keepttl');
    const found = db.edit(args.at(1), HashType);
    const refills = found && !mustExist && keyMustExist === undefined && db.fieldExpiry.affects(found);
    if (refills) db.fieldExpiry.beforeRefill(found, args, fields);
    const hash = (refills ? found : withoutExpired(call, found, fields)) ?? db.editOrCreate(args.at(1), HashType);
    if (keyMustExist === db.isNew(hash)) return reply.integer(0);
    const indexes = indexesOf(fields);
    if (mustExist !== undefined && indexes.some((i) => (hash.get(args.at(i)) !== undefined) !== mustExist))
      return reply.integer(0);

    // Redis chooses the encoding as if the options that follow the fields were fields too.
    for (let i = fields.end; i < args.count; i++) hash.expect((args.count - fields.first) >> 1, args.lengthAt(i));
    if (expiresAtMs !== undefined) hash.allowTtls(indexes.length);
    hash.setAll(args, fields.first, fields.end, keepTtl);
    reportFields(call, hash, 'hset', indexes);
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
