import type { Timer } from '../../../engine/host.ts';
import type { Keyspace } from '../../../keyspace/keyspace.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { shown } from '../arg-reader.ts';
import type { Field } from '../schema/definition.ts';
import type { Schema } from '../schema/schema.ts';
import { Synonyms } from '../text/synonyms.ts';
import { Contents } from './contents.ts';
import { DocumentAllowance, IndexingFailure } from './field-values.ts';
import { Indexer } from './indexer.ts';
import { BEFORE_ALL_TTLS, StoredKey } from './stored-key.ts';

/** Time counts too, since a key with a vector takes a hundred times as long as one with a few words. */
export interface ScanBudget {
  readonly buckets: number;
  readonly ms: number;
}

export class Failures {
  count = 0;
  last: { readonly key: string; readonly message: string } | undefined = undefined;
}

/** One index, over the keys of database 0. Indexing throws an OutOfMemoryError, after which it can be tried again. */
export class SearchIndex {
  schema: Schema;
  contents: Contents;
  indexer: Indexer;
  readonly synonyms = new Synonyms();
  readonly source: StoredKey;
  /** By the name of a field, and under `undefined` for the whole index. */
  readonly failures = new Map<string | undefined, Failures>();
  /** What is claimed of the heap for its definition and its synonyms. */
  heapBytes = 0;
  indexingMs = 0;
  useCount = 0;
  lastUsedMs = 0;
  readonly dialects = new Set<number>();
  /** Where the scan of existing keys goes on, while there is one. */
  #scanCursor: number | undefined = undefined;
  #scannedKeys = 0;
  readonly #keyspace: Keyspace;
  readonly #timer: Timer;

  constructor(schema: Schema, keyspace: Keyspace, timer: Timer) {
    this.schema = schema;
    this.#keyspace = keyspace;
    this.#timer = timer;
    this.source = new StoredKey(keyspace.databases[0], keyspace.gate.store);
    this.contents = new Contents(keyspace.gate.store, schema);
    this.indexer = new Indexer(schema, this.contents);
  }

  get name(): string {
    return this.schema.definition.name;
  }

  get isScanning(): boolean {
    return this.#scanCursor !== undefined;
  }

  get scannedShare(): number {
    return this.isScanning ? Math.min(1, this.#scannedKeys / Math.max(1, this.#keyspace.databases[0].keys.size)) : 1;
  }

  /** Notes that a key has changed, and returns false if that was known. */
  markStale(key: Slice): boolean {
    const { documents } = this.contents;
    const document = documents.find(key);
    if (document === 0) return true;
    const wasKnown = documents.isStale(document);
    documents.markStale(document);
    return !wasKnown;
  }

  /** Indexes a key as it is now, unless that is done. */
  refresh(key: Slice): void {
    const { documents } = this.contents;
    const old = documents.find(key);
    if (old === 0 || documents.isStale(old) || documents.fieldCountOf(old) !== this.schema.fields.length)
      this.#index(key, old, BEFORE_ALL_TTLS);
  }

  /** Takes out the keys and fields whose time is up, whether or not they are deleted yet. `retry` gets a failed key. */
  applyExpiry(nowMs: number, retry: (key: Slice) => void): void {
    const { deadlines, documents } = this.contents;
    for (let key = deadlines.firstBefore(nowMs); key; key = deadlines.firstBefore(nowMs)) {
      try {
        this.#index(key, documents.find(key), nowMs);
      } catch (error) {
        retry(key);
        throw error;
      }
    }
  }

  startScan(): void {
    this.#scanCursor = 0;
    this.#scannedKeys = 0;
  }

  /** Goes on with the scan, and indexes the keys that it `covers`. */
  scanSome(covers: (key: Slice) => boolean, { buckets, ms }: ScanBudget): void {
    if (!this.isScanning) return;
    const endMs = this.#timer.nowMs() + ms;
    const scan = this.#keyspace.databases[0].walk.scanner((key) => {
      this.#scannedKeys++;
      if (covers(key)) this.refresh(key);
    });
    for (let left = buckets; left > 0 && this.#scanCursor !== undefined; left--) {
      this.#scanCursor = scan(this.#scanCursor) || undefined;
      if (this.#timer.nowMs() >= endMs) return;
    }
  }

  /** Takes a schema that has more fields. */
  extend(schema: Schema): void {
    for (const field of schema.fields.slice(this.schema.fields.length)) this.contents.addField(field);
    this.schema = schema;
    this.indexer = new Indexer(schema, this.contents);
  }

  /** Forgets every document. Their memory comes back in slices. */
  empty(): void {
    const { reclaimer, store } = this.#keyspace.gate;
    reclaimer.reclaimStructure(this.contents);
    this.contents = new Contents(store, this.schema);
    this.indexer = new Indexer(this.schema, this.contents);
    this.#scanCursor = undefined;
  }

  *compact(): Walk {
    const { contents } = this;
    for (const walk = contents.compact(); contents === this.contents && !walk.next().done; ) yield;
  }

  #index(key: Slice, old: number, nowMs: number): void {
    const exists = this.source.open(key, this.schema.definition.keyType, nowMs, new DocumentAllowance());
    this.contents.deadlines.set(key, exists ? this.source.dueAtMs : Infinity);
    if (!exists) {
      if (old !== 0) this.contents.remove(old);
      return;
    }
    const startMs = this.#timer.nowMs();
    try {
      this.indexer.replace(old, this.source);
    } catch (error) {
      if (!(error instanceof IndexingFailure)) throw error;
      for (const field of new Set([undefined, error.field])) this.#countFailure(field, key, error.message);
    }
    this.indexingMs += this.#timer.nowMs() - startMs;
  }

  #countFailure(field: Field | undefined, key: Slice, message: string): void {
    const failures = this.failures.get(field?.name) ?? new Failures();
    failures.count++;
    failures.last = { key: shown(key.toString()), message };
    this.failures.set(field?.name, failures);
  }
}
