import type { Timer } from '../host.ts';
import type { Stats } from './stats.ts';

class TurnFigures {
  count = 0;
  durationUs = 0;
  longestUs = 0;
  mostCommands = 0;
  /** Of the duration: before the replies, which is the AOF's write, and in the regular tick. */
  loggingUs = 0;
  tickUs = 0;
}

const LOAD_PERIOD_MS = 100;
/** A server that has worked for less than this in the present period and the last is mostly idle. */
const IDLE_WORK_US = 60_000;
/** Very many short turns make a server busy too. */
const MIN_TURN_WORK_US = 200;

/** Measures the turns of the event loop in which the server works, from its first work to its last reply. */
export class TurnMeter {
  figures = new TurnFigures();
  /** When the present turn began, or else the last. */
  startMs = 0;
  readonly #timer: Timer;
  readonly #stats: Stats;
  #isOpen = false;
  #commandsBefore = 0;
  #periodStartMs = 0;
  #periodWorkUs = 0;
  #earlierWorkUs = 0;

  constructor(timer: Timer, stats: Stats) {
    this.#timer = timer;
    this.#stats = stats;
    stats.wasReset.listen(() => {
      this.figures = new TurnFigures();
    });
  }

  get isMostlyIdle(): boolean {
    return this.#periodWorkUs + this.#earlierWorkUs < IDLE_WORK_US;
  }

  begin(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    this.startMs = this.#timer.nowMs();
    this.#commandsBefore = this.#stats.counters.commandsProcessed;
    if (this.startMs - this.#periodStartMs < LOAD_PERIOD_MS) return;
    this.#periodStartMs = this.startMs;
    this.#earlierWorkUs = this.#periodWorkUs;
    this.#periodWorkUs = 0;
  }

  /** Runs a part of a turn, and adds its time to one of the figures. */
  measure(figure: 'loggingUs' | 'tickUs', part: { emit(): void }): void {
    this.begin();
    const startMs = this.#timer.nowMs();
    part.emit();
    this.figures[figure] += (this.#timer.nowMs() - startMs) * 1000;
  }

  end(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    const { figures } = this;
    const durationUs = (this.#timer.nowMs() - this.startMs) * 1000;
    this.#periodWorkUs += Math.max(durationUs, MIN_TURN_WORK_US);
    figures.count++;
    figures.durationUs += durationUs;
    figures.longestUs = Math.max(figures.longestUs, durationUs);
    figures.mostCommands = Math.max(
      figures.mostCommands,
      this.#stats.counters.commandsProcessed - this.#commandsBefore,
    );
  }
}
