import { Duplex } from 'node:stream';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Transport } from '../../engine/host.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { setImmediate } from '../../platform/real-timers.ts';
import { Block } from '../../protocol/block.ts';
import { apiError } from '../api-error.ts';
import type { Server } from '../server.ts';

/** The server's end. To the engine it is a local client like any other, bound by passwords and limits. */
class StreamTransport implements Transport {
  readonly kind = 'unix';
  readonly remoteAddress: string;
  readonly localAddress = 'in-process:0';
  readonly fd = -1;
  readonly isLocal = true;
  unsentBytes = 0;
  readonly #stream: Duplex;

  constructor(stream: Duplex, number: number) {
    this.#stream = stream;
    this.remoteAddress = `in-process:${number}`;
  }

  write(bytes: Buffer, length: number): boolean {
    const copy = Buffer.from(bytes.subarray(0, length));
    this.unsentBytes += length;
    // The client's listeners must not run inside the engine.
    setImmediate(() => this.#stream.push(copy));
    return false;
  }

  end(): void {
    setImmediate(() => this.#stream.push(null));
  }

  destroy(): void {
    setImmediate(() => this.#stream.destroy());
  }
}

/** A client's end of a connection without a socket. */
export class InProcessStream extends Duplex {
  readonly #loop: EventLoop;
  readonly #transport: StreamTransport;
  readonly #connection: Connection;

  constructor({ engine, loop }: Server, number: number) {
    if (loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
    super({ allowHalfOpen: false });
    this.#loop = loop;
    this.#transport = new StreamTransport(this, number);
    this.#connection = engine.connections.accept(this.#transport);
  }

  // Clients that expect a socket call these.

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    this.#loop.soon(() => this.#connection.receive(new Block(bytes), 0, bytes.length));
    done();
  }

  override _final(done: () => void): void {
    this.#loop.soon(() => this.#connection.inputEnded());
    done();
  }

  override _read(): void {
    if (this.#transport.unsentBytes === 0) return;
    this.#transport.unsentBytes = 0;
    this.#loop.soon(() => this.#connection.drained());
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#loop.soon(() => this.#connection.peerGone());
    done(error);
  }
}
