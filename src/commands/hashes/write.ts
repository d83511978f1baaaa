import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { wrongArity } from '../../protocol/command-error.ts';
import { HashType } from '../../values/hash/hash.ts';
import { editField } from './open-hash.ts';

/** Returns how many of the fields are new. */
function setPairs({ args, db }: Call, commandName: string): number {
  if (args.count % 2 !== 0) throw wrongArity(commandName);
  const hash = db.editOrCreate(args.at(1), HashType);
  const added = hash.setAll(args, 2);
  if (db.subkeys.isWanted) for (let i = 2; i < args.count; i += 2) db.subkeys.add(args.at(i));
  db.changed(hash, 'hset', (args.count - 2) >> 1);
  return added;
}

export const hset = command({
  name: 'hset',
  summary: 'Set fields of a hash, and count those that are new.',
  syntax: 'key field value [field value ...]',
  since: '2.0.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  memberIndex: 2,
  run: (call) => call.reply.integer(setPairs(call, 'hset')),
});

export const hmset = command({
  ...hset,
  name: 'hmset',
  summary: 'Set fields of a hash. HSET does the same.',
  run(call) {
    setPairs(call, 'hmset');
    call.reply.ok();
  },
});

export const hsetnx = command({
  ...hset,
  name: 'hsetnx',
  summary: 'Set a field unless it exists.',
  syntax: 'key field value',
  arity: 4,
  keys: firstKey('RW', 'insert'),
  memberIndex: 2,
  run(call) {
    const { args, db, reply } = call;
    const hash = editField(call);
    if (hash.get(args.at(2))) return reply.integer(0);
    hash.set(args.at(2), args.at(3));
    db.subkeys.add(args.at(2));
    db.changed(hash, 'hset');
    reply.integer(1);
  },
});

export const hdel = command({
  name: 'hdel',
  summary: 'Remove fields from a hash.',
  syntax: 'key field [field ...]',
  since: '2.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  memberIndex: 2,
  run({ args, db, reply }) {
    const hash = db.edit(args.at(1), HashType);
    if (!hash) return reply.integer(0);
    let removed = 0;
    for (let i = 2; i < args.count; i++) {
      if (!hash.delete(args.at(i))) continue;
      db.subkeys.add(args.at(i));
      removed++;
    }
    if (removed > 0) db.changed(hash, 'hdel', removed);
    reply.integer(removed);
  },
});
