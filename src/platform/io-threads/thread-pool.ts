import type { PortListener } from '../listener.ts';
import { IoThread, type ThreadParts } from './io-thread.ts';
import type { Listening } from './messages.ts';

/** A server's I/O threads. They start with the first listener, and every one of them accepts on each. */
export class ThreadPool {
  readonly #size: number;
  readonly #parts: ThreadParts;
  readonly #keepAliveSeconds = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #threads: IoThread[] = [];
  #lastListener = 0;

  constructor(size: number, parts: ThreadParts) {
    this.#size = size;
    this.#parts = parts;
  }

  set keepAliveSeconds(seconds: number) {
    Atomics.store(this.#keepAliveSeconds, 0, seconds);
  }

  async listen(host: string, port: number, backlog: number): Promise<PortListener> {
    const { default: source } = await import('./worker.ts?bundle');
    const threads = this.#threads;
    while (threads.length < this.#size)
      threads.push(new IoThread(threads.length + 1, source, this.#keepAliveSeconds, this.#parts));
    const listener = ++this.#lastListener;
    // The last thread goes first: the others may still be copying the first one's descriptor.
    const close = async (): Promise<void> => {
      for (const thread of threads.toReversed()) await Promise.allSettled([thread.ask({ type: 'unlisten', listener })]);
    };
    const [first, ...others] = threads;
    const bound = (await first.ask({ type: 'listen', listener, host, port, backlog })) as Listening;
    try {
      await Promise.all(others.map((thread) => thread.ask({ type: 'share', listener, fd: bound.fd, backlog })));
    } catch (error) {
      await close();
      throw error;
    }
    return { port: bound.port, close };
  }

  async stop(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.stop()));
  }
}
