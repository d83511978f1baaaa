import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { type CommandPart, encodeCommand } from '../protocol/encode-command.ts';
import type { RespValue } from '../protocol/reply-parser.ts';
import { ReplyQueue } from '../protocol/reply-queue.ts';

export type Endpoint = ({ port: number; host?: string } | { path: string }) & { tls?: ConnectionOptions };

/**
 * A small client of respite or Redis. Replies and pushes alike are handed out in the order they
 * arrive, one for each `read` or `send`, and calls that are not awaited are pipelined.
 */
export class RedisConnection {
  readonly #socket: Socket;
  readonly #replies = new ReplyQueue(() => this.#socket.destroy());

  private constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => {
      // What nobody waits for stays with the server, so a slow subscriber's memory is bounded.
      if (!this.#replies.isAwaited) socket.pause();
      this.#replies.push(chunk);
    });
    // OpenSSL's messages are long, and their `reason` is the part that says something.
    socket.on('error', (cause: Error & { reason?: string }) =>
      this.#replies.fail(new Error(`Connection lost: ${cause.reason ?? cause.message}`, { cause })),
    );
    socket.on('end', () => this.#replies.fail(new Error('Server closed the connection')));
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
    return this.#replies.isOpen;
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
    this.#socket.resume();
    return this.#replies.read();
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
    this.#replies.fail(new Error('The connection is closed'));
  }
}
