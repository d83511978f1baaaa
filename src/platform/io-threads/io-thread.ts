import { Worker } from 'node:worker_threads';
import type { Transport } from '../../engine/host.ts';
import type { Stats } from '../../engine/reporting/stats.ts';
import type { Block } from '../../protocol/block.ts';
import { decodeUtf8 } from '../../protocol/bytes.ts';
import type { Receiver } from '../client-sockets.ts';
import type { EventLoop } from '../event-loop.ts';
import { Link } from './link.ts';
import { BACKLOG, BYTES, END, type Listening, OPEN, type Report, type Request, type ThreadData } from './messages.ts';
import { Ring } from './ring.ts';
import { type Outlet, ThreadTransport } from './thread-transport.ts';

const RING_BYTES = 1024 * 1024;

export interface ThreadParts {
  readonly loop: EventLoop;
  readonly stats: Stats;
  accept(transport: Transport): Receiver;
  /** Hears of a connection that could not be accepted. */
  onAcceptError(error: Error): void;
}

interface Asker {
  resolve(listening: Listening | undefined): void;
  reject(error: Error): void;
}

/** One I/O thread, seen from the command thread. */
export class IoThread {
  readonly #parts: ThreadParts;
  readonly #worker: Worker;
  readonly #outlet: Outlet;
  readonly #transports = new Map<number, ThreadTransport>();
  readonly #askers: Asker[] = [];
  #failure: Error | undefined;

  constructor(threadNumber: number, source: string, keepAliveSeconds: Int32Array, parts: ThreadParts) {
    const { loop, stats } = parts;
    const [toThread, fromThread] = [Ring.allocate(RING_BYTES), Ring.allocate(RING_BYTES)];
    const workerData: ThreadData = { toThread, fromThread, keepAliveSeconds };
    // The host application's loaders and preloaded modules have no business here.
    const env = { ...process.env, NODE_OPTIONS: '' };
    const worker = new Worker(source, { eval: true, workerData, execArgv: [], env });
    const link = new Link({
      incoming: fromThread,
      outgoing: toThread,
      onMessage: (kind, socket, block, start, end) => {
        try {
          if (!loop.isClosed) this.#take(kind, socket, block, start, end);
        } catch (error) {
          loop.onError(error);
        }
      },
      onRoom: () => loop.run(() => this.#sendWaiting()),
      wakePeer: () => worker.postMessage(null),
      // The send queue writes all of a turn's replies in one task. A test runner may have replaced `nextTick`.
      afterTurn: (task) => void Promise.resolve().then(task),
    });
    this.#parts = parts;
    this.#worker = worker;
    this.#outlet = { threadNumber, link, waiting: new Set(), countWrite: () => stats.ofThread(threadNumber).writes++ };
    worker.on('message', (report: Report | null) => (report ? this.#hear(report) : link.poll()));
    worker.on('error', (cause) => this.#fail(new Error('An I/O thread failed', { cause })));
    worker.on('exit', () => this.#fail(new Error('An I/O thread has ended')));
  }

  ask(request: Request): Promise<Listening | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#askers.push({ resolve, reject });
      this.#worker.postMessage(request);
    });
  }

  /** Once the loop is closed: lets the thread write the replies in its ring, then ends it and all its sockets. */
  async stop(): Promise<void> {
    this.#outlet.link.close();
    await Promise.allSettled([this.ask({ type: 'stop' })]);
    await this.#worker.terminate();
  }

  #take(kind: number, socket: number, block: Block, start: number, end: number): void {
    if (kind === OPEN) {
      const identity = JSON.parse(decodeUtf8(block.bytes, start, end));
      this.#transports.set(socket, new ThreadTransport(socket, identity, this.#outlet, this.#parts.accept));
      return;
    }
    // A write that was under way reports its end even after the socket has closed.
    const transport = this.#transports.get(socket);
    if (!transport) return;
    if (kind === BYTES) {
      this.#parts.stats.ofThread(this.#outlet.threadNumber).reads++;
      transport.receiver.receive(block, start, end);
    } else if (kind === BACKLOG) {
      transport.setBacklog(Number(decodeUtf8(block.bytes, start, end)));
      this.#sendWaiting();
    } else if (kind === END) {
      transport.receiver.inputEnded();
    } else {
      this.#transports.delete(socket);
      transport.discard();
      transport.receiver.peerGone();
    }
  }

  /** A transport with more to send joins the end of the set again, so they take turns. */
  #sendWaiting(): void {
    const { link, waiting } = this.#outlet;
    for (const transport of waiting) {
      if (!link.hasRoom()) return;
      transport.takeTurn();
    }
  }

  #hear(report: Report): void {
    if (report.type === 'done') return this.#askers.shift()?.resolve(report.listening);
    const error = Object.assign(new Error(), report.failure);
    if (report.type === 'failed') this.#askers.shift()?.reject(error);
    else this.#parts.onAcceptError(error);
  }

  #fail(error: Error): void {
    const { loop } = this.#parts;
    this.#failure ??= error;
    for (const asker of this.#askers.splice(0)) asker.reject(this.#failure);
    if (!loop.isClosed) loop.onError(error);
  }
}
