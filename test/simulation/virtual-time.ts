interface Alarm {
  readonly atMs: number;
  readonly order: number;
  task: (() => void) | undefined;
}

function isBefore(a: Alarm, b: Alarm): boolean {
  return a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);
}

/** Time that jumps from one task to the next. Tasks due at the same moment run in the order they were added. */
export class VirtualTime {
  nowMs = 0;
  /** A binary heap. */
  readonly #alarms: Alarm[] = [];
  #added = 0;

  /** Returns what cancels the task. */
  after(delayMs: number, task: () => void): () => void {
    const alarms = this.#alarms;
    const alarm: Alarm = { atMs: this.nowMs + delayMs, order: this.#added++, task };
    let at = alarms.length;
    for (; at > 0 && isBefore(alarm, alarms[(at - 1) >> 1]); at = (at - 1) >> 1) alarms[at] = alarms[(at - 1) >> 1];
    alarms[at] = alarm;
    return () => {
      alarm.task = undefined;
    };
  }

  /** Runs tasks until a promise settles or one of them throws. What a task's promises do happens before the next. */
  runUntil<T>(outcome: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let isOver = false;
      // A tick that a microtask asks for comes once no microtask is left.
      const afterMicrotasks = () => process.nextTick(step);
      const settled = Promise.resolve();
      const step = () => {
        if (isOver) return;
        try {
          this.#runNext();
          settled.then(afterMicrotasks);
        } catch (error) {
          reject(error);
        }
      };
      outcome.then(resolve, reject).finally(() => {
        isOver = true;
      });
      settled.then(afterMicrotasks);
    });
  }

  #runNext(): void {
    const alarms = this.#alarms;
    const [next] = alarms;
    if (!next) throw new Error('The scenario waits for something that can no longer happen');
    const last = alarms.pop() as Alarm;
    if (last !== next) {
      let at = 0;
      for (let child = 1; child < alarms.length; at = child, child = 2 * at + 1) {
        if (child + 1 < alarms.length && isBefore(alarms[child + 1], alarms[child])) child++;
        if (!isBefore(alarms[child], last)) break;
        alarms[at] = alarms[child];
      }
      alarms[at] = last;
    }
    this.nowMs = next.atMs;
    next.task?.();
  }
}
