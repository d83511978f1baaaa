import { Signal } from '../../keyspace/signal.ts';
import type { Timer } from '../host.ts';
import type { TurnMeter } from '../reporting/turn-meter.ts';
import type { Connection } from './connection.ts';

const EARLY_SENDING_MS = 1;

class Batch {
  count = 0;
  // Counted rather than emptied, since V8 would give up the array's storage each time.
  readonly #connections: (Connection | undefined)[] = [];

  add(connection: Connection): void {
    connection.isQueued = true;
    this.#connections[this.count++] = connection;
  }

  send(): void {
    for (let i = 0; i < this.count; i++) {
      const connection = this.#connections[i] as Connection;
      this.#connections[i] = undefined;
      connection.isQueued = false;
      // A command that holds the engine has written only part of its reply.
      if (!connection.client.isRunning) connection.send();
    }
    this.count = 0;
  }
}

/** Replies leave once for each turn of the event loop, after the writes that they acknowledge are logged. */
export class SendQueue {
  /** The turn's commands have run. Whatever must precede their replies happens on this. */
  readonly beforeSend = new Signal();
  readonly #timer: Timer;
  readonly #turns: TurnMeter;
  readonly #runCommands: () => void;
  readonly #replies = new Batch();
  /** Sent last, so that publishers get their next messages ready meanwhile, and one write carries more of them. */
  readonly #pushes = new Batch();
  readonly #held = new Set<Connection>();
  #lastLoggedCommit: number | undefined = undefined;
  #isScheduled = false;

  constructor(timer: Timer, turns: TurnMeter, runCommands: () => void) {
    this.#turns = turns;
    this.#runCommands = runCommands;
    this.#timer = timer;
  }

  add(connection: Connection): void {
    this.#replies.add(connection);
    this.schedule();
  }

  addBehind(connection: Connection): void {
    this.#pushes.add(connection);
    this.schedule();
  }

  /** Makes sure that this turn ends with a flush. */
  schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.#turns.begin();
    // epoll keeps a socket at the head of its list until a poll finds it empty. Without one before the reply, that
    // client's next request could overtake what another had sent earlier. A busy server cannot spare the call.
    // Of 1,500 such races, the later request won 30 with the poll, 474 without it, and 448 on Redis 7.0.
    if (this.#timer.afterPoll && this.#turns.isMostlyIdle) this.#timer.afterPoll(this.flush);
    else this.#timer.soon(this.flush);
  }

  /** Like `schedule`, when nothing else is expected in this turn. Not waiting for its end saves a lone client a tenth. */
  flushAlone(): void {
    if (this.#isScheduled || this.#turns.isMostlyIdle) return this.schedule();
    this.#isScheduled = true;
    this.#turns.begin();
    this.flush();
  }

  /** The log has failed: a client with a write after this commit gets no replies for now. */
  holdRepliesAfter(commit: number): void {
    this.#lastLoggedCommit ??= commit;
  }

  /** Whether a connection's replies must wait, in which case it is remembered. */
  holds(connection: Connection): boolean {
    const { kind, lastCommit } = connection.client;
    if (this.#lastLoggedCommit === undefined || lastCommit <= this.#lastLoggedCommit || kind !== 'normal') return false;
    this.#held.add(connection);
    return true;
  }

  releaseHeld(): void {
    this.#lastLoggedCommit = undefined;
    for (const connection of this.#held) connection.sendSoon();
    this.#held.clear();
  }

  /**
   * Sends now, for a caller in the same process, which halves the cost of its command. One that calls again and again
   * would keep the event loop from turning, so after a millisecond its reply waits for the end of the turn.
   */
  sendEarly(nowMs: number): void {
    if (nowMs - this.#turns.startMs < EARLY_SENDING_MS) this.#send();
  }

  readonly flush = (): void => {
    this.#send();
    this.#isScheduled = false;
    this.#turns.end();
  };

  #send(): void {
    this.#runCommands();
    if (this.beforeSend.isHeard) this.#turns.measure('loggingUs', this.beforeSend);
    // Sending to one connection may queue another.
    while (this.#replies.count + this.#pushes.count > 0) {
      this.#replies.send();
      this.#pushes.send();
    }
  }
}
