import type { Args } from '../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../protocol/command-error.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const NOT_POSITIVE = new CommandError('ERR value is out of range, must be positive');
const NO_KEYS = new CommandError('ERR numkeys should be greater than 0');
const NEGATIVE_LIMIT = new CommandError("ERR LIMIT can't be negative");

/** How many elements to pop. Despite the error's wording, 0 is allowed. */
export function popCountAt(args: Args, index: number): number {
  return args.integerIn(index, 0, INT64_MAX, NOT_POSITIVE);
}

/** Reads "[LIMIT limit]" to the end of a command that counts an intersection. Infinite if there is none. */
export function limitFrom(args: Args, first: number): number {
  let limit = 0;
  for (let i = first; i < args.count; i += 2) {
    if (!args.is(i, 'limit') || i + 1 === args.count) throw SYNTAX_ERROR;
    limit = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_LIMIT);
  }
  return limit || Infinity;
}

/** The `numkeys` ahead of a list of keys. */
export function keyCountAt(args: Args, index: number): number {
  return args.integerIn(index, 1, INT64_MAX, NO_KEYS);
}
