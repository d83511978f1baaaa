import { Signal } from '../keyspace/signal.ts';
import type { Hold } from './dispatch/command.ts';
import type { Pauses } from './dispatch/pauses.ts';
import type { Log, Timer } from './host.ts';

export interface ShutdownOptions {
  /** Overrides whether a snapshot is written. */
  readonly save?: boolean;
  /** Skips the wait for replicas. */
  readonly now?: boolean;
  /** Exits even if a step fails. */
  readonly force?: boolean;
  /** Waits for work that would otherwise refuse the shutdown. */
  readonly isPatient?: boolean;
}

/** Runs before the server exits, while every client waits. Throwing refuses the shutdown, unless that is forced. */
export type ShutdownStep = (options: ShutdownOptions) => void | Promise<void>;

const CATCH_UP_POLL_MS = 20;

/** How a server starts and stops. Features register what they must do then. */
export class Lifecycle {
  /** These run in order while the server listens already. One that rejects stops it. */
  readonly startUpSteps: (() => Promise<void>)[] = [];
  /** A shutdown pauses writes until all of these say yes, or its time is up. */
  readonly catchUps: (() => boolean)[] = [];
  readonly shutdownSteps: ShutdownStep[] = [];
  /** These run however the server closes, and only give back what it holds. */
  readonly closingSteps: (() => Promise<void>)[] = [];
  /** What FLUSHALL must do to the files before it replies. */
  afterFlushAll: () => Hold | undefined = () => undefined;
  /** The process was told to stop. */
  readonly signalled = new Signal<'SIGINT' | 'SIGTERM'>();
  /** A shutdown has passed every step, and the server must now close. */
  readonly exiting = new Signal();
  /** A shutdown was refused or aborted, and the server goes on. */
  readonly shutdownFailed = new Signal();
  catchUpTimeoutSeconds = 0;
  /** Whether the start-up steps are running, or data is being loaded. */
  isLoading = false;
  readonly #pauses: Pauses;
  readonly #timer: Timer;
  readonly #log: Log;
  #state: 'running' | 'waiting' | 'finishing' = 'running';
  #deadlineMs = 0;
  #cancelWait: (() => void) | undefined = undefined;

  constructor(pauses: Pauses, timer: Timer, log: Log) {
    this.#pauses = pauses;
    this.#timer = timer;
    this.#log = log;
  }

  /** How much longer a shutdown will wait at most, while one is waiting. */
  get catchUpLeftMs(): number | undefined {
    return this.#state === 'waiting' ? Math.max(0, Math.ceil(this.#deadlineMs - this.#timer.nowMs())) : undefined;
  }

  async startUp(): Promise<void> {
    this.isLoading = true;
    for (const step of this.startUpSteps) await step();
    this.isLoading = false;
  }

  /** Begins a shutdown, which ends in `exiting` or `shutdownFailed`. */
  shutDown(options: ShutdownOptions): void {
    if (this.#state === 'finishing' || (this.#state === 'waiting' && !options.now)) return;
    this.#log('notice', 'User requested shutdown...');
    // Half-loaded data must never replace what is on disk.
    const safeOptions = this.isLoading ? { ...options, save: false } : options;
    if (options.now || this.catchUpTimeoutSeconds === 0 || this.#hasCaughtUp()) return void this.#finish(safeOptions);
    this.#log('notice', 'Waiting for replicas before shutting down.');
    this.#state = 'waiting';
    this.#pauses.start('shutdown', 'write');
    this.#deadlineMs = this.#timer.nowMs() + this.catchUpTimeoutSeconds * 1000;
    this.#wait(safeOptions);
  }

  /** Calls off a shutdown that is still waiting, and returns whether there was one. */
  abortShutdown(): boolean {
    if (this.#state !== 'waiting') return false;
    this.#cancelWait?.();
    this.#carryOn();
    return true;
  }

  #hasCaughtUp(): boolean {
    return this.catchUps.every((hasCaughtUp) => hasCaughtUp());
  }

  #wait(options: ShutdownOptions): void {
    this.#cancelWait = this.#timer.after(CATCH_UP_POLL_MS, () => {
      if (this.#hasCaughtUp() || this.#timer.nowMs() >= this.#deadlineMs) void this.#finish(options);
      else this.#wait(options);
    });
  }

  async #finish(options: ShutdownOptions): Promise<void> {
    this.#cancelWait?.();
    this.#state = 'finishing';
    this.#pauses.start('shutdown', 'all');
    for (const step of this.shutdownSteps) {
      try {
        const pending = step(options);
        if (pending) await pending;
      } catch (error) {
        this.#log('warning', (error as Error).message);
        if (options.force) continue;
        this.#log('warning', 'Errors trying to shut down the server. Check the logs for more information.');
        return this.#carryOn();
      }
    }
    this.exiting.emit();
  }

  #carryOn(): void {
    this.#state = 'running';
    this.#pauses.end('shutdown');
    this.shutdownFailed.emit();
  }
}
