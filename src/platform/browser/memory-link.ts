import { runSoon } from '#runtime/timers';
import type { Link, LinkListener } from '../../engine/host.ts';
import { copyBytes } from '../../protocol/bytes.ts';
import type { EventLoop } from '../event-loop.ts';

export const LOOPBACK = '127.0.0.1';

/** One end of a connection between two servers in a page. As with TCP, what was written before a close still arrives. */
export class MemoryLink implements Link {
  readonly kind = 'tcp';
  readonly localHost = LOOPBACK;
  readonly localAddress: string;
  readonly remoteAddress: string;
  readonly isLocal = true;
  readonly fd = -1;
  unsentBytes = 0;
  isClosed = false;
  readonly peer: MemoryLink;
  readonly #arrived: Uint8Array[] = [];
  #owner: { readonly loop: EventLoop; readonly listener: LinkListener; readonly onGone: () => void } | undefined;
  #isPaused = false;
  #isScheduled = false;

  /** Makes the other end too. */
  constructor(localPort: number, remotePort: number, peer?: MemoryLink) {
    this.localAddress = `${LOOPBACK}:${localPort}`;
    this.remoteAddress = `${LOOPBACK}:${remotePort}`;
    this.peer = peer ?? new MemoryLink(remotePort, localPort, this);
  }

  /** Until this is called, what arrives waits. */
  attach(loop: EventLoop, listener: LinkListener, onGone: () => void): void {
    this.#owner = { loop, listener, onGone };
    if (this.isClosed) onGone();
    this.#deliverSoon();
  }

  write(bytes: Uint8Array, length: number): boolean {
    if (this.isClosed || this.peer.isClosed) return false;
    this.unsentBytes += length;
    this.peer.#arrived.push(copyBytes(bytes.subarray(0, length)));
    this.peer.#deliverSoon();
    return false;
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#deliverSoon();
  }

  end(): void {
    this.destroy();
  }

  destroy(): void {
    this.isClosed = true;
    this.#arrived.length = 0;
    this.#owner?.onGone();
    this.peer.#deliverSoon();
  }

  fail(cause: string): void {
    const wasClosed = this.isClosed;
    this.destroy();
    const owner = this.#owner;
    if (!wasClosed) owner?.loop.run(() => owner.listener.closed(cause));
  }

  tell(event: (listener: LinkListener) => void): void {
    const owner = this.#owner;
    if (!this.isClosed) owner?.loop.run(() => event(owner.listener));
  }

  #deliverSoon(): void {
    if (this.#isScheduled || this.isClosed) return;
    this.#isScheduled = true;
    runSoon(() => this.#deliver());
  }

  #deliver(): void {
    this.#isScheduled = false;
    if (!this.#owner) return;
    const { peer } = this;
    const hadUnsent = peer.unsentBytes > 0;
    while (!this.#isPaused && this.#arrived.length > 0) {
      const bytes = this.#arrived.shift() as Uint8Array;
      peer.unsentBytes -= bytes.length;
      this.tell((listener) => listener.data(bytes));
    }
    if (this.#arrived.length > 0) return;
    if (peer.isClosed) this.fail('Connection closed by peer');
    else if (hadUnsent) peer.tell((listener) => listener.drained?.());
  }
}
