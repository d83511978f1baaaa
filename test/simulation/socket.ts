import type { Link, LinkListener } from '../../src/engine/host.ts';
import type { Network } from './network.ts';

/** A process on some host. */
export interface SocketOwner {
  readonly host: string;
  /** Runs a task in the process: at once, after its pause, or never if it has died. */
  run(task: () => void): void;
}

/** The share of writes that arrive in two pieces. */
const SPLIT_RATE = 0.03;
const END = Buffer.alloc(0);

/** One end of a simulated TCP connection. */
export class SimulatedSocket implements Link {
  readonly kind = 'tcp';
  readonly fd = -1;
  readonly isLocal = true;
  readonly owner: SocketOwner;
  readonly localHost: string;
  readonly localPort: number;
  readonly localAddress: string;
  readonly remoteAddress: string;
  listener: LinkListener | undefined;
  isClosed = false;
  readonly #network: Network;
  readonly #remoteHost: string;
  #peer: SimulatedSocket | undefined;
  /** Written, and not yet read by the peer. */
  readonly #outbox: Buffer[] = [];
  #outboxBytes = 0;
  /** How many of those are travelling or waiting to be read. Later ones follow them. */
  #sentCount = 0;
  #isPaused = false;
  #onResume: (() => void) | undefined;

  constructor(network: Network, owner: SocketOwner, localPort: number, remoteHost: string, remotePort: number) {
    this.#network = network;
    this.#remoteHost = remoteHost;
    this.owner = owner;
    this.localHost = owner.host;
    this.localPort = localPort;
    this.localAddress = `${owner.host}:${localPort}`;
    this.remoteAddress = `${remoteHost}:${remotePort}`;
    network.sockets.add(this);
  }

  get unsentBytes(): number {
    return Math.max(0, this.#outboxBytes - this.#network.windowBytes);
  }

  join(peer: SimulatedSocket, onOpen: () => void): void {
    this.#peer = peer;
    this.#tell(onOpen);
    this.#send();
  }

  write(bytes: Buffer, length: number): boolean {
    if (this.isClosed || length === 0) return false;
    const { random } = this.#network;
    const copy = Buffer.allocUnsafe(length);
    bytes.copy(copy, 0, 0, length);
    const splitAt = random.fraction() < SPLIT_RATE ? random.below(length) : 0;
    if (splitAt > 0) this.#outbox.push(copy.subarray(0, splitAt), copy.subarray(splitAt));
    else this.#outbox.push(copy);
    this.#outboxBytes += length;
    this.#send();
    return false;
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    if (this.#onResume) this.#network.time.after(0, this.#onResume);
    this.#onResume = undefined;
  }

  end(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#network.sockets.delete(this);
    this.#outbox.push(END);
    this.#send();
    this.resume();
  }

  /** What the kernel has taken is still delivered. */
  destroy(): void {
    if (this.isClosed) return;
    while (this.unsentBytes > 0 && this.#outbox.length > this.#sentCount)
      this.#outboxBytes -= (this.#outbox.pop() as Buffer).length;
    this.end();
  }

  /** Breaks the connection and loses what was under way from here. The peer learns of it when a packet gets through. */
  reset(): void {
    this.#outbox.length = 0;
    this.#outboxBytes = 0;
    this.fail('Connection reset by peer');
  }

  fail(cause: string): void {
    this.#tell(() => {
      this.destroy();
      this.listener?.closed(cause);
    });
  }

  #tell(event: () => void): void {
    this.owner.run(() => {
      if (!this.isClosed) event();
    });
  }

  #send(): void {
    const peer = this.#peer;
    if (!peer || this.#sentCount > 0 || this.#outbox.length === 0) return;
    this.#sentCount = this.#outbox.length;
    this.#network.carry(this.localHost, this.#remoteHost, () => this.#deliver(peer));
  }

  #deliver(peer: SimulatedSocket): void {
    if (peer.isClosed) return;
    peer.owner.run(() => {
      const hadUnsent = this.unsentBytes > 0;
      for (; this.#sentCount > 0 && !peer.#isPaused && !peer.isClosed; this.#sentCount--) {
        const bytes = this.#outbox.shift();
        this.#outboxBytes -= bytes?.length ?? 0;
        if (bytes === END) peer.fail('Connection closed by peer');
        else if (bytes) peer.listener?.data(bytes);
      }
      if (hadUnsent && this.unsentBytes === 0) this.#tell(() => this.listener?.drained?.());
      if (this.#sentCount > 0) peer.#onResume = () => this.#deliver(peer);
      else this.#send();
    });
  }
}
