import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const NOT_POSITIVE = new CommandError('ERR value is out of range, must be positive');
const NO_KEYS = new CommandError('ERR numkeys should be greater than 0');

/** How many elements to pop. Despite the error's wording, 0 is allowed. */
export function popCountAt(args: Args, index: number): number {
  return args.integerIn(index, 0, INT64_MAX, NOT_POSITIVE);
}

/** The `numkeys` ahead of a list of keys. */
export function keyCountAt(args: Args, index: number): number {
  return args.integerIn(index, 1, INT64_MAX, NO_KEYS);
}
