import type { Args } from '../../protocol/args.ts';
import type { Command } from '../dispatch/command.ts';

export interface QueuedCommand {
  readonly command: Command;
  readonly args: Args;
}

/** About what the objects around a queued command take, so that many tiny ones count for what they are. */
const QUEUED_OVERHEAD_BYTES = 512;

/** The commands queued since MULTI. */
export class Transaction {
  readonly queue: QueuedCommand[] = [];
  heldBytes = 0;
  /** A command was refused when it was queued, so EXEC will run none. */
  isAborted = false;

  add(command: Command, args: Args): void {
    if (this.isAborted) return;
    this.queue.push({ command, args: args.copy() });
    this.heldBytes += args.byteLength + QUEUED_OVERHEAD_BYTES;
  }
}
