import type { Gate } from '../keyspace/gate.ts';
import type { KeyTable } from '../keyspace/key-table.ts';
import type { Int64 } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import { NULL } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/key-entry.ts';
import { embeddedBytesFor, StringType } from '../values/string-value.ts';
import { Cell, TypeId } from '../values/value.ts';
import { valueIn } from '../values/value-types.ts';
import { ACTIVE_TIMES_AUX } from './codes.ts';
import { demand, RdbError } from './rdb-error.ts';
import { type DecodeStatus, RdbDecoder } from './read/rdb-decoder.ts';
import type { KeyHeader, RdbSink, ValueSink } from './read/sink.ts';
import { ValueBuilder } from './read/value-builder.ts';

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

/**
 * Loads an RDB into key tables: those of the databases, or new ones to be swapped in later. Keys do
 * not pass the write gate, so nobody hears of them, and nothing else may change the tables meanwhile.
 *
 *     loader.push(chunk);
 *     loader.run(hasTime);    // 'out-of-time': run again; 'needs-input': push, or `end` if there is none
 *
 * Faults are thrown as RdbError, with offset and reason. The keys that came before stay in the tables.
 */
export class RdbLoader {
  readonly #keys: KeyInstaller;
  readonly #decoder: RdbDecoder;

  /** There is a table for each database number. */
  constructor(gate: Gate, tables: readonly KeyTable[], options: LoadOptions = {}) {
    this.#keys = new KeyInstaller(gate, tables, options);
    this.#decoder = new RdbDecoder(this.#keys, options.verifiesChecksum);
  }

  get version(): number {
    return this.#decoder.version;
  }

  /** Bytes loaded so far. Once done, the length of the RDB. */
  get offset(): number {
    return this.#decoder.offset;
  }

  get counts(): Readonly<KeyCounts> {
    return this.#keys.counts;
  }

  /** Adds input of any size, which is copied. */
  push(chunk: Buffer): void {
    this.#decoder.push(chunk);
  }

  /** Loads what has been pushed. `hasTime` is asked every 100 microseconds or so, also inside a huge value. */
  run(hasTime?: () => boolean): DecodeStatus {
    try {
      return this.#decoder.run(hasTime);
    } catch (error) {
      this.abort();
      throw error;
    }
  }

  /** Says that there is no more input. Throws unless the RDB is complete. */
  end(): void {
    if (this.run() === 'done') return;
    this.abort();
    this.#decoder.end();
  }

  /** Once done: the input that came after the RDB, such as the start of an AOF's commands. */
  rest(): Buffer {
    return this.#decoder.rest();
  }

  /** Gives up, and frees the value that was half read. */
  abort(): void {
    this.#keys.discard();
  }
}

export interface KeyCounts {
  loaded: number;
  expired: number;
  /** Collections without elements, which old versions of Redis could leave behind. They are left out. */
  empty: number;
}

class KeyInstaller implements RdbSink {
  readonly counts: KeyCounts = { loaded: 0, expired: 0, empty: 0 };
  readonly #gate: Gate;
  readonly #tables: readonly KeyTable[];
  readonly #options: LoadOptions;
  readonly #cell: Cell;
  readonly #builder: ValueBuilder;
  readonly #key = new Slice();
  #dbIndex = 0;
  #expiresAtMs: Int64 | undefined;

  constructor(gate: Gate, tables: readonly KeyTable[], options: LoadOptions) {
    this.#gate = gate;
    this.#tables = tables;
    this.#options = options;
    this.#cell = new Cell(gate.store);
    this.#builder = new ValueBuilder(this.#cell);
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
    this.#dbIndex = index;
  }

  stringKey(header: KeyHeader, value: Slice): void {
    this.#create(header, embeddedBytesFor(value));
    this.#cell.view(StringType).assign(value);
    this.#install();
  }

  beginKey(header: KeyHeader): ValueSink {
    this.#create(header, 0);
    return this.#builder;
  }

  endKey(): void {
    this.#builder.finish();
    if (!valueIn(this.#cell).isSpent) return this.#install();
    this.counts.empty++;
    this.discard();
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
  }

  #install(): void {
    const cell = this.#cell;
    const { arena, entry, keyHash } = cell;
    const expiresAtMs = this.#expiresAtMs;
    const key = keyEntry.key(arena, entry, this.#key);
    if (expiresAtMs !== undefined && expiresAtMs < (this.#options.dropsExpiredBeforeMs ?? -Infinity)) {
      this.counts.expired++;
      this.#options.onExpiredKey?.(this.#dbIndex, key);
      return this.discard();
    }
    const table = this.#tables[this.#dbIndex];
    const old = table.find(key, keyHash);
    if (old !== NULL) {
      if (!this.#options.replacesKeys)
        throw new RdbError(`duplicate key ${JSON.stringify(key.toString().slice(0, 128))}`);
      table.keeper?.beforeWrite(old);
      table.remove(old, keyHash);
      this.#gate.reclaimer.reclaimEntry(old);
    }
    table.add(entry, keyHash);
    cell.isDraft = false;
    if (expiresAtMs !== undefined) table.ttls.set(entry, expiresAtMs);
    this.counts.loaded++;
  }
}
