import type { Args } from '../../protocol/args.ts';
import { parseInt64 } from '../../protocol/integer.ts';

/** How a command uses a key, in Redis's terms: one of RO, RW, OW and RM, and then what it does with the data. */
export type KeyFlag =
  | ('RO' | 'RW' | 'OW' | 'RM')
  | ('access' | 'update' | 'insert' | 'delete')
  | ('not_key' | 'incomplete' | 'variable_flags');

/** Where some of a command's keys are, as COMMAND INFO describes it. */
export interface KeySpec {
  readonly flags: readonly KeyFlag[];
  readonly begin:
    | { readonly type: 'index'; readonly index: number }
    | { readonly type: 'keyword'; readonly keyword: string; readonly startFrom: number }
    | { readonly type: 'unknown' };
  readonly find:
    | { readonly type: 'range'; readonly lastKey: number; readonly step: number; readonly limit: number }
    | { readonly type: 'keynum'; readonly countOffset: number; readonly firstKey: number; readonly step: number }
    | { readonly type: 'unknown' };
}

export interface KeyReference {
  /** The key's place among the arguments. */
  readonly index: number;
  readonly flags: readonly KeyFlag[];
}

export function firstKey(...flags: KeyFlag[]): KeySpec {
  return keyAt(1, ...flags);
}

export function keyAt(index: number, ...flags: KeyFlag[]): KeySpec {
  return keyRange({ first: index, last: index }, ...flags);
}

/** Keys from `first` to `last`, which counts from the end if negative. */
export function keyRange(
  { first, last, step = 1 }: { first: number; last: number; step?: number },
  ...flags: KeyFlag[]
): KeySpec {
  const lastKey = last < 0 ? last : last - first;
  return { flags, begin: { type: 'index', index: first }, find: { type: 'range', lastKey, step, limit: 0 } };
}

/** Every argument from `first` on. */
export function keysFrom(first: number, ...flags: KeyFlag[]): KeySpec {
  return keyRange({ first, last: -1 }, ...flags);
}

/** A count at `index`, followed by that many keys. */
export function countedKeys(index: number, ...flags: KeyFlag[]): KeySpec {
  return { flags, begin: { type: 'index', index }, find: { type: 'keynum', countOffset: 0, firstKey: 1, step: 1 } };
}

/** Keys from `first` to `last`, which counts from the end if negative. */
export interface KeyRange {
  readonly first: number;
  readonly last: number;
  readonly step: number;
}

/** The index of a range's last key among so many arguments. */
export function lastKeyIndex({ last }: KeyRange, argCount: number): number {
  return last < 0 ? argCount + last : Math.min(last, argCount - 1);
}

/** Where the keys are, if that depends on nothing but the number of arguments. */
export function fixedKeyRanges(specs: readonly KeySpec[]): KeyRange[] | undefined {
  const ranges: KeyRange[] = [];
  for (const { begin, find } of specs) {
    if (begin.type !== 'index' || find.type !== 'range' || find.limit !== 0) return undefined;
    ranges.push({ first: begin.index, last: find.lastKey + (find.lastKey < 0 ? 0 : begin.index), step: find.step });
  }
  return ranges;
}

/** Which argument counts the keys that follow it, or 0 if none does. */
export function keyCountIndexOf(specs: readonly KeySpec[]): number {
  const begin = specs.find(({ find }) => find.type === 'keynum')?.begin;
  return begin?.type === 'index' ? begin.index : 0;
}

/** Keys that are evenly spaced, up to and including `last`. */
export interface KeyRun extends KeyRange {
  readonly flags: readonly KeyFlag[];
}

/** Up to this index, a list of the keys is quicker to make than a generator. */
const MAX_LISTED_INDEX = 1024;

/** The keys of some runs. A great many are made one at a time, and can be read only once. */
export function keysOfRuns(runs: readonly KeyRun[]): Iterable<KeyReference> {
  if (runs.some(({ last }) => last > MAX_LISTED_INDEX)) return generateKeys(runs);
  const keys: KeyReference[] = [];
  for (const { first, last, step, flags } of runs)
    for (let index = first; index <= last; index += step) keys.push({ index, flags });
  return keys;
}

function* generateKeys(runs: readonly KeyRun[]): Generator<KeyReference> {
  for (const { first, last, step, flags } of runs)
    for (let index = first; index <= last; index += step) yield { index, flags };
}

/** The keys that specs describe, or undefined if the arguments don't fit them. */
export function keysBySpecs(specs: readonly KeySpec[], args: Args): Iterable<KeyReference> | undefined {
  const runs: KeyRun[] = [];
  for (const { flags, begin, find } of specs) {
    if (begin.type === 'unknown' || find.type === 'unknown') return undefined;
    let first = begin.type === 'index' ? begin.index : afterKeyword(args, begin.keyword, begin.startFrom);
    if (first === 0) continue;
    let last: number;
    if (find.type === 'keynum') {
      const count = first + find.countOffset < args.count ? parseInt64(args.at(first + find.countOffset)) : undefined;
      if (count === undefined || count < 0) return undefined;
      first += find.firstKey;
      last = first + (Number(count) - 1) * find.step;
    } else if (find.lastKey >= 0) {
      last = first + find.lastKey;
    } else {
      last = (find.limit === 0 ? args.count : first + Math.floor((args.count - first) / find.limit)) + find.lastKey;
    }
    if (last >= args.count) return undefined;
    runs.push({ first, last, step: find.step, flags });
  }
  return keysOfRuns(runs);
}

/** The place after a keyword, or 0. A negative start searches backwards from the end. */
function afterKeyword(args: Args, keyword: string, startFrom: number): number {
  const step = Math.sign(startFrom);
  for (
    let index = startFrom < 0 ? args.count + startFrom : startFrom;
    index > 0 && index < args.count - 1;
    index += step
  ) {
    if (args.is(index, keyword.toLowerCase())) return index + 1;
  }
  return 0;
}
