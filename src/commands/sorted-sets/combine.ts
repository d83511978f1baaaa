import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { countedKeys, firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, SYNTAX_ERROR, WRONG_TYPE } from '../../protocol/command-error.ts';
import { hasType } from '../../values/read-only.ts';
import { SetType } from '../../values/set/set-value.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { limitFrom } from '../counts.ts';
import { openTogether } from '../open-together.ts';
import {
  AGGREGATES,
  type Aggregate,
  difference,
  intersection,
  intersectionSize,
  Operand,
  type Operation,
  union,
} from './algebra.ts';
import { storeAsMembers } from './member-effects.ts';
import { replyMembers } from './member-replies.ts';

const BAD_WEIGHT = new CommandError('ERR weight value is not a float');
const WEIGHTING_SYNTAX = ' [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]';

const zintercard = command({
  name: 'zintercard',
  summary: 'Count the members that several sorted sets have in common.',
  syntax: 'numkeys key [key ...] [LIMIT limit]',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: countedKeys(1, 'RO', 'access'),
  run(call) {
    const { args, reply } = call;
    const operands = operandsAt(call, 1, 'zintercard');
    reply.integer(intersectionSize(operands, limitFrom(args, 2 + operands.length)));
  },
});

export const combiningCommands = [
  zintercard,
  ...combining('zunion', union, 'the members of any of several sorted sets', '2.0.0'),
  ...combining('zinter', intersection, 'the members that several sorted sets have in common', '2.0.0'),
  ...combining('zdiff', difference, 'the members of a sorted set that none of the others has', '6.2.0'),
];

/** A command and its STORE form. */
function combining(name: string, operation: Operation, what: string, storesSince: string): CommandSpec[] {
  const syntax = `numkeys key [key ...]${operation === difference ? '' : WEIGHTING_SYNTAX}`;
  const storeName = `${name}store`;
  const replying = command({
    name,
    summary: `Get ${what}.`,
    syntax: `${syntax} [WITHSCORES]`,
    since: '6.2.0',
    arity: -3,
    flags: ['readonly'],
    keys: countedKeys(1, 'RO', 'access'),
    run(call) {
      const { result, withScores } = combine(call, name, operation, false);
      replyMembers(call.reply, result.at(0), result.length, false, withScores);
    },
  });
  const storing = command({
    name: storeName,
    summary: `Store ${what}.`,
    syntax: `destination ${syntax}`,
    since: storesSince,
    arity: -4,
    flags: ['write', 'denyoom'],
    keys: [firstKey('OW', 'update'), countedKeys(2, 'RO', 'access')],
    run(call) {
      const { args, db, reply } = call;
      const { result, counts } = combine(call, storeName, operation, true);
      const stored = result.suitsListpack() ? db.draft(SortedSetType) : result;
      if (stored !== result) result.addAllTo(stored);
      reply.integer(stored.length);
      if (counts) storeAsMembers(call, args.at(1), stored, storeName);
      else db.store(args.at(1), stored, storeName);
    },
  });
  return [replying, storing];
}

function combine(
  call: Call,
  name: string,
  operation: Operation,
  stores: boolean,
): { result: SortedSetValue; withScores: boolean; counts: boolean } {
  const { args, db } = call;
  const countIndex = stores ? 2 : 1;
  const operands = operandsAt(call, countIndex, name);
  const isWeighted = operation !== difference;
  let aggregate = AGGREGATES.get('sum');
  let withScores = false;
  let counts = false;
  for (let i = countIndex + 1 + operands.length; i < args.count; i++) {
    if (isWeighted && args.is(i, 'weights') && i + operands.length < args.count) {
      for (const operand of operands) operand.weight = args.double(++i, BAD_WEIGHT);
    } else if (isWeighted && args.is(i, 'aggregate') && i + 1 < args.count) {
      aggregate = AGGREGATES.get(args.keyword(++i));
      if (!aggregate) throw SYNTAX_ERROR;
      counts = args.is(i, 'count');
    } else if (!stores && args.is(i, 'withscores')) {
      withScores = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  for (const operand of operands) operand.ignoresScores = counts;
  const result = db.draft(SortedSetType);
  // Only the large encoding finds a member at once, and keeps the sign of a zero.
  result.expect(Infinity);
  operation(result, operands, aggregate as Aggregate);
  return { result, withScores, counts };
}

/** Opens the keys that follow their count. */
function operandsAt(call: Call, countIndex: number, commandName: string): Operand[] {
  const { args, db } = call;
  const count = args.integer(countIndex);
  if (count < 1) throw new CommandError(`ERR at least 1 input key is needed for '${commandName}' command`);
  if (countIndex + count >= args.count) throw SYNTAX_ERROR;
  return openTogether(call, countIndex + 1, countIndex + 1 + count, (key) => {
    const value = db.read(key);
    if (value === undefined || hasType(value, SortedSetType) || hasType(value, SetType)) return new Operand(value);
    throw WRONG_TYPE;
  });
}
