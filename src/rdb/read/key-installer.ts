import type { Gate } from '../../keyspace/gate.ts';
import type { KeyTable } from '../../keyspace/key-table.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import { embeddedBytesFor, StringType } from '../../values/string-value.ts';
import { Cell, TypeId } from '../../values/value.ts';
import { valueIn } from '../../values/value-types.ts';
import { ACTIVE_TIMES_AUX } from '../codes.ts';
import { demand } from '../rdb-error.ts';
import { KeyBatch } from './key-batch.ts';
import type { KeyHeader, RdbSink, ValueSink } from './sink.ts';
import { ValueBuilder } from './value-builder.ts';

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
  readonly #gate: Gate;
  readonly #tables: readonly KeyTable[];
  readonly #options: LoadOptions;
  readonly #cell: Cell;
  readonly #builder: ValueBuilder;
  readonly #batch: KeyBatch;
  readonly #key = new Slice();
  readonly #announcedSizes: number[] = [];
  #dbIndex = 0;
  #expiresAtMs: Int64 | undefined;
  #offset = 0;

  constructor(gate: Gate, tables: readonly KeyTable[], options: LoadOptions) {
    this.#gate = gate;
    this.#tables = tables;
    this.#options = options;
    this.#cell = new Cell(gate.store);
    this.#builder = new ValueBuilder(this.#cell);
    this.#batch = new KeyBatch(gate, options.replacesKeys ?? false);
  }

  aux(name: string, value: string): void {
    const cell = this.#cell;
    if (name !== ACTIVE_TIMES_AUX) this.#options.onAux?.(name, value);
    else if (cell.entry !== NULL && cell.typeId === TypeId.stream) this.#builder.activeTimes(value);
  }

  functionLibrary(source: string): void {
    this.#options.onFunctionLibrary?.(source);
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
    this.#create(header, embeddedBytesFor(value));
    this.#cell.view(StringType).assign(value);
    this.#accept();
  }

  beginKey(header: KeyHeader): ValueSink {
    this.#create(header, 0);
    return this.#builder;
  }

  endKey(): void {
    this.#builder.finish();
    if (!valueIn(this.#cell).isSpent) return this.#accept();
    this.counts.empty++;
    this.discard();
  }

  /** Adds the complete keys that are still waiting. */
  installBatch(): void {
    this.#batch.install(this.#tables[this.#dbIndex], this.#announcedSizes[this.#dbIndex] ?? 0);
  }

  discard(): void {
    const cell = this.#cell;
    if (cell.isDraft) this.#gate.reclaimer.reclaimEntry(cell.entry);
    cell.isDraft = false;
    cell.entry = NULL;
  }

  #create(header: KeyHeader, embeddedBytes: number): void {
    const cell = this.#cell;
    cell.entry = keyEntry.create(cell.arena, header.key, header.typeId, embeddedBytes);
    cell.keyHash = cell.store.hasher.hash(header.key);
    valueIn(cell).initialize();
    cell.isDraft = true;
    this.#gate.access.restore(cell.entry, header.idleSeconds, header.frequency);
    this.#expiresAtMs = header.expiresAtMs;
    this.#offset = header.offset;
  }

  #accept(): void {
    const cell = this.#cell;
    const expiresAtMs = this.#expiresAtMs;
    if (expiresAtMs !== undefined && expiresAtMs < (this.#options.dropsExpiredBeforeMs ?? -Infinity)) {
      this.counts.expired++;
      this.#options.onExpiredKey?.(this.#dbIndex, keyEntry.key(cell.arena, cell.entry, this.#key));
      return this.discard();
    }
    cell.isDraft = false;
    this.counts.loaded++;
    if (this.#batch.add(cell, expiresAtMs, this.#offset)) this.installBatch();
  }
}
