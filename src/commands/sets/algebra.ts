import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey, keysFrom } from '../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { SetType, type SetValue } from '../../values/set/set-value.ts';
import { keyCountAt, limitFrom } from '../counts.ts';
import { openTogether } from '../open-together.ts';
import { replyWithMembers } from './members.ts';

const TOO_MANY_KEYS = new CommandError("ERR Number of keys can't be greater than number of args");

/** The sets that a command names, with undefined for a missing key. */
type Operands = readonly (ReadOnly<SetValue> | undefined)[];
/** Fills an empty set. */
type Operation = (operands: Operands, result: SetValue) => void;

function operandsOf(call: Call, start: number, end = call.args.count): Operands {
  return openTogether(call, start, end, (key) => call.db.read(key, SetType));
}

/** The sets to intersect, the smallest first. There are none if a key is missing. */
function smallestFirst(operands: Operands): ReadOnly<SetValue>[] {
  return operands.includes(undefined) ? [] : (operands as SetValue[]).toSorted((a, b) => a.length - b.length);
}

/** Visits up to `limit` members that all sets have, and counts them. */
function visitShared(
  [smallest, ...others]: ReadOnly<SetValue>[],
  limit: number,
  visit?: (member: Slice) => void,
): number {
  if (!smallest) return 0;
  let count = 0;
  const check = (member: Slice): void => {
    if (count === limit) return;
    for (const other of others) if (!other.has(member)) return;
    count++;
    visit?.(member);
  };
  let cursor = 0;
  do cursor = smallest.scan(cursor, check);
  while (cursor !== 0 && count < limit);
  return count;
}

function intersect(operands: Operands, result: SetValue): void {
  const sets = smallestFirst(operands);
  if (sets.length > 0) result.expectMembersOf(sets[0]);
  visitShared(sets, Infinity, (member) => result.add(member));
  result.tryIntset();
}

function unite(operands: Operands, result: SetValue): void {
  for (const set of operands) set?.forEach((member) => void result.add(member));
}

function subtract([first, ...rest]: Operands, result: SetValue): void {
  if (!first) return;
  // The largest set is the likeliest to rule a member out.
  const others = rest.filter((set) => set !== undefined).sort((a, b) => b.length - a.length);
  const lookups = first.length * (others.length + 1);
  const writes = others.reduce((sum, set) => sum + set.length, first.length);
  // Of the two ways, take the cheaper one. A lookup costs about half of what a write does.
  if (Math.floor(lookups / 2) <= writes) {
    first.forEach((member) => {
      if (!others.some((other) => other.has(member))) result.add(member);
    });
  } else {
    unite([first], result);
    for (const other of others) if (!result.isSpent) other.forEach((member) => void result.delete(member));
  }
}

function combined(call: Call, firstKeyIndex: number, operation: Operation): SetValue {
  const result = call.db.draft(SetType);
  operation(operandsOf(call, firstKeyIndex), result);
  return result;
}

function replying(name: string, summary: string, run: (call: Call) => void): CommandSpec {
  return command({
    name,
    summary,
    syntax: 'key [key ...]',
    since: '1.0.0',
    arity: -2,
    flags: ['readonly'],
    tips: ['nondeterministic_output_order'],
    keys: keysFrom(1, 'RO', 'access'),
    run,
  });
}

function storing(name: string, summary: string, operation: Operation): CommandSpec {
  return command({
    name,
    summary,
    syntax: 'destination key [key ...]',
    since: '1.0.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: [firstKey('OW', 'update'), keysFrom(2, 'RO', 'access')],
    run(call) {
      const result = combined(call, 2, operation);
      call.reply.integer(result.length);
      call.db.store(call.args.at(1), result, name);
    },
  });
}

const sintercard = command({
  name: 'sintercard',
  summary: 'Count the members that all of the sets have, up to an optional limit.',
  syntax: 'numkeys key [key ...] [LIMIT limit]',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: countedKeys(1, 'RO', 'access'),
  run(call) {
    const { args, reply } = call;
    const keysEnd = 2 + keyCountAt(args, 1);
    if (keysEnd > args.count) throw TOO_MANY_KEYS;
    const limit = limitFrom(args, keysEnd);
    reply.integer(visitShared(smallestFirst(operandsOf(call, 2, keysEnd)), limit));
  },
});

export const algebraCommands = [
  replying('sinter', 'Get the members that all of the sets have.', (call) => {
    const { reply } = call;
    const start = reply.position;
    const count = visitShared(smallestFirst(operandsOf(call, 1)), Infinity, (member) => reply.bulk(member));
    reply.set(count, start);
  }),
  replying('sunion', 'Get the members that any of the sets has.', (call) =>
    replyWithMembers(call.reply, combined(call, 1, unite)),
  ),
  replying('sdiff', 'Get the members of the first set that none of the others has.', (call) =>
    replyWithMembers(call.reply, combined(call, 1, subtract)),
  ),
  storing('sinterstore', 'Store the members that all of the sets have.', intersect),
  storing('sunionstore', 'Store the members that any of the sets has.', unite),
  storing('sdiffstore', 'Store the members of the first set that none of the others has.', subtract),
  sintercard,
];
