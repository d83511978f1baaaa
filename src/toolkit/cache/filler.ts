import { nextTurn, sleep } from '#runtime/toolkit';
import { RedisUnreachableError } from '../errors.ts';
import { ignore, messageOf, type Report } from '../report.ts';
import { keepRenewing } from '../watchdog.ts';
import type { Claim, Entries } from './entries.ts';
import type { Source } from './source.ts';
import type { CacheStats } from './stats.ts';

const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;

/** What came of asking for a lease: the payload, now or when a load here ends, or nothing if another process loads. */
type Outcome = { readonly payload: string | Promise<string> } | { readonly failure: unknown } | undefined;

/**
 * Turns misses into payloads, with one load for each id across all processes.
 *
 * Callers share work, but never work that may predate an invalidation which they could know of. So they share a claim
 * only until it is sent, and a load only if Redis tells them that its lease still stands.
 */
export class Filler<Value> {
  readonly #entries: Entries;
  readonly #source: Source<Value>;
  readonly #stats: CacheStats;
  readonly #report: Report;
  readonly #loadsWhenDown: boolean;
  readonly #unsentClaims = new Map<string, Promise<Outcome>>();
  readonly #loadsByOwner = new Map<string, Promise<string>>();
  readonly #refreshes = new Map<string, Promise<unknown>>();
  readonly #bypasses = new Map<string, Promise<string>>();

  constructor(entries: Entries, source: Source<Value>, stats: CacheStats, report: Report, loadsWhenDown: boolean) {
    this.#entries = entries;
    this.#source = source;
    this.#stats = stats;
    this.#report = report;
    this.#loadsWhenDown = loadsWhenDown;
  }

  async fill(id: string): Promise<string> {
    for (let delayMs = 0; ; delayMs = Math.min(delayMs * 1.5 || FIRST_POLL_MS, LONGEST_POLL_MS)) {
      const outcome = await this.#claimAfter(id, delayMs);
      if (outcome) return 'payload' in outcome ? outcome.payload : this.bypass(id, outcome.failure);
    }
  }

  /** Like `fill` for each id, but those whose lease this call gets are loaded together. */
  async fillMany(ids: readonly string[]): Promise<string[]> {
    if (!this.#source.readsInBatches) return Promise.all(ids.map((id) => this.fill(id)));
    const claims = await Promise.all(ids.map((id) => this.#entries.claim(id, 'fill').catch(ignore)));
    const granted = ids.filter((_, index) => claims[index]?.state === 'granted');
    const reads = this.#source.readMany(granted).values();
    return Promise.all(
      claims.map((claim, index) => {
        if (claim?.state === 'fresh') return claim.payload;
        if (claim?.state !== 'granted') return this.fill(ids[index]);
        return this.#load(ids[index], claim.owner, reads.next().value as Promise<string>, 'fill');
      }),
    );
  }

  /** Reloads an entry in the background, unless someone is at it. */
  refresh(id: string): void {
    if (this.#refreshes.has(id)) return;
    const refresh = this.#entries
      .claim(id, 'refresh')
      .then(async (claim) => {
        if (claim.state === 'granted') await this.#load(id, claim.owner, this.#source.read(id), 'refresh');
      })
      .catch(this.#report)
      .finally(() => this.#refreshes.delete(id));
    this.#refreshes.set(id, refresh);
  }

  /** Reads the source without Redis, if `failure` is an outage and the options allow it. Otherwise throws `failure`. */
  bypass(id: string, failure: unknown): Promise<string> {
    this.#admitBypass(failure, 1);
    const running = this.#bypasses.get(id);
    if (running) return running;
    const read = this.#source.read(id).finally(() => {
      if (this.#bypasses.get(id) === read) this.#bypasses.delete(id);
    });
    this.#bypasses.set(id, read);
    return read;
  }

  bypassMany(ids: readonly string[], failure: unknown): Promise<string[]> {
    if (!this.#source.readsInBatches) return Promise.all(ids.map((id) => this.bypass(id, failure)));
    this.#admitBypass(failure, ids.length);
    return Promise.all(this.#source.readMany(ids));
  }

  /** Keeps later readers from sharing a read that has no lease to lose. */
  forget(id: string): void {
    this.#bypasses.delete(id);
  }

  async finishRefreshes(): Promise<void> {
    await Promise.all(this.#refreshes.values());
  }

  #admitBypass(failure: unknown, idCount: number): void {
    const isOutage = failure instanceof RedisUnreachableError || /^(OOM|MISCONF) /.test(messageOf(failure));
    if (!isOutage || !this.#loadsWhenDown) throw failure;
    this.#stats.bypassed += idCount;
    this.#report(failure);
  }

  #claimAfter(id: string, delayMs: number): Promise<Outcome> {
    let outcome = this.#unsentClaims.get(id);
    if (outcome) return outcome;
    outcome = (delayMs > 0 ? sleep(delayMs) : nextTurn()).then(() => {
      this.#unsentClaims.delete(id);
      return this.#entries.claim(id, 'fill').then(
        (claim) => this.#follow(id, claim),
        (failure) => ({ failure }),
      );
    });
    this.#unsentClaims.set(id, outcome);
    return outcome;
  }

  #follow(id: string, claim: Claim): Outcome {
    if (claim.state === 'fresh') return claim;
    if (claim.state === 'granted') return { payload: this.#load(id, claim.owner, this.#source.read(id), 'fill') };
    const payload = this.#loadsByOwner.get(claim.owner);
    return payload && { payload };
  }

  #load(id: string, owner: string, read: Promise<string>, purpose: 'fill' | 'refresh'): Promise<string> {
    const stopRenewing = keepRenewing(this.#entries.leaseMs, () => this.#entries.renew(id, owner));
    const load = read
      .finally(stopRenewing)
      .then(
        (payload) => this.#store(id, owner, payload),
        (error) => this.#fallBack(id, owner, error, purpose),
      )
      .finally(() => this.#loadsByOwner.delete(owner));
    this.#loadsByOwner.set(owner, load);
    return load;
  }

  /** The callers have their value whether or not Redis takes it. */
  async #store(id: string, owner: string, payload: string): Promise<string> {
    await this.#entries.store(id, owner, payload).catch((error) => {
      this.#report(error);
      this.#entries.abandon(id, owner).catch(ignore);
    });
    return payload;
  }

  async #fallBack(id: string, owner: string, error: unknown, purpose: 'fill' | 'refresh'): Promise<string> {
    const old = await this.#entries.abandon(id, owner).catch(ignore);
    if (!old) throw error;
    if (purpose === 'fill') this.#stats.staleServed++;
    this.#report(error);
    return old;
  }
}
