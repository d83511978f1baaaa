import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { DoubleText } from '../protocol/double-text.ts';
import { writeCount } from '../protocol/encode-command.ts';
import { Slice } from '../protocol/slice.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../structures/freezing/freezer.ts';
import { CheckedListpack } from './packed.ts';
import { type Argument, CRLF, writeArgument, writeCommand } from './resp.ts';

/** A command takes elements until it has this many arguments, or bytes. */
const BATCH_ARGUMENTS = 128;
const BATCH_BYTES = 1024 * 1024;

/** Writes the commands that make one key. */
export class KeyCommands {
  readonly buffer: ByteBuffer;
  key = new Slice();
  /** Scratch space for types. */
  readonly pack = new CheckedListpack();
  readonly doubleText = new DoubleText();
  readonly #batch = new ByteBuffer();
  readonly #afterBatch = new ByteBuffer();
  #batchCommand = '';
  #batchArguments = 0;

  constructor(buffer: ByteBuffer) {
    this.buffer = buffer;
  }

  /** Writes a command, or its start if `more` arguments follow. */
  command(parts: readonly Argument[], more = 0): void {
    writeCommand(this.buffer, parts, more);
  }

  argument(argument: Argument): void {
    writeArgument(this.buffer, argument);
  }

  *frozenArgument({ length, chunks }: FrozenBytes): Walk {
    writeCount(this.buffer, '$', length);
    for (const chunk of chunks) yield this.buffer.append(chunk);
    this.buffer.appendText(CRLF);
  }

  /** Adds an element to a command like `SADD key ...`, which is written once it is full or `flush` is called. */
  batch(command: string, first: Argument, second?: Argument): void {
    const batch = this.#batch;
    this.#batchCommand = command;
    writeArgument(batch, first);
    if (second !== undefined) writeArgument(batch, second);
    this.#batchArguments += second === undefined ? 1 : 2;
    if (this.#batchArguments >= BATCH_ARGUMENTS || batch.length >= BATCH_BYTES) this.flush();
  }

  /** Has a command follow the one that the next element joins. */
  afterBatch(parts: readonly Argument[]): void {
    writeCommand(this.#afterBatch, parts);
  }

  flush(): void {
    if (this.#batchArguments === 0) return;
    this.command([this.#batchCommand, this.key], this.#batchArguments);
    this.#batchArguments = 0;
    this.#move(this.#batch);
    this.#move(this.#afterBatch);
  }

  #move(waiting: ByteBuffer): void {
    this.buffer.append(waiting.contents());
    waiting.length = 0;
  }
}
