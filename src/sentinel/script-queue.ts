import type { Timer } from '../engine/host.ts';
import type { Program, Programs } from '../engine/programs.ts';
import type { Timings } from './config/timings.ts';

const MAX_QUEUED = 256;
const MAX_RUNNING = 16;
const MAX_ATTEMPTS = 10;
/** The exit code with which a script asks to be run again. */
const TRY_AGAIN = 1;

export interface ScriptJob {
  /** The path, and then the arguments. */
  readonly argv: readonly string[];
  attempts: number;
  /** When it started, or will at the earliest. */
  startMs: number;
  program: Program | undefined;
}

export interface ScriptQueueParts {
  readonly programs: Programs;
  readonly directory: string;
  readonly timer: Timer;
  readonly timings: Timings;
  warn(event: string, text: string): void;
}

/** The notification and reconfiguration scripts that run or wait to. */
export class ScriptQueue {
  jobs: ScriptJob[] = [];
  readonly #parts: ScriptQueueParts;

  constructor(parts: ScriptQueueParts) {
    this.#parts = parts;
  }

  get runningCount(): number {
    return this.jobs.filter(({ program }) => program).length;
  }

  canRun(path: string): boolean {
    return this.#parts.programs.isExecutable(this.#parts.directory, path);
  }

  /** An empty path means no script. A full queue drops the oldest job that is waiting. */
  add(path: string, args: readonly string[]): void {
    if (path === '') return;
    this.jobs.push({ argv: [path, ...args], attempts: 0, startMs: 0, program: undefined });
    if (this.jobs.length <= MAX_QUEUED) return;
    const oldest = this.jobs.findIndex(({ program }) => !program);
    this.jobs.splice(oldest, 1);
  }

  tick(): void {
    if (this.jobs.length === 0) return;
    const { programs, directory, timer } = this.#parts;
    const nowMs = timer.nowMs();
    this.jobs = this.jobs.filter((job) => this.#supervise(job, nowMs));
    const due = this.jobs.filter(({ program, startMs }) => !program && startMs <= nowMs);
    for (const job of due.slice(0, MAX_RUNNING - this.runningCount)) {
      job.attempts++;
      job.startMs = nowMs;
      job.program = programs.start(directory, job.argv[0], job.argv.slice(1));
    }
  }

  /** Returns whether the job stays in the queue. */
  #supervise(job: ScriptJob, nowMs: number): boolean {
    const { timings, warn } = this.#parts;
    const { program, argv } = job;
    if (!program) return true;
    if (!program.outcome) {
      if (nowMs - job.startMs <= timings['script-max-runtime']) return true;
      warn('-script-timeout', `${argv[0]} ${program.pid}`);
      program.kill();
      return true;
    }
    const { exitCode, signal } = program.outcome;
    if ((signal !== 0 || exitCode === TRY_AGAIN) && job.attempts < MAX_ATTEMPTS) {
      job.program = undefined;
      job.startMs = nowMs + timings['script-retry-delay'] * 2 ** (job.attempts - 1);
      return true;
    }
    if (signal !== 0 || exitCode !== 0) warn('-script-error', `${argv[0]} ${signal} ${exitCode}`);
    return false;
  }
}
