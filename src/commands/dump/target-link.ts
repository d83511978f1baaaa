import type { Destination, Dialer, Link, Timer } from '../../engine/host.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { type CommandPart, encodeCommand } from '../../protocol/encode-command.ts';
import { ReplyParser, type RespValue } from '../../protocol/reply-parser.ts';

/** A step of a Hold, which waits for the network. */
export type Waiting<Result = void> = Generator<Promise<unknown>, Result, unknown>;

export const CANNOT_CONNECT = new CommandError('IOERR error or timeout connecting to the client');
const CANNOT_WRITE = new CommandError('IOERR error or timeout writing to target instance');
const CANNOT_READ = new CommandError('IOERR error or timeout reading to target instance');
/** The timeout is for a stall, not for the whole transfer: it starts anew after each piece. */
const PIECE_BYTES = 64 * 1024;

/** MIGRATE's connection to one server. A wait that fails closes it and throws a CommandError. */
export class TargetLink {
  timeoutMs = 0;
  lastUsedMs = 0;
  /** The database that the target is known to have selected. */
  dbIndex: number | undefined;
  isClosed = false;
  hasTimedOut = false;
  readonly #link: Link;
  readonly #timer: Timer;
  readonly #parser = new ReplyParser();
  #isConnected = false;
  #owedReplies = 0;
  #replies: RespValue[] = [];
  #wake: (() => void) | undefined;

  constructor(dialer: Dialer, timer: Timer, destination: Destination) {
    this.#timer = timer;
    this.#link = dialer.connect(destination, {
      connected: () => {
        this.#isConnected = true;
        this.#wake?.();
      },
      data: (bytes) => this.#receive(bytes),
      drained: () => this.#wake?.(),
      closed: () => this.close(),
    });
  }

  *send(command: readonly CommandPart[]): Waiting {
    const bytes = encodeCommand(command);
    this.#owedReplies++;
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      yield* this.#until(() => !this.isClosed && this.#link.unsentBytes < PIECE_BYTES, CANNOT_WRITE);
      const piece = bytes.subarray(at, at + PIECE_BYTES);
      this.#link.write(piece, piece.length);
    }
  }

  *awaitReplies(): Waiting {
    yield* this.#until(() => this.#owedReplies === 0, CANNOT_READ);
  }

  /** The replies since the last call, in order. Those that came before a failure are there too. */
  takeReplies(): RespValue[] {
    const replies = this.#replies;
    this.#replies = [];
    return replies;
  }

  close(): void {
    this.isClosed = true;
    this.#link.destroy();
    this.#wake?.();
  }

  #receive(bytes: Uint8Array): void {
    try {
      this.#parser.push(bytes);
      for (let reply = this.#parser.next(); reply; reply = this.#parser.next()) {
        // A reply that nobody asked for would later pass for the receipt of a key.
        if (this.#owedReplies === 0) return this.close();
        this.#owedReplies--;
        this.#replies.push(reply);
        this.#wake?.();
      }
    } catch {
      this.close();
    }
  }

  *#until(isDone: () => boolean, failure: CommandError): Waiting {
    while (!isDone()) {
      if (this.isClosed) throw this.#isConnected ? failure : CANNOT_CONNECT;
      yield this.#nextEvent();
    }
  }

  #nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#wake = undefined;
        cancel();
        resolve();
      };
      const giveUp = (): void => {
        if (this.#wake !== wake) return;
        this.hasTimedOut = true;
        this.close();
      };
      // If it is this process that has stalled, the answer may be waiting to be read.
      const cancel = this.#timer.after(this.timeoutMs, () => this.#timer.soon(giveUp));
      this.#wake = wake;
    });
  }
}
