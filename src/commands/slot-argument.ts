import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { SLOT_COUNT } from '../protocol/slots.ts';

const INVALID_SLOT = new CommandError('ERR Invalid or out of range slot');

export function slotAt(args: Args, index: number): number {
  return args.integerIn(index, 0, SLOT_COUNT - 1, INVALID_SLOT);
}
