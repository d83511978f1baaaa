import { RdbError } from '../codec/rdb-error.ts';
import type { Guard } from '../engine/dispatch/guards.ts';
import type { Engine } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import type { KeyTable } from '../keyspace/key-table.ts';
import { Signal } from '../keyspace/signal.ts';
import { allocateBytes } from '../protocol/bytes.ts';
import { CommandError } from '../protocol/command-error.ts';
import type { Slice } from '../protocol/slice.ts';
import { RdbLoader } from '../rdb/rdb-loader.ts';
import type { Libraries } from '../scripting/libraries.ts';
import type { DiskFile } from './disk.ts';
import { KeyDelay, nextTurn } from './pacing.ts';
import { keyLoadDelay, loadingProcessEventsIntervalBytes, rdbchecksum } from './settings.ts';

export interface RdbOptions {
  /** By default, unless one of `Loading.expiryVetoes` objects. */
  readonly dropsExpired?: boolean;
  /** Lets keys and libraries replace those of the same name. */
  readonly replaces?: boolean;
  /** Where the keys go, if not into the databases. */
  readonly tables?: readonly KeyTable[];
  /** Takes each library's source, in place of its being loaded. */
  onFunctionLibrary?(source: string): void;
}

/** Gives the next bytes, which are copied before it is asked again, or undefined at the end. */
export type ChunkReader = () => Promise<Uint8Array | undefined>;

export type LoadingParts = Pick<
  Engine,
  'blocking' | 'clock' | 'config' | 'guards' | 'keyspace' | 'lifecycle' | 'log' | 'timer'
>;

/** What clients feel of a load. A replica loads beside its old data, and can go on serving that, openly or not. */
export type LoadingMode = 'blocking' | 'async' | 'unseen';

const LOADING = 'LOADING Redis is loading the dataset in memory';
const MAX_PIECE_BYTES = 512 * 1024;
/** How long decoding keeps clients from their answers at a time. */
const SLICE_MS = 20;
const PROGRESS_PERIOD_MS = 5000;

/** The state in which data comes from a file or a master: clients get LOADING, and nothing expires. */
export class Loading {
  isActive = false;
  readonly ended = new Signal();
  /** For the progress report; 0 if it is not known. */
  totalBytes = 0;
  /** The AUX fields of the RDB that was loaded last. */
  readonly aux = new Map<string, string>();
  /** What the server started from. An AOF's commands are later than the AUX fields of its base. */
  source: 'dump' | 'aof' | undefined = undefined;
  /** The annotation, without its "#", that the AOF ended with, if it ended with one. */
  lastAnnotation: string | undefined = undefined;
  /** Each may say that expired keys are to be loaded, as on a replica, where only the master's DEL removes a key. */
  readonly expiryVetoes = new Set<() => boolean>();
  /** An expired key was left out: its database and its name. */
  readonly keyLeftOut = new Signal<number, Slice>();
  readonly delay: KeyDelay;
  readonly #parts: LoadingParts;
  readonly #libraries: Libraries;
  #counts = { loaded: 0, expired: 0 };
  #isAsync = false;
  #loadedBytes = 0;
  #startMs = 0;
  #reportedMs = 0;

  constructor(parts: LoadingParts, libraries: Libraries) {
    this.#parts = parts;
    this.#libraries = libraries;
    this.delay = new KeyDelay(parts.timer);
    parts.config.of(keyLoadDelay).bind(this.delay, 'delayUs');
    parts.keyspace.gate.expiryRules.push(() => (this.isActive ? 'ignore' : 'delete'));
  }

  /** How much to read from a file between turns of the loop. */
  get pieceBytes(): number {
    return Math.min(MAX_PIECE_BYTES, Number(this.#parts.config.of(loadingProcessEventsIntervalBytes).value));
  }

  begin(totalBytes = 0, mode: LoadingMode = 'blocking'): void {
    this.enter(mode);
    this.totalBytes = totalBytes;
    this.#loadedBytes = 0;
    this.#counts = { loaded: 0, expired: 0 };
    this.#startMs = this.#parts.clock.nowMs();
    this.#reportedMs = this.#parts.timer.nowMs();
  }

  enter(mode: LoadingMode): void {
    const { blocking, guards, lifecycle } = this.#parts;
    this.isActive = blocking.isResting = mode === 'blocking';
    this.#isAsync = mode === 'async';
    lifecycle.isLoading = mode !== 'unseen';
    guards.toggle('loading', refuseWhileLoading, this.isActive);
    guards.toggle('loading', refuseWhileLoadingAsync, this.#isAsync);
  }

  end(): void {
    this.enter('unseen');
    this.ended.emit();
  }

  /** Drops all keys and functions, to make way for those to come. */
  flush(): void {
    this.#parts.keyspace.flush();
    this.#libraries.flush();
  }

  /** Counts bytes that have come, and lets the loop turn. It never resolves once the server has closed. */
  advance(byteCount: number): Promise<void> {
    const { log, timer } = this.#parts;
    this.#loadedBytes += byteCount;
    if (this.isActive && timer.nowMs() - this.#reportedMs >= PROGRESS_PERIOD_MS) {
      this.#reportedMs = timer.nowMs();
      const share = this.totalBytes > 0 ? ` of ${this.totalBytes} (${this.#percent().toFixed(0)}%)` : '';
      log('notice', `Loading: ${this.#loadedBytes} bytes${share}`);
    }
    return nextTurn(timer);
  }

  /** Loads the RDB at the start of a file, and resolves to its length. An error names the file. */
  async readRdb(file: DiskFile, path: string, options: RdbOptions): Promise<number> {
    const piece = allocateBytes(this.pieceBytes);
    let position = 0;
    const read: ChunkReader = async () => {
      const count = await file.read(piece, position);
      position += count;
      return count === 0 ? undefined : piece.subarray(0, count);
    };
    try {
      const { offset } = await this.loadRdb(read, options);
      this.#loadedBytes -= position - offset;
      return offset;
    } catch (cause) {
      const crc = cause instanceof RdbError && cause.reason.includes('checksum') ? 'RDB CRC error: ' : '';
      throw new Error(`${path}: ${crc}${(cause as Error).message}`, { cause });
    }
  }

  /** Loads an RDB and its functions in slices. If it rejects, as it does when `read` does, the keys so far stay. */
  async loadRdb(read: ChunkReader, options: RdbOptions): Promise<Pick<RdbLoader, 'offset' | 'rest'>> {
    const { keyspace, log } = this.#parts;
    const loader = this.#createLoader(options);
    try {
      for (let isDone = false; !isDone; ) {
        const chunk = await read();
        await this.advance(chunk?.length ?? 0);
        if (chunk) loader.push(chunk);
        else loader.end();
        isDone = await this.#decode(loader);
      }
    } catch (error) {
      await nextTurn(this.#parts.timer);
      loader.abort();
      throw error;
    }
    if (!options.tables) keyspace.announceLoad();
    log('notice', `Done loading RDB, keys loaded: ${loader.counts.loaded}, keys expired: ${loader.counts.expired}.`);
    return loader;
  }

  fields(): InfoFields {
    const elapsedSeconds = (this.#parts.clock.nowMs() - this.#startMs) / 1000;
    const leftBytes = Math.max(0, this.totalBytes - this.#loadedBytes);
    return {
      loading: this.isActive ? 1 : 0,
      async_loading: this.#isAsync ? 1 : 0,
      ...((this.isActive || this.#isAsync) && {
        loading_start_time: Math.floor(this.#startMs / 1000),
        loading_total_bytes: this.totalBytes,
        loading_rdb_used_mem: Number(this.aux.get('used-mem')) || 0,
        loading_loaded_bytes: this.#loadedBytes,
        loading_loaded_perc: this.#percent().toFixed(2),
        loading_eta_seconds: this.#loadedBytes === 0 ? 1 : Math.ceil((elapsedSeconds * leftBytes) / this.#loadedBytes),
      }),
      rdb_last_load_keys_expired: this.#counts.expired,
      rdb_last_load_keys_loaded: this.#counts.loaded,
    };
  }

  #percent(): number {
    return this.totalBytes === 0 ? 0 : (100 * this.#loadedBytes) / this.totalBytes;
  }

  #createLoader({
    dropsExpired = ![...this.expiryVetoes].some((vetoes) => vetoes()),
    replaces,
    tables,
    onFunctionLibrary,
  }: RdbOptions): RdbLoader {
    const { clock, config, keyspace, log } = this.#parts;
    this.aux.clear();
    const loader = new RdbLoader(keyspace, tables ?? keyspace.databases.map((db) => db.keys), {
      dropsExpiredBeforeMs: dropsExpired ? clock.nowMs() : undefined,
      verifiesChecksum: config.of(rdbchecksum).value,
      replacesKeys: replaces,
      onAux: (name, value) => {
        this.aux.set(name, value);
        if (name === 'redis-ver') log('notice', `Loading RDB produced by version ${value.replace(/[^ -~]/g, '?')}`);
      },
      onFunctionLibrary: onFunctionLibrary ?? ((source) => this.#loadLibrary(source, replaces)),
      onExpiredKey: (dbIndex, key) => this.keyLeftOut.emit(dbIndex, key),
    });
    this.#counts = loader.counts;
    return loader;
  }

  #loadLibrary(source: string, replaces: boolean | undefined): void {
    try {
      this.#libraries.load([source], replaces ? 'replace' : 'append');
    } catch (error) {
      throw error instanceof CommandError ? new RdbError(`a function library fails to load (${error.message})`) : error;
    }
  }

  /** Resolves to whether the RDB has ended. */
  async #decode(loader: RdbLoader): Promise<boolean> {
    const { timer } = this.#parts;
    for (;;) {
      const deadlineMs = timer.nowMs() + SLICE_MS;
      const { loaded } = loader.counts;
      const keyLimit = loaded + this.delay.keysPerWait;
      const status = loader.run(() => timer.nowMs() < deadlineMs && loader.counts.loaded < keyLimit);
      if (this.delay.count(loader.counts.loaded - loaded)) await this.delay.wait();
      if (status !== 'out-of-time') return status === 'done';
      await nextTurn(timer);
    }
  }
}

const refuseWhileLoading: Guard = (client, command) => {
  if (client.kind === 'loader') return undefined;
  return client.wouldRun(command, (called) => !called.has('loading')) ? LOADING : undefined;
};

const refuseWhileLoadingAsync: Guard = (client, command) =>
  client.wouldRun(command, (called) => called.has('no_async_loading')) ? LOADING : undefined;
