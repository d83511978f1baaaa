import type { ServerResponse } from 'node:http';
import type { VouchedTransport } from '../../engine/acl/vouched-transport.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Connections } from '../../engine/clients/connections.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { addressesOf } from '../../platform/socket-transport.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { HttpError } from '../http-error.ts';
import { CommandBatch } from './command-batch.ts';
import { endsReply, type ReplyToken, ReplyTokenizer } from './reply-tokens.ts';

/** How much of a pipeline runs in one turn of the loop, as one read of a socket would. */
const FEED_BYTES = 64 * 1024;
/** A smaller response is sent whole, with its length. */
const FLUSH_BYTES = 64 * 1024;
/** Node's fetch, and many proxies, drop a response that stays silent for minutes. */
const HEARTBEAT_MS = 30_000;

interface Question {
  repliesLeft: number;
  take(token: ReplyToken): void;
  resolve(): void;
  reject(error: unknown): void;
}

/** One HTTP request as a client of the engine. It has a connection of its own, so nothing is left for the next. */
export class Exchange implements VouchedTransport {
  readonly kind = 'tcp';
  readonly fd = -1;
  readonly isRest = true;
  readonly remoteAddress: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly userName: string;
  readonly response: ServerResponse;
  /** The part of the response's body that has not been sent. */
  readonly out = new ByteBuffer();
  /** The one command that changes a connection's state and may run now. */
  permittedCommand = '';
  /** Its commands may only join a transaction's queue. */
  mustQueue = false;
  readonly #loop: EventLoop;
  readonly #tokenizer = new ReplyTokenizer();
  readonly #connection: Connection;
  #question: Question | undefined;
  #isEventStream = false;
  #stopHeartbeat: (() => void) | undefined;

  constructor(response: ServerResponse, userName: string, connections: Connections, loop: EventLoop) {
    const addresses = addressesOf(response.req.socket, 'tcp');
    this.remoteAddress = addresses.remoteAddress;
    this.localAddress = addresses.localAddress;
    this.isLocal = addresses.isLocal;
    this.userName = userName;
    this.response = response;
    this.#loop = loop;
    this.#connection = connections.accept(this);
    response.on('close', () => {
      this.#stopHeartbeat?.();
      loop.run(() => this.#connection.peerGone());
    });
  }

  /** Rejects if the engine has turned the connection away. */
  async requireAdmission(): Promise<void> {
    if (this.#connection.state === 'open') return;
    const refusal = (await this.firstError(new CommandBatch(), 1)) ?? '';
    throw new HttpError(refusal.startsWith('WRONGPASS') ? 401 : 503, refusal);
  }

  /** Runs commands, and resolves once `take` has had their replies. */
  ask(batch: CommandBatch, take: Question['take'], replyCount = batch.count): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#question = { repliesLeft: replyCount, take, resolve, reject };
      if (this.#connection.state === 'closed') this.destroy();
      else this.#loop.run(() => this.#feed(batch.bytes, 0));
    });
  }

  /** Runs commands whose replies matter only if they are errors. */
  async firstError(batch: CommandBatch, replyCount = batch.count): Promise<string | undefined> {
    let error: string | undefined;
    const take = ({ type, content }: ReplyToken): void => {
      if (type === 'error') error ??= content.toString();
    };
    await this.ask(batch, take, replyCount);
    return error;
  }

  /** From now on whatever is written leaves at once. */
  startEventStream(): void {
    this.#isEventStream = true;
    this.response.setHeader('Content-Type', 'text/event-stream');
    const beat = (): void => {
      this.#stopHeartbeat = this.#loop.after(HEARTBEAT_MS, beat);
      if (this.response.headersSent && !this.response.writableEnded) this.response.write(':\n\n');
    };
    beat();
  }

  finish(): void {
    this.response.end(this.#takeOutput());
  }

  // The engine's side.

  get unsentBytes(): number {
    return this.response.writableLength;
  }

  write(bytes: Uint8Array, length: number): boolean {
    const question = this.#question;
    if (!question) return false;
    try {
      for (const token of this.#tokenizer.read(bytes.subarray(0, length))) {
        question.take(token);
        if (endsReply(token)) question.repliesLeft--;
      }
    } catch (error) {
      this.#settle()?.reject(error);
      return false;
    }
    if (question.repliesLeft === 0) this.#settle()?.resolve();
    else if (this.#isEventStream || this.out.length >= FLUSH_BYTES)
      this.response.write(this.#takeOutput(), () => this.#loop.run(() => this.#connection.drained()));
    return false;
  }

  end(): void {
    if (this.#isEventStream && this.response.headersSent) this.#settle()?.resolve();
    else this.#fail();
  }

  destroy(): void {
    if (this.unsentBytes === 0) this.end();
    else this.#fail();
  }

  #fail(): void {
    this.#settle()?.reject(new HttpError(503, 'ERR the connection was closed before the reply came'));
  }

  #feed(input: ByteBuffer, start: number): void {
    const end = Math.min(start + FEED_BYTES, input.length);
    this.#connection.receive(input.block, start, end);
    if (end < input.length) this.#loop.soon(() => this.#feed(input, end));
  }

  #settle(): Question | undefined {
    const question = this.#question;
    this.#question = undefined;
    return question;
  }

  #takeOutput(): Uint8Array {
    const { length } = this.out;
    return this.out.release().bytes.subarray(0, length);
  }
}
