import type { Destination, Dialer, Link, LinkListener } from '../engine/host.ts';
import type { EventLoop } from '../platform/event-loop.ts';
import { copyBytes } from '../protocol/bytes.ts';
import type { Host } from '../server/host.ts';

/** A node, as the network sees it. Those on the same side reach each other. */
export interface Station {
  readonly ports: readonly number[];
  side: symbol | undefined;
}

/** The network between the nodes of one topology. Each link between two is dialled by one, so that end can stall it. */
export class Switchboard {
  readonly stations: Station[] = [];
  readonly #stalled = new Set<Line>();

  /** A host like the given one, whose links to the other stations a partition stalls. */
  wire(station: Station, host: Host): Host {
    const { dialer } = host;
    let serverLoop: EventLoop;
    const connect = (to: Destination, listener: LinkListener): Link => {
      const other = this.stations.find(({ ports }) => ports.includes(to.port));
      const line = new Line(() => other !== undefined && other.side !== station.side, this.#stalled);
      return dialThrough(line, serverLoop, dialer, to, listener);
    };
    return {
      ...host,
      dialer: { connect, resolve: (name, done) => dialer.resolve(name, done), close: () => dialer.close() },
      start(loop, config) {
        serverLoop = loop;
        host.start(loop, config);
      },
    };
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

/** Dials a link whose traffic passes a line, in both directions. */
function dialThrough(line: Line, loop: EventLoop, dialer: Dialer, to: Destination, listener: LinkListener): Link {
  let isClosed = false;
  const tell = (event: () => void): void => line.pass(() => isClosed || loop.run(event));
  const link = dialer.connect(to, {
    connected: () => tell(() => listener.connected?.()),
    data: (bytes) => tell(() => listener.data(bytes)),
    drained: () => tell(() => listener.drained?.()),
    closed: (cause) => tell(() => listener.closed(cause)),
  });
  const stalling: Partial<Link> = {
    write(bytes, length) {
      const copy = copyBytes(bytes.subarray(0, length));
      line.pass(() => link.write(copy, length));
      return false;
    },
    end() {
      isClosed = true;
      line.pass(() => link.end());
    },
    destroy() {
      isClosed = true;
      line.discard();
      link.destroy();
    },
    pause: () => link.pause(),
    resume: () => link.resume(),
  };
  // Its addresses and counts are the real link's, as they change.
  return Object.assign(Object.create(link), stalling);
}
