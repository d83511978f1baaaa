import type { BloomFilter } from './bloom-filter.ts';
import { ABSENT, type Entries } from './entries.ts';
import type { Filler } from './filler.ts';
import type { Journal } from './journal.ts';
import type { CacheStats } from './stats.ts';

const IDS_PER_READ = 1000;

interface ReaderParts<Value> {
  readonly entries: Entries;
  readonly filler: Filler<Value>;
  readonly bloom: BloomFilter | undefined;
  readonly journal: Journal | undefined;
}

/** The way of a read: the entry, then the Bloom filter, then a load. It gives payloads, and counts in `stats`. */
export class Reader<Value> {
  readonly #parts: ReaderParts<Value>;
  readonly #stats: CacheStats;

  constructor(parts: ReaderParts<Value>, stats: CacheStats) {
    this.#parts = parts;
    this.#stats = stats;
  }

  /** The payload of an entry that can be served as it is. */
  hit(id: string, entry: string | null): string | undefined {
    const { entries, filler } = this.#parts;
    const state = entry === null ? 'stale' : entries.judge(entry);
    if (entry === null || state === 'stale') {
      this.#stats.misses++;
      return undefined;
    }
    this.#stats.hits++;
    if (state === 'aging') filler.refresh(id);
    return entries.payloadOf(entry);
  }

  async miss(id: string): Promise<string> {
    return (await this.#isFiltered(id)) ? ABSENT : this.#parts.filler.fill(id);
  }

  outage(id: string, failure: unknown): Promise<string> {
    this.#stats.misses++;
    return this.#parts.filler.bypass(id, failure);
  }

  /** The ids must differ. */
  async readMany(ids: readonly string[]): Promise<Map<string, string>> {
    const payloads = new Map<string, string>();
    for (let start = 0; start < ids.length; start += IDS_PER_READ) {
      const batch = ids.slice(start, start + IDS_PER_READ);
      for (const [index, payload] of (await this.#readBatch(batch)).entries()) payloads.set(batch[index], payload);
    }
    return payloads;
  }

  async #readBatch(ids: readonly string[]): Promise<string[]> {
    const { entries, filler } = this.#parts;
    let found: (string | null)[];
    try {
      found = await entries.readMany(ids);
    } catch (failure) {
      this.#stats.misses += ids.length;
      return filler.bypassMany(ids, failure);
    }
    const known = await Promise.all(
      ids.map(async (id, index) => this.hit(id, found[index]) ?? ((await this.#isFiltered(id)) ? ABSENT : undefined)),
    );
    const filled = (await filler.fillMany(ids.filter((_, index) => known[index] === undefined))).values();
    return known.map((payload) => payload ?? (filled.next().value as string));
  }

  async #isFiltered(id: string): Promise<boolean> {
    const { bloom, journal } = this.#parts;
    if (!bloom) return false;
    try {
      // In this order, because a flush puts an id in the filter before it takes it from the journal.
      if ((await journal?.read(id)) !== undefined || (await bloom.mayHave(id))) return false;
    } catch {
      // A filter that cannot be read rejects nothing, and the load that follows meets the outage itself.
      return false;
    }
    this.#stats.filtered++;
    return true;
  }
}
