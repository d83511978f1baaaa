import type { CommandPart, EmbeddedServer } from '../../../src/index.ts';
import { sleep } from '../../scripts/sleep.ts';
import type { ProcessLane } from './timeline.ts';

/** A program on some other machine. To Redis, its pause looks as a real one does: nothing comes from it meanwhile. */
export class Process {
  readonly name: string;
  readonly lane: ProcessLane;
  /** A client for commands, and for the toolkit. */
  readonly redis: Pick<EmbeddedServer, 'call' | 'connect'>;
  /** Every word that it has sent. One of them is the value of any lock that it holds. */
  readonly sentWords = new Set<string>();
  readonly #nowMs: () => number;
  #awake: Promise<void> = Promise.resolve();

  constructor(name: string, server: EmbeddedServer, nowMs: () => number) {
    this.name = name;
    this.lane = { name, fromMs: nowMs(), spans: [] };
    this.#nowMs = nowMs;
    this.redis = {
      connect: server.connect,
      call: async <Reply>(...command: CommandPart[]) => {
        await this.#awake;
        for (const word of command) this.sentWords.add(String(word));
        return server.call<Reply>(...command);
      },
    };
  }

  work(durationMs: number): Promise<void> {
    return this.#spend('working', durationMs);
  }

  pause(durationMs: number): Promise<void> {
    this.#awake = this.#spend('paused', durationMs);
    return this.#awake;
  }

  async #spend(kind: 'working' | 'paused', durationMs: number): Promise<void> {
    const span: ProcessLane['spans'][number] = { kind, fromMs: this.#nowMs() };
    this.lane.spans.push(span);
    await sleep(durationMs);
    span.toMs = this.#nowMs();
  }
}
