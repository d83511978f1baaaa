import type { Client } from '../../engine/clients/client.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Slice } from '../../protocol/slice.ts';
import { KeyQueue } from './index/key-queue.ts';
import { PrefixTable } from './index/prefix-table.ts';
import type { ScanBudget, SearchIndex } from './index/search-index.ts';
import { unlessRefused } from './unless-refused.ts';

export type UpkeepParts = Pick<Engine, 'background' | 'blocking' | 'dispatcher' | 'executor' | 'keyspace' | 'memory'>;

/** So many changed keys are indexed at once when a command ends, and in each step of the background after that. */
const KEYS_PER_STEP = 8;
/** Beyond this many waiting keys, the writes that add more pay for them. */
const MAX_WAITING_KEYS = 100_000;
const SCAN_STEP: ScanBudget = { buckets: 16, ms: 0.25 };
/** A query does this much of a scan itself, which spares a small index any wait. */
const QUERY_SHARE: ScanBudget = { buckets: 64, ms: 5 };
const WHOLE_SCAN: ScanBudget = { buckets: Infinity, ms: Infinity };

/**
 * Keeps indexes right. A change only notes its key. The key is indexed by reading its present value: when its command
 * ends, or in the background if there are many, and in any case before a query.
 */
export class Upkeep {
  readonly #parts: UpkeepParts;
  readonly #indexes = new Set<SearchIndex>();
  /** Those with a scan or a sweep to do. */
  readonly #busy = new Set<SearchIndex>();
  readonly #changed = new KeyQueue();
  /** Clients whose query waits for a scan. */
  readonly #waiting = new Map<Client, SearchIndex>();
  #table: PrefixTable | undefined = undefined;

  constructor(parts: UpkeepParts) {
    this.#parts = parts;
  }

  add(index: SearchIndex): void {
    this.#indexes.add(index);
    this.#followIndexes();
  }

  delete(index: SearchIndex): void {
    this.#indexes.delete(index);
    this.#busy.delete(index);
    index.empty();
    this.#followIndexes();
    this.#releaseClients((awaited) => awaited === index);
  }

  /** Has an index read the keys that exist. */
  scan(index: SearchIndex): void {
    index.startScan();
    this.#busy.add(index);
    this.#parts.background.add(this.#step);
  }

  /** Does a little of an index's scan now, and tells whether it is complete. Throws an OutOfMemoryError. */
  hurry(index: SearchIndex, budget = QUERY_SHARE): boolean {
    index.scanSome((key) => this.#prefixes.covers(index, key), budget);
    return !index.isScanning;
  }

  /**
   * Brings an index up to date for a query, or throws an OutOfMemoryError. Returns false if the client must wait for a
   * scan, after which its command is run again.
   */
  prepare(index: SearchIndex, { client, args, time }: Call): boolean {
    const { connection } = client;
    if (connection && client.canBlock && !this.hurry(index)) {
      connection.requests.postpone(args);
      this.#waiting.set(client, index);
      this.#parts.blocking.suspend(client, { timeoutMs: 0, onEnd: () => this.#waiting.delete(client) });
      return false;
    }
    this.catchUp(index, time.nowMs);
    return true;
  }

  /** The same without a wait, however long it takes. */
  catchUp(index: SearchIndex, nowMs: number): void {
    this.hurry(index, WHOLE_SCAN);
    this.#indexChangedKeys(Infinity);
    index.applyExpiry(nowMs, this.#changed.push);
    this.#sweepIfNeeded(index);
  }

  get #prefixes(): PrefixTable {
    this.#table ??= new PrefixTable(this.#indexes);
    return this.#table;
  }

  #followIndexes(): void {
    const { background, dispatcher, keyspace, memory } = this.#parts;
    const isNeeded = this.#indexes.size > 0;
    this.#table = undefined;
    if (!isNeeded) this.#changed.clear();
    keyspace.gate.keyChanged.toggle(this.#onKeyChanged, isNeeded);
    keyspace.gate.databaseReplaced.toggle(this.#onDatabaseReplaced, isNeeded);
    dispatcher.settled.toggle(this.#onSettled, isNeeded);
    background.tick.toggle(this.#resume, isNeeded);
    if (isNeeded && !memory.countedBuffers.includes(this.#queueBytes)) memory.countedBuffers.push(this.#queueBytes);
  }

  readonly #queueBytes = (): number => (this.#changed.size === 0 ? 0 : this.#changed.bytes);

  readonly #onKeyChanged = (dbIndex: number, key: Slice): void => {
    if (dbIndex !== 0) return;
    // A key that expires or is evicted between commands does not keep a temporary index alive.
    const isUse = this.#parts.executor.depth > 0;
    let isNews = false;
    for (let coverage = this.#prefixes.find(key); coverage; coverage = coverage.shorter) {
      for (const index of coverage.indexes) {
        if (index.markStale(key)) isNews = true;
        if (isUse && index.schema.definition.idleSeconds) index.lastUsedMs = this.#parts.keyspace.gate.time.nowMs;
      }
    }
    if (isNews) this.#changed.push(key);
  };

  readonly #onDatabaseReplaced = (dbIndex: number): void => {
    if (dbIndex !== 0) return;
    this.#changed.clear();
    for (const index of this.#indexes) {
      index.empty();
      this.scan(index);
    }
  };

  readonly #onSettled = (): void => {
    const { size } = this.#changed;
    if (size === 0) return;
    const isDone = unlessRefused(() => this.#indexChangedKeys(Math.max(KEYS_PER_STEP, size - MAX_WAITING_KEYS)));
    if (isDone && this.#changed.size > 0) this.#parts.background.add(this.#step);
  };

  /** Work that was refused memory is tried again at each tick. */
  readonly #resume = (): void => {
    if (this.#changed.size + this.#busy.size > 0) this.#parts.background.add(this.#step);
  };

  #indexChangedKeys(limit: number): void {
    for (let left = limit; left > 0 && this.#changed.size > 0; left--) {
      const key = this.#changed.first();
      for (let coverage = this.#prefixes.find(key); coverage; coverage = coverage.shorter) {
        for (const index of coverage.indexes) {
          index.refresh(key);
          this.#sweepIfNeeded(index);
        }
      }
      this.#changed.shift();
    }
  }

  #sweepIfNeeded(index: SearchIndex): void {
    const { contents } = index;
    if (!contents.needsSweep) return;
    if (contents.isSweepBehind) contents.sweepSome();
    this.#busy.add(index);
    this.#parts.background.add(this.#step);
  }

  readonly #step = (): boolean => {
    let canGoOn = false;
    const isDone = unlessRefused(() => {
      this.#indexChangedKeys(KEYS_PER_STEP);
      // Each takes its turn.
      const [index] = this.#busy;
      canGoOn = !index || this.#work(index);
    });
    // A query that is run again meets the refusal itself, and reports it.
    if (this.#waiting.size > 0) this.#releaseClients((index) => !isDone || !index.isScanning);
    return canGoOn && this.#changed.size + this.#busy.size > 0;
  };

  /** Returns false if a sweep was refused memory. */
  #work(index: SearchIndex): boolean {
    const wasScanning = index.isScanning;
    if (wasScanning) this.hurry(index, SCAN_STEP);
    const hasSwept = !wasScanning && index.contents.sweepSome();
    this.#busy.delete(index);
    if (!index.isScanning && !index.contents.needsSweep) return true;
    this.#busy.add(index);
    return wasScanning || hasSwept;
  }

  #releaseClients(condition: (awaited: SearchIndex) => boolean): void {
    for (const [client, index] of this.#waiting) if (condition(index)) this.#parts.blocking.release(client);
  }
}
