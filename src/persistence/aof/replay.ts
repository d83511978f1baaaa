import type { Client } from '../../engine/clients/client.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { ByteBuffer, MAX_BUFFER_BYTES } from '../../protocol/byte-buffer.ts';
import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { INCOMPLETE, ProtocolError, RequestParser } from '../../protocol/request-parser.ts';
import { quote } from '../../protocol/words.ts';
import type { DiskFile } from '../disk.ts';
import type { Loading } from '../loading.ts';
import { nextTurn } from '../pacing.ts';

export interface ReplayParts
  extends Pick<Engine, 'commands' | 'createClient' | 'dispatcher' | 'errorReplied' | 'executor'> {
  readonly timer: Engine['timer'];
  readonly log: Engine['log'];
  readonly loading: Loading;
}

const [CR, LF, HASH, ASTERISK] = encodeLatin1('\r\n#*');
const MAX_ANNOTATION_BYTES = 1024;
const MAX_LOGGED_ERRORS = 10;
/** A lack of memory, a transaction that did not run, or a form of a command or Lua that this server cannot take. */
const FATAL_ERROR =
  /^(OOM|EXECABORT|ERR (wrong number of arguments|syntax error|unsupported|invalid stream ID|Error compiling))\b/i;

/** The file holds something that is no command. */
export class BadFormatError extends Error {}

/** Runs the commands of one file through the dispatcher, as a client that must be obeyed. */
export class Replay {
  /** Where the last whole command or transaction ends. */
  validBytes = 0;
  readonly #parts: ReplayParts;
  readonly #path: string;
  readonly #client: Client;
  readonly #parser = new RequestParser({ maxBulkBytes: MAX_BUFFER_BYTES });
  readonly #input = new ByteBuffer();
  /** The file's offset of the input's first byte, and the place in the input of the command in hand. */
  #inputOffset = 0;
  #at = 0;
  #errorCount = 0;
  #failure: Error | undefined = undefined;

  constructor(parts: ReplayParts, path: string) {
    this.#parts = parts;
    this.#path = path;
    this.#client = parts.createClient('loader');
  }

  /** What followed the last whole command. */
  get leftover(): Uint8Array {
    return this.#input.contents().toBuffer();
  }

  async run(file: DiskFile, start: number, end: number): Promise<void> {
    const { errorReplied } = this.#parts;
    errorReplied.listen(this.#judgeError);
    await this.#read(file, start, end).finally(() => errorReplied.unlisten(this.#judgeError));
  }

  async #read(file: DiskFile, start: number, end: number): Promise<void> {
    const { dispatcher, loading, timer } = this.#parts;
    const input = this.#input;
    this.validBytes = this.#inputOffset = start;
    for (let position = start; position < end; ) {
      const wanted = Math.min(loading.pieceBytes, end - position);
      if (input.length + wanted > MAX_BUFFER_BYTES) this.#refuse('a command is too long');
      input.reserve(wanted);
      const count = await file.read(input.block.bytes.subarray(input.length, input.length + wanted), position);
      if (count === 0) return;
      input.length += count;
      position += count;
      await loading.advance(count);
      for (let isDone = false; !isDone; ) {
        while (dispatcher.isHeld) await nextTurn(timer);
        if (this.#failure) throw this.#failure;
        isDone = this.#runCommands();
        if (!isDone) await loading.delay.wait();
      }
      input.consume(this.#at);
      this.#inputOffset += this.#at;
      this.#at = 0;
    }
  }

  /** Returns false if it stopped early: for a delay, or because a script holds the engine. */
  #runCommands(): boolean {
    const { dispatcher, executor, loading } = this.#parts;
    const { length } = this.#input;
    executor.startTiming();
    while (this.#at < length) {
      const isCommand = this.#input.block.bytes[this.#at] !== HASH;
      const end = isCommand ? this.#parseCommand() : this.#skipAnnotation();
      if (end === INCOMPLETE) break;
      if (isCommand) this.#dispatch(this.#parser.args);
      this.#at = end;
      if (!this.#client.transaction || dispatcher.isHeld) this.validBytes = this.#inputOffset + end;
      if (dispatcher.isHeld || loading.delay.count(1)) return false;
    }
    return true;
  }

  #skipAnnotation(): number {
    const line = this.leftover.subarray(this.#at, this.#at + MAX_ANNOTATION_BYTES);
    if (line.includes(LF)) {
      this.#parts.loading.lastAnnotation = decodeLatin1(line, 1, line.indexOf(LF)).trimEnd();
      return this.#at + line.indexOf(LF) + 1;
    }
    return line.length < MAX_ANNOTATION_BYTES ? INCOMPLETE : this.#refuse('an annotation has no end');
  }

  #parseCommand(): number {
    const { block, length } = this.#input;
    if (block.bytes[this.#at] !== ASTERISK) this.#refuse("expected '*'");
    try {
      const end = this.#parser.parse(block, this.#at, length, true);
      if (end === INCOMPLETE) return end;
      if (this.#parser.args.count === 0) this.#refuse('a command has no name');
      if (block.bytes[end - 2] !== CR || block.bytes[end - 1] !== LF) this.#refuse('expected CRLF');
      return end;
    } catch (error) {
      if (error instanceof ProtocolError) this.#refuse(error.message);
      throw error;
    }
  }

  #dispatch(args: Args): void {
    const client = this.#client;
    client.reply.buffer.length = 0;
    this.#parts.loading.lastAnnotation = undefined;
    this.#parts.dispatcher.dispatch(client, args);
    if (this.#failure && !client.isRunning) throw this.#failure;
  }

  /** Redis goes on after any error, but some would lose data or put it in the wrong place. */
  readonly #judgeError = (client: Client, error: string): void => {
    if (client !== this.#client) return;
    const { command } = client;
    const place = `reading the append only file ${this.#place()}`;
    if (!command) {
      const name = quote(this.#parser.args.text(0).slice(0, 128)).slice(1, -1);
      this.#failure ??= new Error(`Unknown command '${name}' ${place}`);
      return;
    }
    const report = `The command '${command.name}' failed ${place}: ${error}`;
    if (command.name === 'select' || FATAL_ERROR.test(error)) this.#failure ??= new Error(report);
    else if (this.#errorCount++ < MAX_LOGGED_ERRORS) this.#parts.log('warning', `== CRITICAL == ${report}`);
  };

  #place(): string {
    return `${this.#path} at offset ${this.#inputOffset + this.#at}`;
  }

  #refuse(cause: string): never {
    throw new BadFormatError(
      `Bad file format reading the append only file ${this.#place()}: ${cause}. Make a backup of the AOF, then use redis-check-aof --fix on its manifest, or set aof-load-corrupt-tail-max-size.`,
    );
  }
}
