import type { Destination, LinkListener } from '../engine/host.ts';
import type { EventLoop } from '../platform/event-loop.ts';
import { SocketDialer } from '../platform/socket-dialer.ts';
import { SocketLink } from '../platform/socket-link.ts';

/** A node, as the network sees it. Those on the same side reach each other. */
export interface Station {
  readonly ports: readonly number[];
  side: symbol | undefined;
}

/** The network between the nodes of one topology. Each link between two is dialled by one, so that end can stall it. */
export class Switchboard {
  readonly stations: Station[] = [];
  readonly #stalled = new Set<Line>();

  dialerFor(station: Station): SocketDialer {
    return new StallingDialer((port) => {
      const other = this.stations.find(({ ports }) => ports.includes(port));
      return new Line(() => other !== undefined && other.side !== station.side, this.#stalled);
    });
  }

  move(stations: readonly Station[], side: symbol | undefined): void {
    for (const station of stations) station.side = side;
    for (const line of this.#stalled) line.flow();
  }
}

/** The traffic of one link in both directions. Like TCP, it loses nothing while the network is cut. */
class Line {
  readonly #isCut: () => boolean;
  readonly #stalled: Set<Line>;
  #waiting: (() => void)[] = [];

  constructor(isCut: () => boolean, stalled: Set<Line>) {
    this.#isCut = isCut;
    this.#stalled = stalled;
  }

  pass(event: () => void): void {
    if (this.#waiting.length === 0 && !this.#isCut()) return event();
    this.#waiting.push(event);
    this.#stalled.add(this);
  }

  flow(): void {
    if (this.#isCut()) return;
    for (const event of this.#waiting.splice(0)) event();
    this.#stalled.delete(this);
  }

  discard(): void {
    this.#waiting = [];
    this.#stalled.delete(this);
  }
}

class StallingDialer extends SocketDialer {
  readonly #lineTo: (port: number) => Line;

  constructor(lineTo: (port: number) => Line) {
    super();
    this.#lineTo = lineTo;
  }

  protected override createLink(
    to: Destination,
    loop: EventLoop,
    listener: LinkListener,
    onGone: () => void,
  ): SocketLink {
    const line = this.#lineTo(to.port);
    const tell = (event: () => void): void => line.pass(() => link.isClosed || loop.run(event));
    const stalling: LinkListener = {
      connected: () => tell(() => listener.connected?.()),
      data: (bytes) => tell(() => listener.data(bytes)),
      drained: () => tell(() => listener.drained?.()),
      closed: (cause) => listener.closed(cause),
    };
    const link = new StallingLink(line, to.isTls ? 'tls' : 'tcp', loop, stalling, onGone);
    return link;
  }
}

class StallingLink extends SocketLink {
  readonly #line: Line;

  constructor(line: Line, ...parts: ConstructorParameters<typeof SocketLink>) {
    super(...parts);
    this.#line = line;
  }

  override write(bytes: Buffer, length: number): boolean {
    const copy = Buffer.from(bytes.subarray(0, length));
    this.#line.pass(() => super.write(copy, length));
    return false;
  }

  override fail(error: unknown): void {
    if (!this.isClosed) this.#line.pass(() => super.fail(error));
  }

  override destroy(): void {
    this.#line.discard();
    super.destroy();
  }
}
