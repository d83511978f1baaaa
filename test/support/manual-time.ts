import type { Clock, Timer } from '../../src/engine/host.ts';

const MAX_TURNS = 100_000;

/** A clock and an event loop that move only when a test moves them. */
export class ManualTime {
  #nowMs = Date.UTC(2030, 0, 1);
  #tasks: (() => void)[] = [];
  readonly #alarms = new Set<{ atMs: number; task: () => void }>();

  readonly clock: Clock = { nowMs: () => this.#nowMs, nowUs: () => this.#nowMs * 1000 };

  readonly timer: Timer = {
    nowMs: () => this.#nowMs,
    soon: (task) => void this.#tasks.push(task),
    after: (delayMs, task) => {
      const alarm = { atMs: this.#nowMs + Math.max(1, Math.ceil(delayMs)), task };
      this.#alarms.add(alarm);
      return () => this.#alarms.delete(alarm);
    },
  };

  /** Runs one turn of the loop. */
  turn(): void {
    const tasks = this.#tasks;
    this.#tasks = [];
    for (const task of tasks) task();
  }

  /** Runs turns until nothing is left to do at this moment. */
  settle(): void {
    for (let turns = 0; this.#tasks.length > 0; turns++) {
      if (turns === MAX_TURNS) throw new Error('the engine never comes to rest');
      this.turn();
    }
  }

  /** Lets time pass, with every timer firing on the way. */
  advance(ms: number): void {
    const endMs = this.#nowMs + ms;
    for (;;) {
      const [due] = [...this.#alarms].filter(({ atMs }) => atMs <= endMs).sort((a, b) => a.atMs - b.atMs);
      if (!due) break;
      this.#alarms.delete(due);
      this.#nowMs = Math.max(this.#nowMs, due.atMs);
      due.task();
      this.settle();
    }
    this.#nowMs = endMs;
  }

  /** Moves the clock without firing any timer, so that nothing expires in the background. */
  jump(ms: number): void {
    this.#nowMs += ms;
  }
}
