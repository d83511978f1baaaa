import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey, keyRange } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { timeoutFromSeconds } from '../blocking-timeout.ts';
import { popCountAt } from '../counts.ts';
import { type MultiPop, multiPopAt } from '../multi-pop.ts';

const ENDS = ['min', 'max'] as const;
type End = (typeof ENDS)[number];

const EVENTS = { min: 'zpopmin', max: 'zpopmax' };
const EFFECTS = { min: 'ZPOPMIN', max: 'ZPOPMAX' };
const ADJECTIVES = { min: 'lowest', max: 'highest' };

/** How a reply holds each member and its score. */
type Grouping = 'flat' | 'pairs' | 'nested';

const zmpop = command({
  name: 'zmpop',
  summary: 'Take the lowest or highest members from the first sorted set that has any.',
  syntax: 'numkeys key [key ...] <MIN | MAX> [COUNT count]',
  since: '7.0.0',
  arity: -4,
  flags: ['write'],
  keys: countedKeys(1, 'RW', 'access', 'delete'),
  run(call) {
    if (!popFromFirst(call, multiPopAt(call.args, 1, ENDS))) call.reply.nullArray();
  },
});

const bzmpop = command({
  name: 'bzmpop',
  summary: 'Take the lowest or highest members from the first sorted set that has any, or wait for one.',
  syntax: 'timeout numkeys key [key ...] <MIN | MAX> [COUNT count]',
  since: '7.0.0',
  arity: -5,
  flags: ['write', 'blocking'],
  keys: countedKeys(2, 'RW', 'access', 'delete'),
  run(call) {
    const request = multiPopAt(call.args, 2, ENDS);
    const timeoutMs = timeoutFromSeconds(call, 1);
    if (!popFromFirst(call, request)) wait(call, request.keys, timeoutMs);
  },
});

export const popCommands = [zmpop, bzmpop, ...ENDS.map(popping), ...ENDS.map(blockingPopping)];

function popping(end: End): CommandSpec {
  return command({
    name: `zpop${end}`,
    summary: `Take the members with the ${ADJECTIVES[end]} scores from a sorted set.`,
    syntax: 'key [count]',
    since: '5.0.0',
    arity: -2,
    flags: ['write', 'fast'],
    keys: firstKey('RW', 'access', 'delete'),
    run(call) {
      const { args, db, reply } = call;
      if (args.count > 3) throw SYNTAX_ERROR;
      const hasCount = args.count === 3;
      const wanted = hasCount ? popCountAt(args, 2) : 1;
      const set = db.edit(args.at(1), SortedSetType);
      if (!set || wanted === 0) return reply.array(0);
      const count = Math.min(wanted, set.length);
      if (hasCount) reply.pairs(count);
      else reply.array(2);
      pop(call, set, end, count, hasCount ? 'pairs' : 'flat');
    },
  });
}

function blockingPopping(end: End): CommandSpec {
  return command({
    name: `bzpop${end}`,
    summary: `Take the member with the ${ADJECTIVES[end]} score from the first sorted set that has any, or wait for one.`,
    syntax: 'key [key ...] timeout',
    since: '5.0.0',
    arity: -3,
    flags: ['write', 'blocking', 'fast'],
    keys: keyRange({ first: 1, last: -2 }, 'RW', 'access', 'delete'),
    run(call) {
      const { args, db, reply, effects } = call;
      const last = args.count - 1;
      const timeoutMs = timeoutFromSeconds(call, last);
      for (let i = 1; i < last; i++) {
        const key = args.at(i);
        const set = db.edit(key, SortedSetType);
        if (!set) continue;
        reply.array(3);
        reply.bulk(key);
        effects.instead(EFFECTS[end], key);
        return pop(call, set, end, 1, 'flat');
      }
      wait(call, args.range(1, last), timeoutMs);
    },
  });
}

/** Returns whether any of the keys had members. */
function popFromFirst(call: Call, { keys, end, count: wanted }: MultiPop<End>): boolean {
  const { db, reply, effects } = call;
  for (const key of keys) {
    const set = db.edit(key, SortedSetType);
    if (!set) continue;
    const count = Math.min(wanted, set.length);
    reply.array(2);
    reply.bulk(key);
    reply.array(count);
    effects.instead(EFFECTS[end], key, count);
    pop(call, set, end, count, 'nested');
    return true;
  }
  return false;
}

function pop({ db, reply }: Call, set: SortedSetValue, end: End, count: number, grouping: Grouping): void {
  const isMax = end === 'max';
  const cursor = set.at(isMax ? set.length - 1 : 0);
  for (let i = 0; i < count; i++, cursor.step(isMax)) {
    if (grouping === 'pairs') reply.pair();
    else if (grouping === 'nested') reply.array(2);
    reply.bulk(cursor.member());
    cursor.replyScore(reply);
  }
  set.deleteRanks(isMax ? set.length - count : 0, count);
  db.changed(set, EVENTS[end], count);
}

function wait({ args, blocking, client }: Call, keys: Slice[], timeoutMs: number): void {
  blocking.waitForKeys(client, { keys, type: SortedSetType, timeoutMs, args });
}
