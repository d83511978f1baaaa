import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey, keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import { CommandError, NO_SUCH_KEY, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Value } from '../../values/value.ts';
import type { ValueType } from '../../values/value-type.ts';
import { databaseAt, refuseInCluster } from './database-argument.ts';

const SAME_OBJECT = new CommandError('ERR source and destination objects are the same');

/** Returns the type of what the key held before. */
function settle(db: Database, key: Slice, draft: Value, expiresAtMs?: Int64, formerKey?: Slice): ValueType | undefined {
  const oldType = db.place(key, draft, formerKey);
  if (expiresAtMs !== undefined) db.setExpiry(draft, expiresAtMs);
  return oldType;
}

/** Moves the value of the command's first key, with its TTL. Subscribers hear of its arrival last. */
function transfer({ args, db }: Call, value: Value, target: Database, key: Slice, verb: 'rename' | 'move'): void {
  const expiresAtMs = db.expiryOf(value);
  db.detach(value);
  const oldType = settle(target, key, value, expiresAtMs, args.at(1));
  db.vacated(args.at(1), `${verb}_from`);
  target.changed(value, `${verb}_to`, 1, 'g');
  target.notifyOverwritten(value, oldType);
}

/** Returns whether the key was renamed. */
function renameKey(call: Call, replaces: boolean): boolean {
  const { args, db } = call;
  const value = db.edit(args.at(1));
  if (!value) throw NO_SUCH_KEY;
  if (args.at(1).equals(args.at(2)) || (db.edit(args.at(2)) && !replaces)) return false;
  transfer(call, value, db, args.at(2), 'rename');
  return true;
}

const rename = command({
  name: 'rename',
  summary: 'Give a key another name, replacing any key of that name.',
  syntax: 'key newkey',
  since: '1.0.0',
  arity: 3,
  flags: ['write'],
  keys: [firstKey('RW', 'access', 'delete'), keyAt(2, 'OW', 'update')],
  run(call) {
    renameKey(call, true);
    call.reply.ok();
  },
});

const renamenx = command({
  ...rename,
  name: 'renamenx',
  summary: 'Give a key another name, unless that name is taken.',
  flags: ['write', 'fast'],
  keys: [firstKey('RW', 'access', 'delete'), keyAt(2, 'OW', 'insert')],
  run: (call) => call.reply.integer(renameKey(call, false) ? 1 : 0),
});

/** The commands that move or copy a value to another key. */
export function movingCommands(databases: readonly Database[]): CommandSpec[] {
  const move = command({
    name: 'move',
    summary: 'Move a key to another database, unless it exists there.',
    syntax: 'key db',
    since: '1.0.0',
    arity: 3,
    flags: ['write', 'fast'],
    keys: firstKey('RW', 'access', 'update'),
    run(call) {
      const { args, db, reply } = call;
      refuseInCluster(db, 'MOVE');
      const target = databaseAt(databases, args, 2);
      if (target === db) throw SAME_OBJECT;
      const value = db.edit(args.at(1));
      if (!value || target.edit(args.at(1))) return reply.integer(0);
      transfer(call, value, target, args.at(1), 'move');
      reply.integer(1);
    },
  });

  const copy = command({
    name: 'copy',
    summary: 'Copy a value and its TTL to another key, in this database or another.',
    syntax: 'source destination [DB destination-db] [REPLACE]',
    since: '6.2.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: [firstKey('RO', 'access'), keyAt(2, 'OW', 'update')],
    run({ args, db, reply }) {
      let target = db;
      let replaces = false;
      for (let i = 3; i < args.count; i++) {
        if (args.is(i, 'replace')) replaces = true;
        else if (args.is(i, 'db') && i + 1 < args.count) target = databaseAt(databases, args, ++i);
        else throw SYNTAX_ERROR;
      }
      if (target === db && args.at(1).equals(args.at(2))) throw SAME_OBJECT;
      const value = db.read(args.at(1));
      if (!value || (!replaces && target.edit(args.at(2)))) return reply.integer(0);
      if (value.type.refusesCopy?.(value)) throw new CommandError('ERR not supported for this module key');
      const twin = db.draftCopy(value);
      const oldType = settle(target, args.at(2), twin, db.expiryOf(value));
      target.changed(twin, 'copy_to', 1, 'g');
      target.notifyOverwritten(twin, oldType);
      reply.integer(1);
    },
  });

  return [rename, renamenx, move, copy];
}
