import type { Args } from '../../protocol/args.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { HEAD, type Side, TAIL } from '../../values/list/list-value.ts';

// Words for the two ends of a list, indexed by Side.

export const SIDE_KEYWORDS = ['left', 'right'] as const;
export const SIDE_NAMES = ['head', 'tail'] as const;
export const PUSH_EVENTS = ['lpush', 'rpush'] as const;
export const POP_EVENTS = ['lpop', 'rpop'] as const;
export const POP_COMMANDS = ['LPOP', 'RPOP'] as const;

export function sideAt(args: Args, index: number, keywords: readonly [string, string] = SIDE_KEYWORDS): Side {
  if (args.is(index, keywords[HEAD])) return HEAD;
  if (args.is(index, keywords[TAIL])) return TAIL;
  throw SYNTAX_ERROR;
}
