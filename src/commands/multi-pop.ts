import type { Args } from '../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../protocol/command-error.ts';
import { INT64_MAX } from '../protocol/integer.ts';
import type { Slice } from '../protocol/slice.ts';
import { keyCountAt } from './counts.ts';

// What LMPOP, ZMPOP and their blocking forms share.

const NO_COUNT = new CommandError('ERR count should be greater than 0');

export interface MultiPop<End extends string> {
  readonly keys: Slice[];
  readonly end: End;
  readonly count: number;
}

/** Reads "numkeys key [key ...] end [COUNT count]", where `ends` are the keywords in lower case. */
export function multiPopAt<End extends string>(args: Args, index: number, ends: readonly End[]): MultiPop<End> {
  const endIndex = index + 1 + keyCountAt(args, index);
  const end = ends.find((keyword) => args.is(endIndex, keyword));
  if (end === undefined) throw SYNTAX_ERROR;
  const hasCount = args.is(endIndex + 1, 'count') && endIndex + 2 < args.count;
  const count = hasCount ? args.integerIn(endIndex + 2, 1, INT64_MAX, NO_COUNT) : 1;
  if (args.count > endIndex + (hasCount ? 3 : 1)) throw SYNTAX_ERROR;
  return { keys: args.range(index + 1, endIndex), end, count };
}
