import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey, keyAt } from '../../engine/dispatch/key-spec.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { replyMembers } from './member-replies.ts';
import { boundAt, endRank, type RangeKind, startRank } from './range-bounds.ts';
import { type RangeForm, RangeQuery } from './range-query.ts';

type Documentation = Pick<CommandSpec, 'name' | 'summary' | 'syntax' | 'since'>;

const STORED: RangeForm = { kind: undefined, isReversed: undefined, stores: true };

const zrangestore = command({
  name: 'zrangestore',
  summary: 'Store a range of a sorted set in a key.',
  syntax: 'dst src min max [BYSCORE | BYLEX] [REV] [LIMIT offset count]',
  since: '6.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [firstKey('OW', 'update'), keyAt(2, 'RO', 'access')],
  run({ args, db, reply }) {
    const query = new RangeQuery(args, STORED);
    const source = db.read(args.at(2), SortedSetType);
    const result = db.draft(SortedSetType);
    if (source) {
      const count = query.select(source);
      const { cursor } = source;
      result.expect(count);
      for (let i = 0; i < count; i++, cursor.step(query.isReversed)) result.add(cursor.member(), cursor.score());
    }
    reply.integer(result.length);
    db.store(args.at(1), result, 'zrangestore');
  },
});

export const rangeCommands = [
  zrangestore,
  reading(undefined, undefined, {
    name: 'zrange',
    summary: 'Get the members in a range of ranks, scores or names.',
    syntax: 'key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]',
    since: '1.2.0',
  }),
  reading('rank', true, {
    name: 'zrevrange',
    summary: 'Get the members in a range of ranks, from the highest score down.',
    syntax: 'key start stop [WITHSCORES]',
    since: '1.2.0',
  }),
  reading('score', false, {
    name: 'zrangebyscore',
    summary: 'Get the members in a range of scores.',
    syntax: 'key min max [WITHSCORES] [LIMIT offset count]',
    since: '1.0.5',
  }),
  reading('score', true, {
    name: 'zrevrangebyscore',
    summary: 'Get the members in a range of scores, from the highest down.',
    syntax: 'key max min [WITHSCORES] [LIMIT offset count]',
    since: '2.2.0',
  }),
  reading('lex', false, {
    name: 'zrangebylex',
    summary: 'Get the members in a range of names, where all scores are equal.',
    syntax: 'key min max [LIMIT offset count]',
    since: '2.8.9',
  }),
  reading('lex', true, {
    name: 'zrevrangebylex',
    summary: 'Get the members in a range of names, last first, where all scores are equal.',
    syntax: 'key max min [LIMIT offset count]',
    since: '2.8.9',
  }),
  counting('score', { name: 'zcount', summary: 'Count the members in a range of scores.', since: '2.0.0' }),
  counting('lex', { name: 'zlexcount', summary: 'Count the members in a range of names.', since: '2.8.9' }),
];

function reading(kind: RangeKind | undefined, isReversed: boolean | undefined, docs: Documentation): CommandSpec {
  const form: RangeForm = { kind, isReversed, stores: false };
  return command({
    ...docs,
    arity: -4,
    flags: ['readonly'],
    keys: firstKey('RO', 'access'),
    run: (call) => replyRange(call, form),
  });
}

function replyRange({ args, db, reply }: Call, form: RangeForm): void {
  const query = new RangeQuery(args, form);
  const set = db.read(args.at(1), SortedSetType);
  if (set) replyMembers(reply, set.cursor, query.select(set), query.isReversed, query.withScores);
  else reply.array(0);
}

function counting(kind: RangeKind, docs: Documentation): CommandSpec {
  return command({
    ...docs,
    syntax: 'key min max',
    arity: 4,
    flags: ['readonly', 'fast'],
    keys: firstKey('RO', 'access'),
    run({ args, db, reply }) {
      const min = boundAt(args, 2, kind, false);
      const max = boundAt(args, 3, kind, true);
      const set = db.read(args.at(1), SortedSetType);
      reply.integer(set ? Math.max(endRank(set, max) - startRank(set, min), 0) : 0);
    },
  });
}
