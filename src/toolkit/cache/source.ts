import type { Codec } from '../codec.ts';
import { check, type Rule } from '../options.ts';
import type { CacheOptions, LoadContext } from './cache-options.ts';
import { ABSENT, NULL } from './entries.ts';
import type { Journal } from './journal.ts';
import type { CacheStats } from './stats.ts';

const map: Rule = { expected: 'a Map', accepts: (value) => typeof Object(value).get === 'function' };

/** The truth behind a cache, as payloads: the user's loaders, after any write that has not reached them yet. */
export class Source<Value> {
  readonly #options: CacheOptions<Value>;
  readonly #codec: Codec<Value>;
  readonly #stats: CacheStats;
  readonly #journal: Journal | undefined;

  constructor(options: CacheOptions<Value>, codec: Codec<Value>, stats: CacheStats, journal: Journal | undefined) {
    this.#options = options;
    this.#codec = codec;
    this.#stats = stats;
    this.#journal = journal;
  }

  get timeoutMs(): number {
    return this.#options.loadTimeoutMs ?? 60_000;
  }

  get readsInBatches(): boolean {
    return this.#options.loadMany !== undefined;
  }

  async read(id: string): Promise<string> {
    // The journal comes first: a write leaves it only once the source has it, so one of the two reads sees it.
    const dirty = await this.#journal?.read(id);
    return dirty ?? this.encode(await this.#load(1, (context) => this.#options.load(id, context)));
  }

  /** Needs `loadMany`. */
  readMany(ids: readonly string[]): Promise<string>[] {
    const batch = this.#readBatch(ids);
    return ids.map(async (id, index) => {
      const { dirty, values } = await batch;
      return dirty[index] ?? this.encode(values?.get(id));
    });
  }

  encode(value: Value | undefined): string {
    if (value === undefined) return ABSENT;
    return value === null ? NULL : this.#codec.encode(value);
  }

  /** Each caller gets a value of its own, so none can change another's. */
  decode(payload: string): Value | undefined {
    if (payload === ABSENT) return undefined;
    return payload === NULL ? (null as Value) : this.#codec.decode(payload);
  }

  async #readBatch(
    ids: readonly string[],
  ): Promise<{ dirty: (string | undefined)[]; values?: ReadonlyMap<string, Value> }> {
    const dirty = await Promise.all(ids.map((id) => this.#journal?.read(id)));
    const clean = ids.filter((_, index) => dirty[index] === undefined);
    if (clean.length === 0) return { dirty };
    const values = await this.#load(clean.length, (context) => this.#options.loadMany?.(clean, context));
    check('The result of loadMany', values, map);
    return { dirty, values };
  }

  async #load<Result>(idCount: number, load: (context: LoadContext) => Result): Promise<Awaited<Result>> {
    const { name } = this.#options;
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        const message = `A load for cache ${name} took longer than its loadTimeoutMs of ${this.timeoutMs}`;
        const error = new DOMException(message, 'TimeoutError');
        reject(error);
        controller.abort(error);
      }, this.timeoutMs);
    });
    this.#stats.loads += idCount;
    try {
      return await Promise.race([load({ signal: controller.signal }), expiry]);
    } catch (error) {
      this.#stats.loadErrors += idCount;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}
