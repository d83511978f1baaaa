import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { type CommandPart, encodeCommand } from '../protocol/encode-command.ts';
import { ReplyParser, type RespValue } from '../protocol/reply-parser.ts';

export type Endpoint = ({ port: number; host?: string } | { path: string }) & { tls?: ConnectionOptions };

interface Reader {
  resolve(reply: RespValue): void;
  reject(error: Error): void;
}

/**
 * A small client of respite or Redis. Replies and pushes alike are handed out in the order they
 * arrive, one for each `read` or `send`, and calls that are not awaited are pipelined.
 */
export class RedisConnection {
  readonly #socket: Socket;
  readonly #parser = new ReplyParser();
  #readers: Reader[] = [];
  #served = 0;
  #failure: Error | undefined;

  private constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => {
      this.#parser.push(chunk);
      // What nobody waits for stays with the server, so a slow subscriber's memory is bounded.
      if (this.#readers.length === 0) socket.pause();
      this.#deliver();
    });
    // OpenSSL's messages are long, and their `reason` is the part that says something.
    socket.on('error', (cause: Error & { reason?: string }) =>
      this.#fail(new Error(`Connection lost: ${cause.reason ?? cause.message}`, { cause })),
    );
    socket.on('end', () => this.#fail(new Error('Server closed the connection')));
  }

  /** The signal ends the attempt, or later the connection. */
  static async open(endpoint: Endpoint, signal?: AbortSignal): Promise<RedisConnection> {
    const address =
      'path' in endpoint ? { path: endpoint.path } : { port: endpoint.port, host: endpoint.host ?? '127.0.0.1' };
    const servername = address.host && !isIP(address.host) ? address.host : undefined;
    const socket = endpoint.tls
      ? (await import('node:tls')).connect({ ...address, servername, ...endpoint.tls })
      : connect(address);
    if (signal) addAbortSignal(signal, socket);
    await once(socket, endpoint.tls ? 'secureConnect' : 'connect');
    return new RedisConnection(socket.setNoDelay());
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  /** Sends a command without asking for its reply. */
  write(command: readonly CommandPart[]): void {
    if (!this.#socket.writableCorked) {
      this.#socket.cork();
      process.nextTick(() => this.#socket.uncork());
    }
    this.#socket.write(encodeCommand(command));
  }

  /** The next reply or push. Rejects only if the connection is lost. */
  read(): Promise<RespValue> {
    return new Promise((resolve, reject) => {
      this.#readers.push({ resolve, reject });
      this.#socket.resume();
      this.#deliver();
    });
  }

  /** Sends a command and reads what comes next, be it an error reply. */
  send(command: readonly CommandPart[]): Promise<RespValue> {
    this.write(command);
    return this.read();
  }

  /** Like `send`, but an error reply rejects. */
  async call(...command: CommandPart[]): Promise<RespValue> {
    const reply = await this.send(command);
    if (reply.type === 'error') throw new Error(reply.value);
    return reply;
  }

  /** Hands over the paused socket, for traffic that is not requests and replies. No reply may be on its way. */
  takeSocket(): Socket {
    return this.#socket.removeAllListeners('data').pause();
  }

  close(): void {
    this.#fail(new Error('The connection is closed'));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#socket.destroy();
    this.#deliver();
  }

  #deliver(): void {
    while (this.#served < this.#readers.length) {
      const reply = this.#nextReply();
      if (reply) this.#readers[this.#served++].resolve(reply);
      else if (this.#failure) this.#readers[this.#served++].reject(this.#failure);
      else break;
    }
    if (this.#served * 2 >= this.#readers.length) {
      this.#readers = this.#readers.slice(this.#served);
      this.#served = 0;
    }
  }

  #nextReply(): RespValue | undefined {
    try {
      return this.#parser.next();
    } catch (error) {
      this.#failure ??= error as Error;
      this.#socket.destroy();
      return undefined;
    }
  }
}
