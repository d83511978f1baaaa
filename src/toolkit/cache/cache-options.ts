import { type Codec, codecRule } from '../codec.ts';
import { invalidArgument } from '../errors.ts';
import * as is from '../options.ts';

type Awaitable<Value> = Value | PromiseLike<Value>;

export interface LoadContext {
  /** Aborts after `loadTimeoutMs`. */
  readonly signal: AbortSignal;
}

export interface CacheOptions<Value> {
  /** Caches of one name, in any process, share their entries. Give them all the same options. */
  readonly name: string;
  /** The longest that an entry counts as fresh. */
  readonly ttlMs: number;
  /** Reads the source. `undefined` or `null` means that it has no such id. */
  readonly load: (id: string, context: LoadContext) => Awaitable<Value | undefined>;
  /** Reads the misses of one `getMany` at once. Leave out the ids that the source lacks. */
  readonly loadMany?: (ids: string[], context: LoadContext) => Awaitable<ReadonlyMap<string, NoInfer<Value>>>;
  /** Each entry's life is shorter by up to this share, so that entries do not expire together. Default: 0.1. */
  readonly jitter?: number;
  /** A read in this last share of an entry's life reloads it in the background. Default: 0.1. */
  readonly refreshAhead?: number;
  /** Keep entries for ever: a read after `ttlMs` gets the old value at once, and reloads it in the background. */
  readonly neverExpire?: boolean;
  /** For this long after an entry has expired, serve it if the source fails. Default: 0. */
  readonly staleIfErrorMs?: number;
  /** How long to remember that the source lacks an id. Default: 5,000, or `ttlMs` if that is less. */
  readonly missTtlMs?: number;
  /** An id that fails this is a miss, and reaches neither Redis nor the source. */
  readonly isValidId?: (id: string) => boolean;
  /** Keeps ids that do not exist away from the source. Call `invalidate` or `set` for each new id. */
  readonly bloom?: BloomOptions;
  /** Keeps the most recently used ids loaded. */
  readonly hotSet?: HotSetOptions;
  /** How long others wait for a loader, writer or flusher that has died. A live one renews it. Default: 5,000. */
  readonly leaseMs?: number;
  /** A load that takes longer fails, so that one hung query cannot block an id for good. Default: 60,000. */
  readonly loadTimeoutMs?: number;
  /** What a read does while Redis is unreachable or full. Default: `'load'`, which asks the source. */
  readonly whenDown?: 'load' | 'throw';
  /** How long Redis may take to answer. Default: 2,000. */
  readonly timeoutMs?: number;
  readonly codec?: Codec<NoInfer<Value>>;
  /** Takes the errors that reach no caller. Default: a process warning, at most one a minute. */
  readonly onError?: (error: unknown) => void;
}

export interface WriteThroughOptions<Value> extends CacheOptions<Value> {
  /** Writes to the source. `set` waits for it. */
  readonly write: (id: string, value: NoInfer<Value>) => unknown;
  readonly writeBack?: never;
}

export interface WriteBackOptions<Value> extends CacheOptions<Value> {
  /** `set` waits only for Redis, and the source is written later, in batches. */
  readonly writeBack: FlushOptions<NoInfer<Value>>;
  readonly write?: never;
}

export interface DirtyEntry<Value> {
  readonly id: string;
  readonly value: Value;
  /** Rises with each `set`. A source that ignores lower versions is safe even from a flusher that was paused. */
  readonly version: number;
}

export interface FlushOptions<Value> {
  /** Resolve only once the source has every entry. After an error or a crash, entries come again. */
  readonly write: (entries: DirtyEntry<Value>[], context: { readonly signal: AbortSignal }) => unknown;
  /** Default: 100. */
  readonly batchSize?: number;
  /** The pause between flushes. Default: 1,000. */
  readonly everyMs?: number;
  /** Use a server even though its `allkeys-*` policy may evict writes that the source does not have yet. */
  readonly acceptEviction?: boolean;
}

export interface BloomOptions {
  /** Lists every id that the source has at the time of the call. */
  readonly ids: () => Awaitable<Iterable<string> | AsyncIterable<string>>;
  /** With more ids than this, more of the absent ones get through. */
  readonly expectedIds: number;
  /** The share of absent ids that get through. Default: 0.01. */
  readonly falsePositiveRate?: number;
  /** The age at which the filter is rebuilt, to forget deleted ids. Default: an hour. */
  readonly rebuildMs?: number;
}

export interface HotSetOptions {
  /** Picks up to `count` ids from the source, to take the free places. */
  readonly refill: (count: number) => Awaitable<Iterable<string>>;
  /** Default: 1,000. */
  readonly size?: number;
  /** How many places each turn frees, by dropping the coldest ids. Default: a fifth of `size`. */
  readonly drop?: number;
  /** The time between turns. Default: 60,000. */
  readonly everyMs?: number;
}

export interface AnyCacheOptions<Value> extends CacheOptions<Value> {
  readonly write?: WriteThroughOptions<Value>['write'];
  readonly writeBack?: FlushOptions<Value>;
}

export function checkCacheOptions<Value>(options: AnyCacheOptions<Value>): void {
  is.checkOptions('createCache', options, {
    name: is.required(is.keyPart),
    ttlMs: is.required(is.spanMs(1)),
    load: is.required(is.callback),
    loadMany: is.callback,
    jitter: is.between(0, 0.9),
    refreshAhead: is.between(0, 0.9),
    neverExpire: is.flag,
    staleIfErrorMs: is.spanMs(0),
    missTtlMs: is.spanMs(0),
    isValidId: is.callback,
    bloom: is.object,
    hotSet: is.object,
    leaseMs: is.timerMs(10),
    loadTimeoutMs: is.timerMs(1),
    whenDown: is.oneOf('load', 'throw'),
    timeoutMs: is.timerMs(1),
    codec: codecRule,
    onError: is.callback,
    write: is.callback,
    writeBack: is.object,
  });
  const { write, writeBack, bloom, hotSet } = options;
  if (write && writeBack) throw invalidArgument('createCache: write and writeBack exclude each other');
  if (writeBack) {
    is.checkOptions('createCache: writeBack', writeBack, {
      write: is.required(is.callback),
      batchSize: is.integer(1, 5000),
      everyMs: is.timerMs(1),
      acceptEviction: is.flag,
    });
  }
  if (bloom) {
    is.checkOptions('createCache: bloom', bloom, {
      ids: is.required(is.callback),
      expectedIds: is.required(is.integer(1)),
      falsePositiveRate: is.between(1e-9, 0.5),
      rebuildMs: is.spanMs(1),
    });
  }
  if (hotSet) {
    is.checkOptions('createCache: hotSet', hotSet, {
      refill: is.required(is.callback),
      size: is.integer(1, 20_000),
      drop: is.integer(0, hotSet.size ?? 1000),
      everyMs: is.timerMs(1),
    });
  }
}
