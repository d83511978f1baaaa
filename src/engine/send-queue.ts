import { Signal } from '../keyspace/signal.ts';
import type { Connection } from './connection.ts';
import type { Timer } from './host.ts';

/** Replies leave once for each turn of the event loop, after the writes that they acknowledge are logged. */
export class SendQueue {
  /** The turn's commands have run. Whatever must precede their replies happens on this. */
  readonly beforeSend = new Signal();
  readonly #timer: Timer;
  // Counted rather than emptied, since V8 would give up the array's storage each time.
  readonly #connections: (Connection | undefined)[] = [];
  #count = 0;
  #isScheduled = false;

  constructor(timer: Timer) {
    this.#timer = timer;
  }

  add(connection: Connection): void {
    connection.isQueued = true;
    this.#connections[this.#count++] = connection;
    this.schedule();
  }

  /** Makes sure that this turn ends with a flush. */
  schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.#timer.soon(this.flush);
  }

  readonly flush = (): void => {
    this.beforeSend.emit();
    for (let i = 0; i < this.#count; i++) {
      const connection = this.#connections[i] as Connection;
      this.#connections[i] = undefined;
      connection.isQueued = false;
      // A command that holds the engine has written only part of its reply.
      if (!connection.client.isRunning) connection.send();
    }
    this.#count = 0;
    this.#isScheduled = false;
  };
}
