import { PORTABLE_VERSION } from '../../codec/codes.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { MAX_FREQUENCY } from '../../keyspace/access-clock.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { addInt64, INT64_MAX, type Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { BAD_PAYLOAD, openPayload, type Payload, readValue } from '../../rdb/payload.ts';
import type { ValueLoaders } from '../../rdb/value-loaders.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import { invalidExpireTime } from '../expiry-time.ts';
import { lacksCommonPayload, propagateWhole } from './whole-value.ts';

const BUSY_KEY = new CommandError('BUSYKEY Target key name already exists.');
const BAD_FORMAT = new CommandError('ERR Bad data format');
const BAD_TTL = new CommandError('ERR Invalid TTL value, must be >= 0');
const BAD_IDLE_TIME = new CommandError('ERR Invalid IDLETIME value, must be >= 0');
const BAD_FREQUENCY = new CommandError('ERR Invalid FREQ value, must be >= 0 and <= 255');
const FIRST_OPTION = 4;

export interface RestoreServices {
  payloadChecked(): void;
  /** A key that would have expired already is not made, but counts as expired. */
  keyExpired(): void;
  loaders(): ValueLoaders;
  dump(value: ReadOnly<Value>): Slice;
  /** What a deletion is propagated as. */
  deleteCommand(): 'DEL' | 'UNLINK';
}

interface RestoreOptions {
  replaces: boolean;
  isAbsolute: boolean;
  idleSeconds?: number;
  frequency?: number;
}

function optionsOf(args: Args): RestoreOptions {
  const options: RestoreOptions = { replaces: false, isAbsolute: false };
  for (let i = FIRST_OPTION; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (args.is(i, 'replace')) options.replaces = true;
    else if (args.is(i, 'absttl')) options.isAbsolute = true;
    else if (args.is(i, 'idletime') && hasValue && options.frequency === undefined)
      options.idleSeconds = Number(boundedAt(args, ++i, INT64_MAX, BAD_IDLE_TIME));
    else if (args.is(i, 'freq') && hasValue && options.idleSeconds === undefined)
      options.frequency = Number(boundedAt(args, ++i, MAX_FREQUENCY, BAD_FREQUENCY));
    else throw SYNTAX_ERROR;
  }
  return options;
}

function boundedAt(args: Args, index: number, max: Int64, error: CommandError): Int64 {
  const value = args.int64(index);
  if (value < 0 || value > max) throw error;
  return value;
}

function contentsOf(db: Database, payload: Payload, services: RestoreServices): Slice | Value {
  try {
    return readValue(payload, services.loaders(), (type) => db.draft(type));
  } catch (error) {
    throw error instanceof RdbError ? BAD_FORMAT : error;
  }
}

function install(db: Database, key: Slice, contents: Slice | Value): Value {
  if (contents instanceof Slice) {
    const string = db.updateString(key, contents);
    db.clearExpiry(string);
    return string;
  }
  db.place(key, contents);
  return contents;
}

function restoreKey(call: Call, services: RestoreServices): void {
  const { args, db, effects, time } = call;
  const key = args.at(1);
  const { replaces, isAbsolute, idleSeconds, frequency } = optionsOf(args);
  const oldType = (replaces ? db.peek(key) : db.edit(key))?.type;
  if (oldType && !replaces) throw BUSY_KEY;
  const ttlMs = boundedAt(args, 2, INT64_MAX, BAD_TTL);
  const payload = openPayload(args.at(3));
  if (!payload) throw BAD_PAYLOAD;
  services.payloadChecked();
  const contents = contentsOf(db, payload, services);
  const expiresAtMs = ttlMs === 0 || isAbsolute ? ttlMs : addInt64(ttlMs, time.nowMs);
  if (expiresAtMs === undefined) throw invalidExpireTime(call);
  if (expiresAtMs !== 0 && db.isPast(expiresAtMs)) {
    services.keyExpired();
    if (db.delete(key)) effects.instead(services.deleteCommand(), key);
    return;
  }
  const value = install(db, key, contents);
  // To Redis's subscribers, a replaced key is deleted and made anew.
  if (oldType) db.notify(value, 'new', 'n');
  if (expiresAtMs !== 0) db.setExpiry(value, expiresAtMs);
  db.changed(value, 'restore', 1, 'g');
  db.notifyOverwritten(value, oldType);
  db.usage.restore(value, idleSeconds, frequency);
  if (!effects.isHeard) return;
  if (lacksCommonPayload(value)) {
    effects.none();
    return propagateWhole(effects, db, key, value, services.dump);
  }
  // A Redis 7.0 replica refuses a payload of a later version.
  const portable = payload.version > PORTABLE_VERSION ? services.dump(value) : args.at(3);
  effects.instead('RESTORE', key, expiresAtMs, portable, ...args.range(FIRST_OPTION));
  if (expiresAtMs !== 0 && !isAbsolute) effects.add('ABSTTL');
}

export function restoreCommand(services: RestoreServices): CommandSpec {
  return command({
    name: 'restore',
    summary: 'Create a key from what DUMP gave.',
    syntax: 'key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]',
    since: '2.6.0',
    arity: -4,
    flags: ['write', 'denyoom'],
    categories: ['keyspace', 'dangerous'],
    keys: firstKey('OW', 'update'),
    run(call) {
      restoreKey(call, services);
      call.reply.ok();
    },
  });
}
