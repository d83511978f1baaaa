import type { Socket } from 'node:net';
import type { Link, LinkListener } from '../engine/host.ts';
import type { EventLoop } from './event-loop.ts';
import { descriptorOf } from './socket-handle.ts';
import { addressesOf } from './socket-transport.ts';
import { describeSystemError } from './system-error.ts';

/** A connection with another server. An outgoing one exists before its socket does. */
export class SocketLink implements Link {
  readonly kind: 'tcp' | 'tls';
  remoteAddress = '';
  localAddress = '';
  localHost = '';
  isLocal = false;
  fd = -1;
  unsentBytes = 0;
  /** Whether its listener has heard the last of it. */
  isClosed = false;
  readonly #loop: EventLoop;
  readonly #listener: LinkListener;
  readonly #onGone: () => void;
  #socket: Socket | undefined;
  /** What was written before the connection was made. */
  #waiting: Buffer[] | undefined = [];
  #isPaused = false;

  constructor(kind: 'tcp' | 'tls', loop: EventLoop, listener: LinkListener, onGone: () => void) {
    this.kind = kind;
    this.#loop = loop;
    this.#listener = listener;
    this.#onGone = onGone;
  }

  /** Takes a socket that is connecting. */
  adopt(socket: Socket): void {
    this.#socket = socket;
    socket.once(this.kind === 'tls' ? 'secureConnect' : 'connect', () => this.#connected(socket));
    socket.on('data', (bytes: Buffer) => this.#tell(() => this.#listener.data(bytes)));
    socket.on('error', (error) => this.fail(error instanceof AggregateError ? error.errors[0] : error));
    socket.on('close', () => this.fail(new Error('Connection closed by peer')));
    if (this.#isPaused) socket.pause();
  }

  /** Takes a socket that another server has opened. */
  adoptAccepted(socket: Socket): void {
    this.adopt(socket);
    this.#connected(socket);
    socket.allowHalfOpen = false;
    socket.resume();
  }

  fail(error: unknown): void {
    const wasClosed = this.isClosed;
    this.destroy();
    if (!wasClosed) this.#loop.run(() => this.#listener.closed(describeSystemError(error)));
  }

  write(bytes: Buffer, length: number): boolean {
    if (this.isClosed) return false;
    const copy = Buffer.from(bytes.subarray(0, length));
    this.unsentBytes += length;
    if (this.#waiting) this.#waiting.push(copy);
    else this.#send(copy);
    return false;
  }

  pause(): void {
    this.#isPaused = true;
    this.#socket?.pause();
  }

  resume(): void {
    this.#isPaused = false;
    this.#socket?.resume();
  }

  end(): void {
    if (this.#waiting) return this.destroy();
    this.isClosed = true;
    this.#socket?.destroySoon();
  }

  destroy(): void {
    this.isClosed = true;
    this.#socket?.destroy();
    this.#onGone();
  }

  #connected(socket: Socket): void {
    Object.assign(this, addressesOf(socket, this.kind));
    this.localHost = socket.localAddress ?? '';
    this.fd = descriptorOf(socket);
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const bytes of waiting) this.#send(bytes);
    this.#tell(() => this.#listener.connected?.());
  }

  #send(bytes: Buffer): void {
    this.#socket?.write(bytes, (error) => {
      this.unsentBytes -= bytes.length;
      if (!error && this.unsentBytes === 0) this.#tell(() => this.#listener.drained?.());
    });
  }

  #tell(event: () => void): void {
    if (!this.isClosed) this.#loop.run(event);
  }
}
