import { demand, RdbError } from '../codec/rdb-error.ts';
import type { Gate } from '../keyspace/gate.ts';
import { KeyBatch } from '../keyspace/key-batch.ts';
import type { KeyTable } from '../keyspace/key-table.ts';
import { LoadedKey } from '../keyspace/loaded-key.ts';
import type { Int64 } from '../protocol/integer.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Value } from '../values/value.ts';
import type { ValueType } from '../values/value-type.ts';
import type { KeyHeader, RdbSink } from './rdb-sink.ts';
import { loadAuxField, shownKey } from './value-loaders.ts';

export interface LoadOptions {
  /** Keys that expire before this time are left out. Without it, all are kept. */
  readonly dropsExpiredBeforeMs?: number;
  /** `rdbchecksum`. On by default. */
  readonly verifiesChecksum?: boolean;
  /** Lets a key replace one of the same name, which is otherwise an error. */
  readonly replacesKeys?: boolean;
  onAux?(name: string, value: string): void;
  /** May throw an RdbError. */
  onFunctionLibrary?(source: string): void;
  /** An expired key was left out. */
  onExpiredKey?(dbIndex: number, key: Slice): void;
}

export interface KeyCounts {
  loaded: number;
  expired: number;
  /** Collections without elements, which old versions of Redis could leave behind. They are left out. */
  empty: number;
}

/** Builds each decoded key in the arena, and adds it to the table of its database. */
export class KeyInstaller implements RdbSink {
  readonly counts: KeyCounts = { loaded: 0, expired: 0, empty: 0 };
  readonly #tables: readonly KeyTable[];
  readonly #options: LoadOptions;
  readonly #current: LoadedKey;
  readonly #batch: KeyBatch;
  readonly #announcedSizes: number[] = [];
  #dbIndex = 0;
  #expiresAtMs: Int64 | undefined;
  #offset = 0;

  constructor(gate: Gate, tables: readonly KeyTable[], options: LoadOptions) {
    this.#tables = tables;
    this.#options = options;
    this.#current = new LoadedKey(gate);
    this.#batch = new KeyBatch(gate, (key, offset) => {
      if (!options.replacesKeys) throw new RdbError(`duplicate key ${shownKey(key)}`).at(offset);
    });
  }

  aux(name: string, text: string): void {
    const { value } = this.#current;
    if (!value || !loadAuxField(value, name, text)) this.#options.onAux?.(name, text);
  }

  functionLibrary(source: string): void {
    this.#options.onFunctionLibrary?.(source);
  }

  auxiliaryRecord(apply: () => void): void {
    this.#tables[0].afterLoad.push(apply);
  }

  selectDatabase(index: number): void {
    const count = this.#tables.length;
    demand(index < count, `keys for database ${index}, but the server is configured with ${count} databases`);
    this.installBatch();
    this.#dbIndex = index;
  }

  databaseSize(keyCount: number): void {
    this.#announcedSizes[this.#dbIndex] = keyCount;
  }

  stringKey(header: KeyHeader, value: Slice): void {
    this.#current.beginString(header.key, value);
    this.#noteHeader(header);
    this.#accept();
  }

  beginKey(header: KeyHeader, type: ValueType): Value {
    const value = this.#current.begin(header.key, type);
    this.#noteHeader(header);
    return value;
  }

  endKey(): void {
    if (!this.#current.value?.isSpent) return this.#accept();
    this.counts.empty++;
    this.#current.discard();
  }

  /** Adds the complete keys that are still waiting. */
  installBatch(): void {
    this.#batch.install(this.#tables[this.#dbIndex], this.#announcedSizes[this.#dbIndex] ?? 0);
  }

  abort(): void {
    this.#current.discard();
    this.#tables[0].afterLoad.length = 0;
  }

  #noteHeader(header: KeyHeader): void {
    this.#current.restoreAccess(header.idleSeconds, header.frequency);
    this.#expiresAtMs = header.expiresAtMs;
    this.#offset = header.offset;
  }

  #accept(): void {
    const current = this.#current;
    const expiresAtMs = this.#expiresAtMs;
    if (expiresAtMs !== undefined && expiresAtMs < (this.#options.dropsExpiredBeforeMs ?? -Infinity)) {
      this.counts.expired++;
      this.#options.onExpiredKey?.(this.#dbIndex, current.name);
      return current.discard();
    }
    this.counts.loaded++;
    if (this.#batch.add(current.release(), expiresAtMs, this.#offset)) this.installBatch();
  }
}
