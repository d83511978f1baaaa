import { EvictionPolicyError, RedisUnreachableError } from '../errors.ts';
import { ignore } from '../report.ts';
import type { Link } from './link.ts';

const RECHECK_MS = 5000;

/** Refuses a server that may evict keys without a TTL. */
export class EvictionGuard {
  readonly #link: Link;
  readonly #atRisk: string;
  #isSafe: boolean;
  #recheckAt: number;
  #asking: Promise<void> | undefined;

  constructor(link: Link, atRisk: string, acceptEviction = false) {
    this.#link = link;
    this.#atRisk = atRisk;
    this.#isSafe = acceptEviction;
    this.#recheckAt = acceptEviction ? Infinity : 0;
  }

  /** Waits for the server's answer until it has once been good. After that, it asks now and then in the background. */
  async check(): Promise<void> {
    if (this.#isSafe && performance.now() < this.#recheckAt) return;
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = undefined;
    });
    if (this.#isSafe) this.#asking.catch(ignore);
    else await this.#asking;
  }

  async #ask(): Promise<void> {
    this.#recheckAt = performance.now() + RECHECK_MS;
    const masters = await this.#link.masters();
    const answers = await Promise.allSettled(masters.map((send) => send(['info', 'memory'])));
    // A server that forbids INFO reports nothing, and is taken on trust.
    const silences = answers.flatMap((answer) =>
      answer.status === 'rejected' && answer.reason instanceof RedisUnreachableError ? [answer.reason] : [],
    );
    if (silences.length === answers.length) throw silences[0];
    const policy = answers
      .map((answer) => answer.status === 'fulfilled' && riskyPolicy(`${answer.value}`))
      .find(Boolean);
    this.#isSafe = !policy;
    if (!policy) return;
    throw new EvictionPolicyError(
      `The server has maxmemory with maxmemory-policy ${policy}, so it may evict ${this.#atRisk}. ` +
        'Use noeviction or a volatile-* policy, or pass acceptEviction: true.',
    );
  }
}

function riskyPolicy(info: string): string | undefined {
  return /^maxmemory:[1-9]/m.test(info) ? /^maxmemory_policy:(allkeys-\S+)/m.exec(info)?.[1] : undefined;
}
