import type { Link } from '../../engine/host.ts';
import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { ReplyParser, ReplySyntaxError, type RespValue } from '../../protocol/reply-parser.ts';
import type { Address } from '../config/names.ts';
import type { Self } from '../self.ts';

export type ReplyHandler = (reply: RespValue) => void;

/** No reply that a sentinel asks for comes near this, so a peer that sends more is not what it should be. */
const MAX_REPLY_BYTES = 16 * 1024 * 1024;

/** One connection to another server, which pairs replies with commands. Once closed it tells nobody anything. */
export class Conversation {
  state: 'connecting' | 'open' | 'closed' = 'connecting';
  readonly startedAtMs: number;
  readonly #link: Link;
  readonly #parser = new ReplyParser();
  readonly #handlers: (ReplyHandler | undefined)[] = [];
  readonly #onMessage: ReplyHandler | undefined;
  #bytesSinceReply = 0;

  /** `onMessage` takes what arrives unasked. */
  constructor(self: Self, address: Address, onMessage?: ReplyHandler) {
    this.startedAtMs = self.timer.nowMs();
    this.#onMessage = onMessage;
    this.#link = self.dial(address, {
      connected: () => {
        this.state = 'open';
      },
      data: (bytes) => this.#receive(bytes),
      closed: (cause) => {
        self.log('debug', `Lost the connection to ${address.host}:${address.port}: ${cause}`);
        this.close();
      },
    });
  }

  get pendingCount(): number {
    return this.#handlers.length;
  }

  get localHost(): string {
    return this.#link.localHost;
  }

  /** The words are latin1. */
  send(words: readonly string[], onReply?: ReplyHandler): void {
    if (this.state === 'closed') return;
    let frame = `*${words.length}\r\n`;
    for (const word of words) frame += `$${word.length}\r\n${word}\r\n`;
    this.#handlers.push(onReply);
    this.#link.write(encodeLatin1(frame), frame.length);
  }

  close(): void {
    this.state = 'closed';
    this.#handlers.length = 0;
    this.#link.destroy();
  }

  #receive(bytes: Uint8Array): void {
    this.#bytesSinceReply += bytes.length;
    if (this.#bytesSinceReply > MAX_REPLY_BYTES) return this.close();
    this.#parser.push(bytes);
    for (let reply = this.#next(); reply; reply = this.#next()) {
      this.#bytesSinceReply = 0;
      (this.#handlers.length > 0 ? this.#handlers.shift() : this.#onMessage)?.(reply);
    }
  }

  #next(): RespValue | undefined {
    try {
      return this.state === 'closed' ? undefined : this.#parser.next();
    } catch (error) {
      if (!(error instanceof ReplySyntaxError)) throw error;
      this.close();
      return undefined;
    }
  }
}

/** A string reply as latin1. */
export function textOf(reply: RespValue | undefined): string | undefined {
  return reply?.type === 'bulk' ? decodeLatin1(reply.value) : undefined;
}
