import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { HashType } from '../../values/hash/hash.ts';
import { EX, EXAT, type ExpiryUnit, PX, PXAT } from '../expiry-time.ts';
import { expireField, reportExpiry } from './change-ttls.ts';
import {
  FIELDS_SYNTAX,
  type FieldListSyntax,
  fieldExpiryAt,
  fieldsAfterKey,
  fieldsAmongOptions,
} from './field-arguments.ts';
import { withoutExpired } from './open-hash.ts';

// What the commands about TTLs answer for each field.
const NO_FIELD = -2;
const NO_TTL = -1;
const REFUSED = 0;
const CHANGED = 1;
const DELETED = 2;

const FIELD_LIST: FieldListSyntax = {
  start: 3,
  step: 1,
  badCount: new CommandError('ERR Parameter `numFields` should be greater than 0'),
  cutShort: new CommandError('ERR FIELDS requires at least numfields and one field argument'),
};
const SEVERAL_CONDITIONS = new CommandError('ERR Multiple condition flags specified');
const CONDITIONS = ['nx', 'xx', 'gt', 'lt'] as const;
const OPTIONS_SYNTAX = `[NX | XX | GT | LT] ${FIELDS_SYNTAX}`;

type Condition = (typeof CONDITIONS)[number];

function expireOptionsOf(args: Args): { fields: FieldRange; condition: Condition | undefined } {
  let condition: Condition | undefined;
  let isContradicted = false;
  const fields = fieldsAmongOptions(args, FIELD_LIST, (index) => {
    const named = CONDITIONS.find((keyword) => args.is(index, keyword));
    isContradicted ||= named !== (condition ?? named);
    condition = named;
    return named ? 1 : 0;
  });
  if (isContradicted) throw SEVERAL_CONDITIONS;
  return { fields, condition };
}

/** A field without a TTL counts as expiring later than any other. */
function allows(condition: Condition, oldMs: number | undefined, newMs: number): boolean {
  if (oldMs === undefined) return condition === 'nx' || condition === 'lt';
  return condition === 'xx' || (condition === 'gt' && newMs > oldMs) || (condition === 'lt' && newMs < oldMs);
}

function expiring(unit: ExpiryUnit): (call: Call) => void {
  return (call) => {
    const { args, db, reply } = call;
    const found = db.edit(args.at(1), HashType);
    const atMs = fieldExpiryAt(call, 2, unit);
    const { fields, condition } = expireOptionsOf(args);
    const hash = withoutExpired(call, found, fields);
    hash?.allowTtls(fields.end - fields.first);
    const changed: number[] = [];
    reply.array(fields.end - fields.first);
    for (let i = fields.first; i < fields.end; i++) {
      if (!hash?.get(args.at(i))) {
        reply.integer(NO_FIELD);
      } else if (condition && !allows(condition, hash.expiryOf(args.at(i)), atMs)) {
        reply.integer(REFUSED);
      } else {
        expireField(call, hash, i, atMs);
        changed.push(i);
        reply.integer(db.isPast(atMs) ? DELETED : CHANGED);
      }
    }
    if (hash) reportExpiry(call, hash, changed, atMs, condition?.toUpperCase());
  };
}

function reporting({ unitMs, isRelative }: ExpiryUnit): (call: Call) => void {
  return ({ args, db, reply, time }) => {
    const hash = db.read(args.at(1), HashType);
    const { first, end } = fieldsAfterKey(args);
    reply.array(end - first);
    for (let i = first; i < end; i++) {
      const atMs = hash?.expiryOf(args.at(i));
      if (atMs === undefined) reply.integer(hash?.get(args.at(i)) ? NO_TTL : NO_FIELD);
      else if (atMs <= time.nowMs) reply.integer(NO_FIELD);
      else reply.integer(Math.ceil((isRelative ? atMs - time.nowMs : atMs) / unitMs));
    }
  };
}

export const hexpire = command({
  name: 'hexpire',
  summary: 'Make fields expire after so many seconds.',
  syntax: `key seconds ${OPTIONS_SYNTAX}`,
  since: '7.4.0',
  arity: -6,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run: expiring(EX),
});

export const hpexpire = command({
  ...hexpire,
  name: 'hpexpire',
  summary: 'Make fields expire after so many milliseconds.',
  syntax: `key milliseconds ${OPTIONS_SYNTAX}`,
  run: expiring(PX),
});

export const hexpireat = command({
  ...hexpire,
  name: 'hexpireat',
  summary: 'Make fields expire at a Unix time in seconds.',
  syntax: `key unix-time-seconds ${OPTIONS_SYNTAX}`,
  run: expiring(EXAT),
});

export const hpexpireat = command({
  ...hexpire,
  name: 'hpexpireat',
  summary: 'Make fields expire at a Unix time in milliseconds.',
  syntax: `key unix-time-milliseconds ${OPTIONS_SYNTAX}`,
  run: expiring(PXAT),
});

export const httl = command({
  name: 'httl',
  summary: 'Get the seconds that fields have left.',
  syntax: `key ${FIELDS_SYNTAX}`,
  since: '7.4.0',
  arity: -5,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  tips: ['nondeterministic_output'],
  run: reporting(EX),
});

export const hpttl = command({
  ...httl,
  name: 'hpttl',
  summary: 'Get the milliseconds that fields have left.',
  run: reporting(PX),
});

export const hexpiretime = command({
  ...httl,
  name: 'hexpiretime',
  summary: 'Get the Unix times, in seconds, at which fields expire.',
  tips: [],
  run: reporting(EXAT),
});

export const hpexpiretime = command({
  ...httl,
  name: 'hpexpiretime',
  summary: 'Get the Unix times, in milliseconds, at which fields expire.',
  tips: [],
  run: reporting(PXAT),
});

export const hpersist = command({
  ...httl,
  name: 'hpersist',
  summary: 'Remove the TTLs of fields.',
  tips: [],
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const found = db.edit(args.at(1), HashType);
    const fields = fieldsAfterKey(args);
    const hash = withoutExpired(call, found, fields);
    let hasChanged = false;
    reply.array(fields.end - fields.first);
    for (let i = fields.first; i < fields.end; i++) {
      const hadTtl = hash?.clearExpiry(args.at(i)) ?? false;
      hasChanged ||= hadTtl;
      if (hadTtl) db.subkeys.add(args.at(i));
      if (hadTtl) reply.integer(CHANGED);
      else reply.integer(hash?.get(args.at(i)) ? NO_TTL : NO_FIELD);
    }
    if (hash && hasChanged) db.changed(hash, 'hpersist');
  },
});
