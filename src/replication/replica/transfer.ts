import type { Engine } from '../../engine/engine.ts';
import type { Link } from '../../engine/host.ts';
import type { KeyTable } from '../../keyspace/key-table.ts';
import type { ReceivedBase } from '../../persistence/aof/received-base.ts';
import type { Loading } from '../../persistence/loading.ts';
import { loadingProcessEventsIntervalBytes } from '../../persistence/settings.ts';
import type { Storage } from '../../persistence/storage.ts';
import { concatBytes } from '../../protocol/bytes.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Libraries } from '../../scripting/libraries.ts';
import { replDisklessLoad } from '../settings.ts';
import type { Framing } from './handshake.ts';
import { IncomingSnapshot } from './incoming-snapshot.ts';

export interface TransferParts extends Pick<Engine, 'background' | 'config' | 'keyspace' | 'log' | 'pauses' | 'timer'> {
  readonly loading: Loading;
  readonly libraries: Libraries;
  readonly storage: Storage | undefined;
}

export interface TransferOwner {
  failed(message: string, isCutOff: boolean): void;
  /** The data is the snapshot's now. The stream goes on in that database, with these bytes. */
  loaded(dbIndex: number, following: Uint8Array): void;
}

const SHUTDOWN_POLL_MS = 100;

/**
 * A full sync on the replica. The snapshot is loaded as it arrives, beside the old data, whose place it takes
 * only once it is whole and sound.
 */
export class Transfer {
  /** 0 if the master did not say. */
  readonly sizeBytes: number;
  readonly #incoming: IncomingSnapshot;
  readonly #parts: TransferParts;
  readonly #owner: TransferOwner;
  readonly #tables: KeyTable[];
  readonly #base: ReceivedBase | undefined;
  readonly #sources: string[] = [];
  /** Clients are told LOADING only once the whole snapshot is here, as where Redis goes through a file. */
  readonly #refusesLate: boolean;
  #isOver = false;

  constructor(framing: Framing, isSameHistory: boolean, socket: Link, parts: TransferParts, owner: TransferOwner) {
    const { config, keyspace, loading, log, timer } = parts;
    const mode = config.of(replDisklessLoad).value;
    const isEmpty = keyspace.databases.every(({ keys }) => keys.size === 0);
    this.sizeBytes = 'sizeBytes' in framing ? framing.sizeBytes : 0;
    this.#incoming = new IncomingSnapshot(framing, socket);
    this.#parts = parts;
    this.#owner = owner;
    this.#tables = keyspace.databases.map(() => keyspace.newTable());
    this.#base = parts.storage?.receiveBase();
    this.#refusesLate = mode === 'disabled' || (mode === 'on-empty-db' && !isEmpty);
    log('notice', 'MASTER <-> REPLICA sync: Loading DB in memory');
    loading.begin(
      this.sizeBytes,
      this.#refusesLate ? 'unseen' : mode === 'swapdb' && isSameHistory ? 'async' : 'blocking',
    );
    this.#load().then(
      (dbIndex) => parts.background.add(() => this.#finish(dbIndex)),
      (error) => timer.soon(() => this.#discard(error.message)),
    );
  }

  get receivedBytes(): number {
    return this.#incoming.receivedBytes;
  }

  /** Whether the wait is for the loader, and not for the master. */
  get isBehind(): boolean {
    return this.#incoming.isBacklogged;
  }

  push(bytes: Uint8Array): void {
    this.#incoming.push(bytes);
    const { config, loading } = this.#parts;
    // Redis loads a small snapshot between two commands, so that no client sees it happen.
    const isLarge = this.receivedBytes >= config.of(loadingProcessEventsIntervalBytes).value;
    if (this.#refusesLate && this.#incoming.isComplete && isLarge) loading.enter('blocking');
  }

  /** The connection has ended. A snapshot that is all here is loaded nevertheless. */
  cutOff(cause: string): void {
    if (!this.#incoming.isComplete) this.#fail(`it ends after ${this.receivedBytes} bytes (${cause})`, true);
  }

  abandon(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#base?.discard();
    this.#incoming.fail(new Error('It was abandoned'));
    this.#parts.loading.end();
  }

  readonly #read = async (): Promise<Uint8Array | undefined> => {
    const bytes = await this.#incoming.read();
    if (bytes) await this.#base?.write(bytes);
    return bytes;
  };

  /** Resolves to the database that the stream has selected. */
  async #load(): Promise<number> {
    const { loading } = this.#parts;
    const { offset } = await loading.loadRdb(this.#read, {
      dropsExpired: false,
      tables: this.#tables,
      onFunctionLibrary: (source) => this.#sources.push(source),
    });
    const dbIndex = Math.max(0, Number(loading.aux.get('repl-stream-db') ?? 0));
    if (!this.#tables[dbIndex])
      throw new Error(`the stream is in database ${dbIndex}, which this server does not have`);
    while (await this.#read());
    if (offset !== this.#incoming.rdbBytes) throw new Error('it does not end where the master said');
    await this.#base?.finish(offset);
    return dbIndex;
  }

  #finish(dbIndex: number): false {
    const { background, keyspace, libraries, loading, log, pauses, storage } = this.#parts;
    if (this.#isOver) return this.#discard('It was abandoned');
    // A shutdown may be saving the old data.
    if (pauses.isActiveFor('shutdown')) {
      background.after(SHUTDOWN_POLL_MS, () => this.#finish(dbIndex));
      return false;
    }
    try {
      libraries.load(this.#sources, 'flush');
    } catch (error) {
      if (error instanceof CommandError) return this.#discard(`a function library fails to load (${error.message})`);
      throw error;
    }
    this.#isOver = true;
    log('notice', 'MASTER <-> REPLICA sync: Swapping active DB with loaded DB');
    keyspace.flush(keyspace.databases, true, this.#tables);
    storage?.startOver(this.#base);
    loading.end();
    this.#owner.loaded(dbIndex, concatBytes(this.#incoming.following));
    return false;
  }

  #discard(reason: string): false {
    for (const table of this.#tables) this.#parts.keyspace.gate.reclaimer.reclaimTable(table);
    this.#fail(reason, false);
    return false;
  }

  #fail(reason: string, isCutOff: boolean): void {
    if (this.#isOver) return;
    const failure = 'Failed trying to load the MASTER synchronization DB, and keeping the old data.';
    this.#owner.failed(`${failure} Internal error in RDB reading: ${reason}`, isCutOff);
  }
}
