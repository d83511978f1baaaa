import { Args } from '../../protocol/args.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Command } from '../dispatch/command.ts';
import type { CommandTable } from '../dispatch/command-table.ts';

export interface QueuedCommand {
  readonly command: Command;
  readonly args: Args;
}

/** A buffer takes no further command past this size, so growing copies little and the queue has no largest size. */
const CHUNK_BYTES = 1024 * 1024;
const WORD_BYTES = 4;

/**
 * The commands queued since MULTI. They lie in byte buffers, so the JavaScript heap does not grow with them:
 *
 *     command ID | argument count | length | bytes | length | bytes | ...     (numbers take 32 bits)
 */
export class Transaction implements Iterable<QueuedCommand> {
  /** How many commands are queued. */
  length = 0;
  heldBytes = 0;
  /** A command was refused when it was queued, so EXEC will run none. */
  isAborted = false;
  readonly #commands: CommandTable;
  readonly #chunks: ByteBuffer[] = [];

  constructor(commands: CommandTable) {
    this.#commands = commands;
  }

  add(command: Command, args: Args): void {
    if (this.isAborted) return;
    let recordBytes = WORD_BYTES * (2 + args.count);
    for (let i = 0; i < args.count; i++) recordBytes += args.lengthAt(i);
    const chunk = this.#chunkWithRoom(recordBytes);
    appendWord(chunk, command.id);
    appendWord(chunk, args.count);
    for (let i = 0; i < args.count; i++) {
      appendWord(chunk, args.lengthAt(i));
      chunk.append(args.at(i));
    }
    this.length++;
    this.heldBytes += recordBytes;
  }

  /** Each command's arguments are borrowed until the next is taken. */
  *[Symbol.iterator](): Iterator<QueuedCommand> {
    const args = new Args();
    for (const { block, length } of this.#chunks) {
      for (let at = 0; at < length; ) {
        const command = this.#commands.installed[block.view.getInt32(at, true)];
        const count = block.view.getInt32(at + WORD_BYTES, true);
        const base = at + 2 * WORD_BYTES;
        args.clear();
        args.locate(block, base);
        at = base;
        while (args.count < count) {
          const start = at + WORD_BYTES;
          at = start + block.view.getInt32(at, true);
          args.add(start - base, at - base);
        }
        yield { command, args };
      }
    }
  }

  #chunkWithRoom(bytes: number): ByteBuffer {
    let chunk = this.#chunks.at(-1);
    if (!chunk || chunk.length + bytes > CHUNK_BYTES) {
      chunk = new ByteBuffer();
      this.#chunks.push(chunk);
    }
    chunk.reserve(bytes);
    return chunk;
  }
}

function appendWord(chunk: ByteBuffer, value: number): void {
  chunk.block.view.setInt32(chunk.length, value, true);
  chunk.length += WORD_BYTES;
}

/** Whether a test holds for any of the commands, each as the guards see that call of it. */
export function anyCalled(calls: Iterable<QueuedCommand>, test: (command: Command) => boolean): boolean {
  for (const { command, args } of calls) if (test(command.asCalled(args))) return true;
  return false;
}
