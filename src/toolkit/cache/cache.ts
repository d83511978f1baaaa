import { storageCodec } from '../codec.ts';
import { invalidArgument } from '../errors.ts';
import { check, list, type Rule, text } from '../options.ts';
import type { RedisClient } from '../redis/clients.ts';
import { EvictionGuard } from '../redis/eviction-guard.ts';
import { Link } from '../redis/link.ts';
import { reporter } from '../report.ts';
import { BloomFilter } from './bloom-filter.ts';
import {
  type AnyCacheOptions,
  type CacheOptions,
  checkCacheOptions,
  type WriteBackOptions,
  type WriteThroughOptions,
} from './cache-options.ts';
import type { Cache, WritableCache, WriteBackCache } from './cache-types.ts';
import { ABSENT, Entries, isMiss } from './entries.ts';
import { Filler } from './filler.ts';
import { Flusher } from './flusher.ts';
import { HotSet } from './hot-set.ts';
import { Journal, type JournalEntry } from './journal.ts';
import { Reader } from './reader.ts';
import { Source } from './source.ts';
import { type CacheStats, emptyStats } from './stats.ts';
import { Writer } from './writer.ts';

/** A read-through cache. With `write` or `writeBack` it also has `set`. */
export function createCache<Value>(redis: RedisClient, options: WriteBackOptions<Value>): WriteBackCache<Value>;
export function createCache<Value>(redis: RedisClient, options: WriteThroughOptions<Value>): WritableCache<Value>;
export function createCache<Value>(redis: RedisClient, options: CacheOptions<Value>): Cache<Value>;
export function createCache<Value>(redis: RedisClient, options: AnyCacheOptions<Value>): WriteBackCache<Value> {
  checkCacheOptions(options);
  return new RedisCache(new Link(redis, options.timeoutMs), options);
}

const defined: Rule = { expected: 'defined', accepts: (value) => value !== undefined };

class RedisCache<Value> implements WriteBackCache<Value> {
  readonly #options: AnyCacheOptions<Value>;
  readonly #stats = emptyStats();
  readonly #entries: Entries;
  readonly #source: Source<Value>;
  readonly #filler: Filler<Value>;
  readonly #reader: Reader<Value>;
  readonly #writer: Writer;
  readonly #bloom: BloomFilter | undefined;
  readonly #hotSet: HotSet | undefined;
  readonly #writeBack: { journal: Journal; guard: EvictionGuard; flusher: Flusher } | undefined;

  constructor(link: Link, options: AnyCacheOptions<Value>) {
    const { name, bloom, hotSet, writeBack } = options;
    const report = reporter(`Cache ${name}`, options.onError);
    const entries = new Entries(link, options);
    const { leaseMs } = entries;
    const journal = writeBack && new Journal(link, name);
    this.#options = options;
    this.#entries = entries;
    this.#source = new Source(options, storageCodec(options.codec), this.#stats, journal);
    this.#filler = new Filler(entries, this.#source, this.#stats, report, options.whenDown !== 'throw');
    this.#bloom = bloom && new BloomFilter(link, name, bloom, leaseMs, report);
    this.#writer = new Writer(entries, this.#source.timeoutMs);
    const parts = { entries, filler: this.#filler, bloom: this.#bloom, journal };
    this.#reader = new Reader(parts, this.#stats);
    // Warming is not a use, so it has counters of its own.
    const warmer = new Reader(parts, emptyStats());
    this.#hotSet = hotSet && new HotSet(link, name, hotSet, (ids) => this.#warm(warmer, ids), report);
    this.#writeBack = journal && {
      journal,
      guard: new EvictionGuard(link, 'writes that the source does not have yet', writeBack.acceptEviction),
      flusher: new Flusher(link, journal, { ...writeBack, name, leaseMs, write: this.#writeBatch.bind(this) }, report),
    };
  }

  async get(id: string): Promise<Value | undefined> {
    if (!this.#admits(id)) return undefined;
    let entry: string | null;
    try {
      entry = await this.#entries.read(id);
    } catch (failure) {
      return this.#deliver(id, await this.#reader.outage(id, failure));
    }
    return this.#deliver(id, this.#reader.hit(id, entry) ?? (await this.#reader.miss(id)));
  }

  async getMany(ids: readonly string[]): Promise<(Value | undefined)[]> {
    check('getMany: ids', ids, list);
    const asked = [...ids];
    const payloads = await this.#reader.readMany([...new Set(asked)].filter((id) => this.#admits(id)));
    return asked.map((id) => this.#deliver(id, payloads.get(id) ?? ABSENT));
  }

  async invalidate(id: string): Promise<void> {
    check('id', id, text);
    this.#filler.forget(id);
    await Promise.all([this.#bloom?.add([id]), this.#entries.delete(id)]);
  }

  async set(id: string, value: Value): Promise<void> {
    const { write, isValidId } = this.#options;
    const writeBack = this.#writeBack;
    if (!write && !writeBack) throw invalidArgument('set needs the option write or writeBack');
    check('id', id, text);
    check('set: value', value, defined);
    if (isValidId && !isValidId(id)) throw invalidArgument('set: id fails isValidId, so it could never be read');
    const payload = this.#source.encode(value);
    await this.#writer.write(id, payload, async () => {
      await writeBack?.guard.check();
      if (writeBack) await writeBack.journal.put(id, payload);
      // A copy, since the caller may have changed its value while this write waited its turn.
      else await this.#withFilter([id], () => write?.(id, this.#source.decode(payload) as Value));
      this.#filler.forget(id);
    });
  }

  async flush(): Promise<void> {
    await this.#writer.finish();
    await this.#writeBack?.flusher.flush();
  }

  async dirtyCount(): Promise<number> {
    return (await this.#writeBack?.journal.size()) ?? 0;
  }

  async hotIds(): Promise<string[]> {
    if (!this.#hotSet) throw invalidArgument('hotIds needs the option hotSet');
    return this.#hotSet.ids();
  }

  stats(): CacheStats {
    return { ...this.#stats };
  }

  async close(): Promise<void> {
    await Promise.all([this.#hotSet?.close(), this.#bloom?.close(), this.#writer.finish()]);
    await this.#filler.finishRefreshes();
    await this.#writeBack?.flusher.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #admits(id: string): boolean {
    check('id', id, text);
    const { isValidId } = this.#options;
    if (!isValidId || isValidId(id)) return true;
    this.#stats.invalid++;
    return false;
  }

  #deliver(id: string, payload: string): Value | undefined {
    if (this.#hotSet && !isMiss(payload)) this.#hotSet.touch(id);
    return this.#source.decode(payload);
  }

  async #warm(warmer: Reader<Value>, ids: string[]): Promise<boolean[]> {
    const payloads = await warmer.readMany(ids.filter((id) => this.#options.isValidId?.(id) ?? true));
    return ids.map((id) => !isMiss(payloads.get(id) ?? ABSENT));
  }

  #writeBatch(batch: JournalEntry[], signal: AbortSignal): Promise<void> {
    const dirty = batch.map(({ id, version, payload }) => ({
      id,
      version,
      value: this.#source.decode(payload) as Value,
    }));
    const ids = batch.map(({ id }) => id);
    return this.#withFilter(ids, () => this.#options.writeBack?.write(dirty, { signal }));
  }

  /** The first addition covers a crash during the write, and the second a rebuild that began meanwhile. */
  async #withFilter(ids: string[], write: () => unknown): Promise<void> {
    await this.#bloom?.add(ids);
    try {
      await write();
    } finally {
      await this.#bloom?.add(ids);
    }
  }
}
