import { command } from '../../engine/dispatch/command.ts';
import { firstKey, keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { SetType, type SetValue } from '../../values/set/set-value.ts';
import { cursorAt, replyEmptyScan, ScanPage, scanOptionsAt } from '../scan.ts';

export function replyWithMembers(reply: Reply, set: ReadOnly<SetValue> | undefined): void {
  reply.set(set?.length ?? 0);
  set?.forEach((member) => void reply.bulk(member));
}

export const sadd = command({
  name: 'sadd',
  summary: 'Add members to a set, and count the new ones.',
  syntax: 'key member [member ...]',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'insert'),
  memberIndex: 2,
  run({ args, db, reply }) {
    const set = db.editOrCreate(args.at(1), SetType);
    set.expect(args.count - 2, args.at(2));
    let added = 0;
    for (let i = 2; i < args.count; i++) if (set.add(args.at(i))) added++;
    if (added > 0) db.changed(set, 'sadd', added);
    reply.integer(added);
  },
});

export const srem = command({
  name: 'srem',
  summary: 'Remove members from a set, and count those that were there.',
  syntax: 'key member [member ...]',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  memberIndex: 2,
  run({ args, db, reply }) {
    const set = db.edit(args.at(1), SetType);
    if (!set) return reply.integer(0);
    let removed = 0;
    for (let i = 2; i < args.count; i++) if (set.delete(args.at(i))) removed++;
    if (removed > 0) db.changed(set, 'srem', removed);
    reply.integer(removed);
  },
});

export const smove = command({
  name: 'smove',
  summary: 'Move a member from one set to another.',
  syntax: 'source destination member',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'RW', 'insert')],
  run({ args, db, reply }) {
    const source = db.edit(args.at(1), SetType);
    if (!source) return reply.integer(0);
    const destination = db.editOrCreate(args.at(2), SetType);
    const member = args.at(3);
    if (!source.has(member)) return reply.integer(0);
    if (!args.at(1).equals(args.at(2))) {
      // Adding comes first, since only that can run out of memory.
      destination.expect(1, member);
      const isNew = destination.add(member);
      source.delete(member);
      db.changed(source, 'srem');
      if (isNew) db.changed(destination, 'sadd');
    }
    reply.integer(1);
  },
});

export const scard = command({
  name: 'scard',
  summary: 'Count the members of a set.',
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), SetType)?.length ?? 0),
});

export const sismember = command({
  name: 'sismember',
  summary: 'Tell whether a set has a member.',
  syntax: 'key member',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  memberIndex: 2,
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), SetType)?.has(args.at(2)) ? 1 : 0),
});

export const smismember = command({
  name: 'smismember',
  summary: 'Tell for each of several members whether a set has it.',
  syntax: 'key member [member ...]',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const set = db.read(args.at(1), SetType);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.integer(set?.has(args.at(i)) ? 1 : 0);
  },
});

export const smembers = command({
  name: 'smembers',
  summary: 'Get all members of a set.',
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly'],
  tips: ['nondeterministic_output_order'],
  keys: firstKey('RO', 'access'),
  run: ({ args, db, reply }) => replyWithMembers(reply, db.read(args.at(1), SetType)),
});

export const sscan = command({
  name: 'sscan',
  summary: 'Walk through the members of a set, a few for each call.',
  syntax: 'key cursor [MATCH pattern] [COUNT count]',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const start = cursorAt(args, 2);
    const set = db.read(args.at(1), SetType);
    if (!set) return replyEmptyScan(reply);
    const page = new ScanPage(reply, scanOptionsAt(args, 3));
    page.fill(start, (cursor) =>
      set.scan(cursor, (member) => {
        if (page.admits(member)) page.add(member);
      }),
    );
    page.finish();
  },
});
