import type { CacheStats } from './stats.ts';

export interface Cache<Value> extends AsyncDisposable {
  /** The cached value, or else the source's. It is `undefined` where the source has none. */
  get(id: string): Promise<Value | undefined>;
  /** Values in the order of the ids. */
  getMany(ids: readonly string[]): Promise<(Value | undefined)[]>;
  /**
   * Call it after each insert, update or delete in the source has committed. Once it resolves, no read in any process
   * gets an older value. If it rejects, the old value may still be cached: try again.
   */
  invalidate(id: string): Promise<void>;
  /** The ids of the hot set, most recently used first. It needs the option `hotSet`. */
  hotIds(): Promise<string[]>;
  stats(): CacheStats;
  /** Ends the background work, after a last flush if there is write-back. Your client stays open. */
  close(): Promise<void>;
}

export interface WritableCache<Value> extends Cache<Value> {
  /** Writes the value. Once it resolves, no read in any process gets an older one. */
  set(id: string, value: Value): Promise<void>;
}

export interface WriteBackCache<Value> extends WritableCache<Value> {
  /** Resolves once the source has confirmed every earlier `set`, of any process. */
  flush(): Promise<void>;
  /** How many ids have a write that the source has not confirmed. */
  dirtyCount(): Promise<number>;
}
