import type { StageName } from '../lessons/stages.ts';
import type { TranscriptLine } from '../scripts/stage.ts';
import { StageWorker } from './stage-worker.ts';

/** The state from which a step starts: a fresh stage, and the scripts of the steps before it there. */
export interface StartingPoint {
  readonly stage: StageName;
  readonly earlier: readonly string[];
}

export interface PlayerState {
  readonly status: 'preparing' | 'ready' | 'running' | 'done' | 'stopped' | 'failed';
  readonly shown?: { readonly stage: StageName; readonly view: unknown };
  /** Whether that is the last view of servers that are gone. */
  readonly isStale?: boolean;
  readonly transcript: readonly TranscriptLine[];
  readonly problem?: string;
}

const MAX_LINES = 300;

/** Runs steps. A step always starts from its starting point, so to run it again is to go back and replay. */
export class Player {
  state: PlayerState = { status: 'preparing', transcript: [] };
  readonly #onChange: (state: PlayerState) => void;
  #current: { readonly worker: StageWorker; readonly stage: StageName; readonly history: string[] } | undefined;
  /** Counts what has been asked for, so that news of an earlier request is not taken for the latest one's. */
  #turn = 0;

  constructor(onChange: (state: PlayerState) => void) {
    this.#onChange = onChange;
  }

  prepare(point: StartingPoint): void {
    this.#update({ status: 'preparing', transcript: [], problem: undefined });
    this.#follow(this.#reach(point).worker, 'ready');
  }

  run(point: StartingPoint, script: string, isWatching: boolean): void {
    this.#update({ status: 'running', transcript: [], problem: undefined });
    const { worker, history } = this.#reach(point);
    history.push(script);
    worker.run(script, isWatching, this.#printer());
    this.#follow(worker, 'done');
  }

  /** Runs a script that is no step, on the stage as it is. */
  interject(script: string): void {
    if (!this.#current) return;
    const { worker } = this.#current;
    worker.run(script, false, this.#printer());
    this.#follow(worker, this.state.status);
  }

  stop(): void {
    this.#turn++;
    this.#current?.worker.end();
    this.#current = undefined;
    this.#update({ status: 'stopped', isStale: true });
  }

  #reach({ stage, earlier }: StartingPoint): { worker: StageWorker; history: string[] } {
    this.#turn++;
    const old = this.#current;
    const leadsThere =
      old?.stage === stage && !old.worker.hasFailed && old.history.every((script, at) => script === earlier[at]);
    if (!leadsThere) {
      old?.worker.end();
      this.#update({ isStale: true });
    }
    const show = (view: unknown): void => this.#update({ shown: { stage, view }, isStale: false });
    const current = leadsThere ? old : { worker: new StageWorker(stage, show), stage, history: [] as string[] };
    for (const script of earlier.slice(current.history.length)) {
      current.history.push(script);
      current.worker.run(script, false);
    }
    this.#current = current;
    return current;
  }

  #printer(): (line: TranscriptLine) => void {
    const turn = this.#turn;
    return (line) => {
      if (turn === this.#turn) this.#update({ transcript: [...this.state.transcript, line].slice(-MAX_LINES) });
    };
  }

  #follow(worker: StageWorker, status: PlayerState['status']): void {
    const turn = this.#turn;
    worker.finished.then(
      () => turn === this.#turn && this.#update({ status }),
      (error: Error) => turn === this.#turn && this.#update({ status: 'failed', problem: error.message }),
    );
  }

  #update(changes: Partial<PlayerState>): void {
    this.state = { ...this.state, ...changes };
    this.#onChange(this.state);
  }
}
