import type { KeyTable } from '../keyspace/key-table.ts';
import type { Keyspace } from '../keyspace/keyspace.ts';
import { type KeyCounts, KeyInstaller, type LoadOptions } from './key-installer.ts';
import { type DecodeStatus, RdbDecoder } from './rdb-decoder.ts';

/**
 * Loads an RDB into key tables: those of the databases, or new ones to be swapped in later. Keys do
 * not pass the write gate, so nobody hears of them until the keyspace's `announceLoad` or `flush`, and nothing else
 * may change the tables meanwhile.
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
  constructor({ gate, auxiliaryRecords }: Keyspace, tables: readonly KeyTable[], options: LoadOptions = {}) {
    this.#keys = new KeyInstaller(gate, tables, options);
    this.#decoder = new RdbDecoder(this.#keys, gate.store.types, auxiliaryRecords, options.verifiesChecksum);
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
  push(chunk: Uint8Array): void {
    this.#decoder.push(chunk);
  }

  /** Loads what has been pushed. `hasTime` is asked every 100 microseconds or so, also inside a huge value. */
  run(hasTime?: () => boolean): DecodeStatus {
    try {
      try {
        return this.#decoder.run(hasTime);
      } finally {
        this.#keys.installBatch();
      }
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
  rest(): Uint8Array {
    return this.#decoder.rest();
  }

  /** Gives up, and frees the value that was half read. */
  abort(): void {
    this.#keys.abort();
  }
}
