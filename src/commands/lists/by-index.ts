import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, NO_SUCH_KEY } from '../../protocol/command-error.ts';
import { ListType, type ListValue } from '../../values/list/list-value.ts';
import type { ReadOnly } from '../../values/read-only.ts';

const OUT_OF_RANGE = new CommandError('ERR index out of range');

/** A negative index counts from the tail. */
function fromHead(list: ReadOnly<ListValue>, index: number): number {
  return index < 0 ? index + list.length : index;
}

function existing(list: ReadOnly<ListValue>, index: number): number | undefined {
  const resolved = fromHead(list, index);
  return resolved >= 0 && resolved < list.length ? resolved : undefined;
}

function rangeStart(list: ReadOnly<ListValue>, start: number): number {
  return Math.min(Math.max(fromHead(list, start), 0), list.length);
}

/** How many elements there are from `first`, which counts from the head, through `stop`. */
function rangeLength(list: ReadOnly<ListValue>, first: number, stop: number): number {
  return Math.max(Math.min(fromHead(list, stop) + 1, list.length) - first, 0);
}

export const llen = command({
  name: 'llen',
  summary: 'Count the elements of a list.',
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), ListType)?.length ?? 0),
});

export const lindex = command({
  name: 'lindex',
  summary: 'Get the element of a list at an index.',
  syntax: 'key index',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const list = db.read(args.at(1), ListType);
    if (!list) return reply.null();
    const index = existing(list, args.integer(2));
    reply.bulkOrNull(index === undefined ? undefined : list.seek(index).read());
  },
});

export const lset = command({
  name: 'lset',
  summary: 'Replace the element of a list at an index.',
  syntax: 'key index element',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const list = db.edit(args.at(1), ListType);
    if (!list) throw NO_SUCH_KEY;
    const index = existing(list, args.integer(2));
    if (index === undefined) {
      // Redis has changed the encoding by the time it finds this out.
      list.expect(1, args.lengthAt(3));
      throw OUT_OF_RANGE;
    }
    list.replace(index, args.at(3));
    db.changed(list, 'lset');
    reply.ok();
  },
});

export const lrange = command({
  name: 'lrange',
  summary: 'Get the elements of a list from one index through another.',
  syntax: 'key start stop',
  since: '1.0.0',
  arity: 4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const list = db.read(args.at(1), ListType);
    if (!list) return reply.array(0);
    const first = rangeStart(list, start);
    const count = rangeLength(list, first, stop);
    reply.array(count);
    if (count > 0) list.seek(first).replyForwards(reply, count);
  },
});

export const ltrim = command({
  name: 'ltrim',
  summary: 'Keep only the elements of a list from one index through another.',
  syntax: 'key start stop',
  since: '1.0.0',
  arity: 4,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const list = db.edit(args.at(1), ListType);
    if (!list) return reply.ok();
    const first = rangeStart(list, start);
    const removed = list.length - rangeLength(list, first, stop);
    list.trim(first, removed - first);
    db.changed(list, 'ltrim', removed);
    reply.ok();
  },
});
