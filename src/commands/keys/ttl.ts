import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { addInt64, type Int64 } from '../../protocol/integer.ts';
import { EX, EXAT, type ExpiryUnit, expireKey, expiryAt, PX, PXAT } from '../expiry-time.ts';
import { inspect } from './inspect.ts';

const NX = 1;
const XX = 2;
const GT = 4;
const LT = 8;

const NO_KEY = -2;
const NO_TTL = -1;

function parseConditions(args: Args): number {
  let conditions = 0;
  for (let i = 3; i < args.count; i++) {
    const index = ['nx', 'xx', 'gt', 'lt'].indexOf(args.keyword(i));
    if (index === -1) throw new CommandError(`ERR Unsupported option ${args.text(i)}`);
    conditions |= 1 << index;
  }
  if (conditions & NX && conditions !== NX) {
    throw new CommandError('ERR NX and XX, GT or LT options at the same time are not compatible');
  }
  if (conditions & GT && conditions & LT)
    throw new CommandError('ERR GT and LT options at the same time are not compatible');
  return conditions;
}

/** A key without a TTL counts as one that expires later than any other. */
function allows(conditions: number, oldMs: Int64 | undefined, newMs: Int64): boolean {
  if (oldMs === undefined) return (conditions & (XX | GT)) === 0;
  return !(conditions & NX || (conditions & GT && newMs <= oldMs) || (conditions & LT && newMs >= oldMs));
}

function describe({ unitMs, isRelative }: ExpiryUnit): string {
  return `${isRelative ? '' : 'unix-time-'}${unitMs === 1 ? 'milliseconds' : 'seconds'}`;
}

function setter(name: string, since: string, unit: ExpiryUnit, summary: string): CommandSpec {
  return command({
    name,
    summary,
    syntax: `key ${describe(unit)} [NX | XX | GT | LT]`,
    since,
    arity: -3,
    flags: ['write', 'fast'],
    keys: firstKey('RW', 'update'),
    run(call) {
      const { args, db, reply } = call;
      const conditions = parseConditions(args);
      const expiresAtMs = expiryAt(call, 2, unit);
      const value = db.edit(args.at(1));
      if (!value || !allows(conditions, db.expiryOf(value), expiresAtMs)) return reply.integer(0);
      expireKey(call, value, expiresAtMs);
      reply.integer(1);
    },
  });
}

function roundToSeconds(ms: Int64): Int64 {
  return ms < 2 ** 48 ? Math.round(Number(ms) / 1000) : (BigInt(ms) + 500n) / 1000n;
}

function getter(name: string, since: string, { unitMs, isRelative }: ExpiryUnit, summary: string): CommandSpec {
  return command({
    name,
    summary: `${summary} -1 means no TTL, and -2 no key.`,
    syntax: 'key',
    since,
    arity: 2,
    flags: ['readonly', 'fast'],
    tips: isRelative ? ['nondeterministic_output'] : [],
    keys: firstKey('RO', 'access'),
    run({ args, db, reply, time }) {
      const value = inspect(db, args.at(1));
      const expiresAtMs = value && db.expiryOf(value);
      if (expiresAtMs === undefined) return reply.integer(value ? NO_TTL : NO_KEY);
      const ms = addInt64(expiresAtMs, isRelative ? -time.nowMs : 0) ?? 0;
      reply.integer(ms < 0 ? 0 : unitMs === 1 ? ms : roundToSeconds(ms));
    },
  });
}

const persist = command({
  name: 'persist',
  summary: "Remove a key's TTL.",
  syntax: 'key',
  since: '2.2.0',
  arity: 2,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const value = db.edit(args.at(1));
    if (!value || !db.clearExpiry(value)) return reply.integer(0);
    db.changed(value, 'persist', 1, 'g');
    reply.integer(1);
  },
});

export const TTL_COMMANDS = [
  setter('expire', '1.0.0', EX, 'Make a key expire after some seconds.'),
  setter('pexpire', '2.6.0', PX, 'Make a key expire after some milliseconds.'),
  setter('expireat', '1.2.0', EXAT, 'Make a key expire at a Unix time in seconds.'),
  setter('pexpireat', '2.6.0', PXAT, 'Make a key expire at a Unix time in milliseconds.'),
  getter('ttl', '1.0.0', EX, 'Tell the seconds that a key has left.'),
  getter('pttl', '2.6.0', PX, 'Tell the milliseconds that a key has left.'),
  getter('expiretime', '7.0.0', EXAT, 'Tell the Unix time in seconds at which a key expires.'),
  getter('pexpiretime', '7.0.0', PXAT, 'Tell the Unix time in milliseconds at which a key expires.'),
  persist,
];
