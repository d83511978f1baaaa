import type { StageName } from '../lessons/stages.ts';
import type { TranscriptLine } from '../scripts/stage.ts';
import type { StageNews, StageRequest } from './messages.ts';

type Print = (line: TranscriptLine) => void;

/** The page's end of a worker that holds one stage. Scripts run in turn, and none runs after one has failed. */
export class StageWorker {
  hasFailed = false;
  /** Settles when all that has been asked for is done. */
  finished: Promise<void>;
  readonly #worker = new Worker('worker.js', { type: 'module' });
  #hear: (news: StageNews) => void = () => {};

  constructor(stage: StageName, onView: (view: unknown) => void) {
    this.#worker.onmessage = ({ data }: MessageEvent<StageNews>) =>
      data.kind === 'view' ? onView(data.view) : this.#hear(data);
    this.#worker.onerror = ({ message = 'worker.js could not be loaded' }) =>
      this.#hear({ kind: 'ended', problem: message });
    this.finished = this.#ask({ kind: 'start', stage });
  }

  run(script: string, isWatching: boolean, print?: Print): void {
    this.finished = this.finished.then(() => this.#ask({ kind: 'run', script, isWatching }, print));
  }

  end(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }

  #ask(request: StageRequest, print?: Print): Promise<void> {
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => {
      this.#hear = (news) => {
        if (news.kind === 'line') print?.(news.line);
        if (news.kind !== 'ended') return;
        if (news.problem === undefined) return resolve();
        this.hasFailed = true;
        reject(new Error(news.problem));
      };
    });
  }
}
