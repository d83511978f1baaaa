import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { HEAD, ListType, TAIL } from '../../values/list/list-value.ts';
import { sideAt } from './sides.ts';

const ZERO_RANK = new CommandError(
  "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list",
);
const NEGATIVE_COUNT = new CommandError("ERR COUNT can't be negative");
const NEGATIVE_MAXLEN = new CommandError("ERR MAXLEN can't be negative");

interface SearchOptions {
  rank: number;
  count: number | undefined;
  maxLength: number;
}

function searchOptions(args: Args): SearchOptions {
  const options: SearchOptions = { rank: 1, count: undefined, maxLength: Infinity };
  for (let i = 3; i < args.count; i += 2) {
    if (i + 1 === args.count) throw SYNTAX_ERROR;
    if (args.is(i, 'rank')) options.rank = args.integerIn(i + 1, -INT64_MAX, INT64_MAX);
    else if (args.is(i, 'count')) options.count = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_COUNT) || Infinity;
    else if (args.is(i, 'maxlen')) options.maxLength = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_MAXLEN) || Infinity;
    else throw SYNTAX_ERROR;
    if (options.rank === 0) throw ZERO_RANK;
  }
  return options;
}

export const lpos = command({
  name: 'lpos',
  summary: 'Find the indexes at which a list has an element.',
  syntax: 'key element [RANK rank] [COUNT num-matches] [MAXLEN len]',
  since: '6.0.6',
  arity: -3,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const { rank, count, maxLength } = searchOptions(args);
    const list = db.read(args.at(1), ListType);
    const start = reply.position;
    let matches = 0;
    let found = 0;
    list?.findEach(args.at(2), rank > 0 ? HEAD : TAIL, maxLength, (index) => {
      if (++matches < Math.abs(rank)) return true;
      reply.integer(index);
      return ++found < (count ?? 1);
    });
    if (count !== undefined) reply.array(found, start);
    else if (found === 0) reply.null();
  },
});

export const linsert = command({
  name: 'linsert',
  summary: 'Insert an element into a list, next to the first one that equals a pivot.',
  syntax: 'key <BEFORE | AFTER> pivot element',
  since: '2.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'insert'),
  run({ args, db, reply }) {
    const side = sideAt(args, 2, ['before', 'after']);
    const list = db.edit(args.at(1), ListType);
    if (!list) return reply.integer(0);
    // As in Redis, the encoding changes even if the pivot is missing.
    list.expect(1, args.lengthAt(4));
    let pivot = -1;
    list.findEach(args.at(3), HEAD, Infinity, (index) => {
      pivot = index;
      return false;
    });
    if (pivot < 0) return reply.integer(-1);
    list.insert(pivot, side, args.at(4));
    db.changed(list, 'linsert');
    reply.integer(list.length);
  },
});

export const lrem = command({
  name: 'lrem',
  summary: 'Remove equal elements from a list: so many from the head, from the tail if negative, or all if 0.',
  syntax: 'key count element',
  since: '1.0.0',
  arity: 4,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const count = args.integerIn(2, -INT64_MAX, INT64_MAX);
    const list = db.edit(args.at(1), ListType);
    if (!list) return reply.integer(0);
    const removed = list.removeEqual(args.at(3), count < 0 ? TAIL : HEAD, Math.abs(count) || Infinity);
    if (removed > 0) db.changed(list, 'lrem', removed);
    reply.integer(removed);
  },
});
