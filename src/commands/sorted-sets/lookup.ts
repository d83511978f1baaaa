import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR, wrongArity } from '../../protocol/command-error.ts';
import { formatAllDigits, formatDouble } from '../../protocol/double-text.ts';
import type { Cursor } from '../../values/sorted-set/members.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import { cursorAt, replyEmptyScan, ScanPage, scanOptionsAt } from '../scan.ts';

export const zcard = command({
  name: 'zcard',
  summary: 'Count the members of a sorted set.',
  syntax: 'key',
  since: '1.2.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), SortedSetType)?.length ?? 0),
});

export const zscore = command({
  name: 'zscore',
  summary: "Get a member's score.",
  syntax: 'key member',
  since: '1.2.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  memberIndex: 2,
  run(call) {
    const { args, db } = call;
    replyScoreOrNull(call, db.read(args.at(1), SortedSetType)?.find(args.at(2)));
  },
});

export const zmscore = command({
  name: 'zmscore',
  summary: 'Get the scores of several members.',
  syntax: 'key member [member ...]',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    const set = db.read(args.at(1), SortedSetType);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) replyScoreOrNull(call, set?.find(args.at(i)));
  },
});

export const zrank = rankCommand('zrank', "Get a member's rank, counted from the lowest score.", false);
export const zrevrank = rankCommand('zrevrank', "Get a member's rank, counted from the highest score.", true);

export const zscan = command({
  name: 'zscan',
  summary: 'Walk the members and scores of a sorted set, a few at a time.',
  syntax: 'key cursor [MATCH pattern] [COUNT count] [NOSCORES]',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    const start = cursorAt(args, 2);
    const set = db.read(args.at(1), SortedSetType);
    if (!set) return replyEmptyScan(reply);
    const options = scanOptionsAt(args, 3, 'noscores');
    const page = new ScanPage(reply, options);
    // Redis shows a listpack's scores as they are stored, and spells out a skiplist's.
    const format = set.isSequential ? formatDouble : formatAllDigits;
    const visit = (at: Cursor): void => {
      if (!page.admits(at.member())) return;
      page.add(at.member());
      if (!options.omitsValues) page.add(format(at.score()));
    };
    page.fill(start, (cursor) => set.scan(cursor, visit));
    page.finish();
  },
});

function replyScoreOrNull({ reply }: Call, found: Cursor | undefined): void {
  if (found) found.replyScore(reply);
  else reply.null();
}

function rankCommand(name: string, summary: string, isReversed: boolean): CommandSpec {
  return command({
    name,
    summary,
    syntax: 'key member [WITHSCORE]',
    since: '2.0.0',
    arity: -3,
    flags: ['readonly', 'fast'],
    keys: firstKey('RO', 'access'),
    run({ args, db, reply }) {
      if (args.count > 4) throw wrongArity(name);
      const withScore = args.count === 4;
      if (withScore && !args.is(3, 'withscore')) throw SYNTAX_ERROR;
      const set = db.read(args.at(1), SortedSetType);
      const rank = set?.rankOf(args.at(2));
      if (!set || rank === undefined) return withScore ? reply.nullArray() : reply.null();
      if (withScore) reply.array(2);
      reply.integer(isReversed ? set.length - 1 - rank : rank);
      if (withScore) set.cursor.replyScore(reply);
    },
  });
}
