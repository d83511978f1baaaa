import { runAfter } from '#runtime/timers';
import { encodeLatin1 } from '../../protocol/bytes.ts';
import { type CommandPart, encodeCommand } from '../../protocol/encode-command.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { ReplyQueue } from '../../protocol/reply-queue.ts';
import type { Responder } from '../ask.ts';
import type { Words } from './backend.ts';

export interface Connection extends Responder {
  readonly isOpen: boolean;
  /** The next reply or push. */
  read(): Promise<RespValue>;
  close(): void;
}

/** Connects to a node and logs in, or rejects within a few seconds with a message for the user. */
export type Dial = (address: string) => Promise<Connection>;

/** What an embedded server's `connect()` gives, on any host. */
interface ByteStream {
  write(bytes: Uint8Array): unknown;
  on(event: 'data', listener: (bytes: Uint8Array) => void): unknown;
  on(event: 'close', listener: () => void): unknown;
  destroy(): unknown;
}

/** A connection to a server in this process or page. */
export class StreamConnection implements Connection {
  readonly #stream: ByteStream;
  readonly #replies = new ReplyQueue(() => this.#stream.destroy());

  constructor(stream: ByteStream) {
    this.#stream = stream;
    stream.on('data', (bytes) => this.#replies.push(bytes));
    stream.on('close', () => this.#replies.fail(new Error('Server closed the connection')));
  }

  get isOpen(): boolean {
    return this.#replies.isOpen;
  }

  send(command: readonly CommandPart[]): Promise<RespValue> {
    if (this.isOpen) this.#stream.write(encodeCommand(command));
    return this.read();
  }

  read(): Promise<RespValue> {
    return this.#replies.read();
  }

  close(): void {
    this.#replies.fail(new Error('The connection is closed'));
  }
}

export function sendWords(connection: Connection, words: Words): Promise<RespValue> {
  return connection.send(words.map((word) => encodeLatin1(word)));
}

/** Closes the connection if the work on it takes too long, since a late reply would go to the next command. */
export async function within<Result>(limitMs: number, connection: Connection, work: Promise<Result>): Promise<Result> {
  let isLate = false;
  const cancel = runAfter(limitMs, () => {
    isLate = true;
    connection.close();
  });
  try {
    return await work;
  } catch (error) {
    throw isLate ? new Error(`The server did not answer within ${limitMs / 1000} s`) : error;
  } finally {
    cancel();
  }
}

/** Closes the connection if the signal is aborted during the work. */
export async function unlessAborted<Result>(
  signal: AbortSignal | undefined,
  connection: Connection,
  work: () => Promise<Result>,
): Promise<Result> {
  const close = (): void => connection.close();
  if (signal?.aborted) close();
  signal?.addEventListener('abort', close);
  return work().finally(() => signal?.removeEventListener('abort', close));
}
