import type { Command } from '../../engine/dispatch/command.ts';
import type { Args } from '../../protocol/args.ts';
import { Slice } from '../../protocol/slice.ts';

const REDACTED = Slice.of('(redacted)');

/** An argument as others may see it: never a password. */
export function shownArgument({ spec }: Command, args: Args, index: number): Slice {
  return index > 0 && spec.isSecret?.(args, index) ? REDACTED : args.at(index);
}
