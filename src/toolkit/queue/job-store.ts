import type { Link } from '../redis/link.ts';
import * as scripts from './job-scripts.ts';

export interface ClaimedJob {
  readonly id: string;
  readonly payload: string;
  readonly attempt: number;
  /** Proves the claim. A worker whose job has gone to another can no longer touch it. */
  readonly receipt: string;
}

interface Burial {
  readonly id: string;
  readonly attempts: number;
  readonly error: string;
  readonly failedAtMs: number;
}

export interface QueueCounts {
  /** Jobs that wait for their time or for a worker. */
  readonly waiting: number;
  /** Jobs that a worker has claimed. Those of a dead worker count until another takes them. */
  readonly running: number;
  readonly dead: number;
}

export interface ClaimRequest {
  readonly receipt: string;
  readonly count: number;
  readonly visibilityMs: number;
  readonly maxAttempts: number;
  /** An earlier claim with this receipt got no answer, and may have taken jobs. */
  readonly isAgain: boolean;
}

export interface ClaimResult {
  readonly jobs: ClaimedJob[];
  readonly nextDueInMs: number;
  /** The next claim needs a new receipt. */
  readonly isReceiptSpent: boolean;
}

/** A queue's keys, and the atomic steps of a job's life. All times are the server's. */
export class JobStore {
  readonly #link: Link;
  readonly #keys: string[];

  constructor(link: Link, name: string) {
    this.#link = link;
    this.#keys = scripts.KEY_NAMES.map((part) => `queue:{${name}}:${part}`);
  }

  /** Calls `wake` when a job has come to the front. */
  listen(wake: () => void): () => void {
    const { driver } = this.#link;
    return driver.listen(driver.keyPrefix + this.#keys[0], wake);
  }

  /** Resolves to false if a job with this id waits or runs. */
  async add(id: string, payload: string, delayMs: number): Promise<boolean> {
    return (await this.#link.runOnce(scripts.ADD, this.#keys, [id, payload, delayMs])) === 1;
  }

  async claim({ receipt, count, visibilityMs, maxAttempts, isAgain }: ClaimRequest): Promise<ClaimResult> {
    const args = [receipt, count, visibilityMs, maxAttempts, isAgain ? 'again' : 'first'];
    const [rows, waitMs, isSpent] = await this.#link.runInTime<[string[][], number, number]>(
      scripts.CLAIM,
      this.#keys,
      args,
    );
    const jobs = rows.map(([id, payload, attempt]) => ({ id, payload, attempt: Number(attempt), receipt }));
    return { jobs, nextDueInMs: waitMs < 0 ? Infinity : Number(waitMs), isReceiptSpent: Number(isSpent) === 1 };
  }

  /** Frees the jobs of a claim that got no answer. */
  async giveBack(receipt: string): Promise<void> {
    await this.#link.runWhole(scripts.GIVE_BACK, this.#keys, [receipt, this.#link.timeoutMs]);
  }

  /** Counts the attempt and renews the claim. Resolves to false if another worker has taken the job. */
  async confirm({ id, receipt }: ClaimedJob, visibilityMs: number): Promise<boolean> {
    return (await this.#link.runOnce(scripts.CONFIRM, this.#keys, [id, receipt, visibilityMs])) === 1;
  }

  async renew({ id, receipt }: ClaimedJob, visibilityMs: number): Promise<boolean> {
    return Number(await this.#link.run(scripts.RENEW, this.#keys, [id, receipt, visibilityMs])) === 1;
  }

  async complete({ id, receipt }: ClaimedJob): Promise<void> {
    await this.#link.run(scripts.COMPLETE, this.#keys, [id, receipt]);
  }

  async retry({ id, receipt }: ClaimedJob, delayMs: number): Promise<void> {
    await this.#link.run(scripts.RETRY, this.#keys, [id, receipt, delayMs]);
  }

  async reschedule({ id, receipt }: ClaimedJob, delayMs: number, payload: string | undefined): Promise<void> {
    await this.#link.run(scripts.RESCHEDULE, this.#keys, [
      id,
      receipt,
      delayMs,
      ...(payload === undefined ? [] : [payload]),
    ]);
  }

  async bury({ id, receipt }: ClaimedJob, reason: string): Promise<void> {
    await this.#link.run(scripts.BURY, this.#keys, [id, receipt, reason]);
  }

  async cancel(id: string): Promise<boolean> {
    return (await this.#link.runOnce(scripts.CANCEL, this.#keys, [id])) === 1;
  }

  async counts(): Promise<QueueCounts> {
    const [waiting, running, dead] = (await this.#link.run<unknown[]>(scripts.COUNT, this.#keys)).map(Number);
    return { waiting, running, dead };
  }

  async dead(offset: number, count: number): Promise<(Burial & { payload: string })[]> {
    const letters = await this.#link.call<string[]>('lrange', this.#keys[4], offset, offset + count - 1);
    return letters.map((letter) => {
      const lineEnd = letter.indexOf('\n');
      return { ...JSON.parse(letter.slice(0, lineEnd)), payload: letter.slice(lineEnd + 1) };
    });
  }

  revive(count: number): Promise<number> {
    return this.#link.runOnce(scripts.REVIVE, this.#keys, [count]);
  }

  async discardDead(count: number): Promise<void> {
    await this.#link.runOnce(scripts.DISCARD, this.#keys, [count]);
  }
}
