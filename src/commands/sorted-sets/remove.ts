import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { boundAt, endRank, type RangeKind, startRank } from './range-bounds.ts';

const zrem = command({
  name: 'zrem',
  summary: 'Remove members from a sorted set.',
  syntax: 'key member [member ...]',
  since: '1.2.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  memberIndex: 2,
  run({ args, db, reply }) {
    const set = db.edit(args.at(1), SortedSetType);
    if (!set) return reply.integer(0);
    let removed = 0;
    for (let i = 2; i < args.count; i++) if (set.delete(args.at(i))) removed++;
    if (removed > 0) db.changed(set, 'zrem', removed);
    reply.integer(removed);
  },
});

export const removalCommands = [
  zrem,
  removingRange('rank', 'Remove the members in a range of ranks.', '2.0.0'),
  removingRange('score', 'Remove the members in a range of scores.', '1.2.0'),
  removingRange('lex', 'Remove the members in a range of names.', '2.8.9'),
];

function removingRange(kind: RangeKind, summary: string, since: string): CommandSpec {
  const name = `zremrangeby${kind}`;
  return command({
    name,
    summary,
    syntax: kind === 'rank' ? 'key start stop' : 'key min max',
    since,
    arity: 4,
    flags: ['write'],
    keys: firstKey('RW', 'delete'),
    run({ args, db, reply }) {
      const min = boundAt(args, 2, kind, false);
      const max = boundAt(args, 3, kind, true);
      const set = db.edit(args.at(1), SortedSetType);
      if (!set) return reply.integer(0);
      const start = startRank(set, min);
      const count = Math.max(endRank(set, max) - start, 0);
      set.deleteRanks(start, count);
      if (count > 0) db.changed(set, name, count);
      reply.integer(count);
    },
  });
}
