import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';

// ZADD's options, as bits.
export const NX = 1;
export const XX = 2;
export const CH = 4;
const GT = 8;
const LT = 16;
const INCR = 32;

const NX_WITH_XX = new CommandError('ERR XX and NX options at the same time are not compatible');
const CLASHING_COMPARISONS = new CommandError('ERR GT, LT, and/or NX options at the same time are not compatible');
const SEVERAL_INCREMENTS = new CommandError('ERR INCR option supports a single increment-element pair');
const NOT_A_NUMBER = new CommandError('ERR resulting score is not a number (NaN)');

export const zadd = command({
  name: 'zadd',
  summary: 'Add members to a sorted set, or change their scores.',
  syntax: 'key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]',
  since: '1.2.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  memberIndex: -1,
  run: (call) => addScores(call, 0),
});

export const zincrby = command({
  name: 'zincrby',
  summary: "Add to a member's score in a sorted set.",
  syntax: 'key increment member',
  since: '1.2.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  memberIndex: -1,
  run: (call) => addScores(call, INCR),
});

/** The bit of the option at an argument, or 0. */
export function addOptionAt(args: Args, index: number): number {
  if (index >= args.count) return 0;
  if (args.lengthAt(index) !== 2) return args.lengthAt(index) === 4 && args.is(index, 'incr') ? INCR : 0;
  const word = args.at(index);
  if (word.is('nx')) return NX;
  if (word.is('xx')) return XX;
  if (word.is('ch')) return CH;
  if (word.is('gt')) return GT;
  return word.is('lt') ? LT : 0;
}

/** Adds the members at `first`, and every `step`-th argument from there, and replies. Returns whether any changed. */
export function addMembers(
  { args, db, reply }: Call,
  options: number,
  first: number,
  step: number,
  scoreFor: (args: Args, memberIndex: number) => number,
): boolean {
  // Every score is checked before anything changes.
  const firstScore = scoreFor(args, first);
  for (let i = first + step; i < args.count; i += step) scoreFor(args, i);
  const set = db.editOrCreate(args.at(1), SortedSetType);
  set.expect(Math.ceil((args.count - first) / step));
  let added = 0;
  let changes = 0;
  for (let i = first; i < args.count; i += step) {
    const outcome = put(set, args.at(i), i === first ? firstScore : scoreFor(args, i), options);
    if (outcome === 'added') added++;
    if (outcome !== 'kept') changes++;
  }
  reply.integer(options & CH ? changes : added);
  if (changes > 0) db.changed(set, 'zadd', changes);
  return changes > 0;
}

function addScores(call: Call, givenOptions: number): void {
  const { args } = call;
  let options = givenOptions;
  let first = 2;
  for (let option = addOptionAt(args, first); option !== 0; option = addOptionAt(args, ++first)) options |= option;
  const rest = args.count - first;
  if (rest === 0 || rest % 2 !== 0) throw SYNTAX_ERROR;
  if (options & NX && options & XX) throw NX_WITH_XX;
  if ((options & NX && options & (GT | LT)) || (options & GT && options & LT)) throw CLASHING_COMPARISONS;
  if (options & INCR) {
    if (rest > 2) throw SEVERAL_INCREMENTS;
    return increment(call, args.at(first + 1), args.double(first), options);
  }
  addMembers(call, options, first + 1, 2, scoreBefore);
}

function scoreBefore(args: Args, memberIndex: number): number {
  return args.double(memberIndex - 1);
}

function put(set: SortedSetValue, member: Slice, score: number, options: number): 'added' | 'rescored' | 'kept' {
  const found = set.find(member);
  if (!found) {
    if (options & XX) return 'kept';
    set.add(member, score);
    return 'added';
  }
  const oldScore = found.score();
  if (score === oldScore || !allowsUpdate(options, oldScore, score)) return 'kept';
  set.rescoreFound(member, score);
  return 'rescored';
}

function increment({ args, db, reply }: Call, member: Slice, amount: number, options: number): void {
  const set = db.editOrCreate(args.at(1), SortedSetType);
  set.expect(1);
  const found = set.find(member);
  if (options & (found ? NX : XX)) return reply.null();
  if (!found) {
    set.add(member, amount);
    db.changed(set, 'zincr');
    return reply.double(amount);
  }
  const oldScore = found.score();
  const score = oldScore + amount;
  if (Number.isNaN(score)) throw NOT_A_NUMBER;
  if (!allowsUpdate(options, oldScore, score)) return reply.null();
  if (score !== oldScore) {
    set.rescoreFound(member, score);
    db.changed(set, 'zincr');
  }
  reply.double(score);
}

function allowsUpdate(options: number, oldScore: number, score: number): boolean {
  if (options & GT) return score > oldScore;
  return options & LT ? score < oldScore : !(options & NX);
}
