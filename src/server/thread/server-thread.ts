import { Worker } from 'node:worker_threads';
import { apiError, withCode } from '../api-error.ts';
import type { ServerOptions } from '../embedding/api.ts';
import type { OpenPipe, PipeListener } from '../embedding/pipe.ts';
import {
  type FromThread,
  type Method,
  type ThreadData,
  type ToThread,
  unpackError,
  unpooled,
  type Whereabouts,
} from './messages.ts';

interface Caller {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The application's side of a server that runs in a worker thread. */
export class ServerThread {
  whereabouts!: Whereabouts;
  /** Resolves once the thread has ended, to the error that stopped the server if one did. */
  readonly closed: Promise<Error | undefined>;
  readonly #worker: Worker;
  readonly #log: ServerOptions['log'];
  readonly #pipes = new Map<number, PipeListener>();
  readonly #callers = new Map<number, Caller>();
  #onStarted: () => void = () => {};
  #lastId = 0;
  #failure: Error | undefined = apiError('RESPITE_CRASHED', "The server's thread ended unexpectedly");
  #isClosed = false;

  private constructor(source: string, { log, thread: _, ...options }: ServerOptions) {
    const workerData: ThreadData = { options, hasLog: log !== undefined };
    this.#log = log;
    // The application's flags may preload code, which is meant for its own threads.
    this.#worker = new Worker(source, { eval: true, workerData, execArgv: [] });
    this.#worker.on('message', (message: FromThread) => this.#receive(message));
    this.#worker.on('error', (error) => {
      this.#failure = withCode('RESPITE_CRASHED', error);
    });
    this.closed = new Promise((resolve) =>
      this.#worker.on('exit', () => {
        this.#hangUp();
        resolve(this.#failure);
      }),
    );
  }

  static async start(options: ServerOptions): Promise<ServerThread> {
    const { default: source } = await import('./program.ts?bundle');
    const thread = new ServerThread(source, options);
    await new Promise<void>((resolve, reject) => {
      thread.#onStarted = resolve;
      void thread.closed.then(reject);
    });
    return thread;
  }

  readonly openPipe: OpenPipe = (kind, listener) => {
    const pipe = this.#newId();
    this.#pipes.set(pipe, listener);
    this.#post({ type: 'open', pipe, kind });
    return {
      write: (bytes) => this.#post({ type: 'write', pipe, bytes: unpooled(bytes.toBuffer()) }),
      taken: () => this.#post({ type: 'taken', pipe }),
      end: () => this.#post({ type: 'end', pipe }),
      destroy: () => {
        this.#pipes.delete(pipe);
        this.#post({ type: 'destroy', pipe });
      },
    };
  };

  async invoke<Result>(method: Method, args: readonly unknown[]): Promise<Result> {
    // Calls that were made before this one are sent first.
    await undefined;
    const id = this.#newId();
    this.#post({ type: 'invoke', id, method, args });
    return new Promise((resolve, reject) => this.#callers.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    // A server that has stopped by itself has nothing left to save, and `closed` tells why it stopped.
    const failure = await this.invoke<undefined>('close', []).catch((error: Error) =>
      this.#isClosed ? undefined : error,
    );
    await this.closed;
    if (failure) throw failure;
  }

  #newId(): number {
    if (this.#isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
    return ++this.#lastId;
  }

  #post(message: ToThread): void {
    if (!this.#isClosed) this.#worker.postMessage(message);
  }

  #receive(message: FromThread): void {
    switch (message.type) {
      case 'data':
        return this.#pipes.get(message.pipe)?.data(message.bytes);
      case 'pipe-closed':
        this.#pipes.get(message.pipe)?.closed(message.isAbrupt);
        return void this.#pipes.delete(message.pipe);
      case 'log':
        return this.#log?.(message.line);
      case 'whereabouts':
        this.whereabouts = message.whereabouts;
        return this.#onStarted();
      case 'result':
        if (message.failure) this.#callers.get(message.id)?.reject(unpackError(message.failure));
        else this.#callers.get(message.id)?.resolve(message.value);
        return void this.#callers.delete(message.id);
      case 'stopped':
        this.#failure = message.failure && unpackError(message.failure);
        return void this.#worker.terminate();
    }
  }

  #hangUp(): void {
    this.#isClosed = true;
    for (const listener of this.#pipes.values()) listener.closed(true);
    for (const { reject } of this.#callers.values()) reject(apiError('RESPITE_CLOSED', 'The server is closed'));
    this.#pipes.clear();
    this.#callers.clear();
  }
}
