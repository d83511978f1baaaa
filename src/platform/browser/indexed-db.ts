// The little of IndexedDB that is used, with its types: the project is not compiled with the DOM's.

type Key = string | readonly [fileId: number, blockIndex: number];

interface Request<Result> {
  readonly result: Result;
  readonly error: Error | null;
  onsuccess: () => void;
  onerror: () => void;
}

export interface ObjectStore {
  get(key: Key): Request<unknown>;
  getAll(range: object): Request<unknown[]>;
  put(value: unknown, key: Key): void;
  delete(range: object): void;
}

interface Connection {
  createObjectStore(name: string): void;
  transaction(
    name: string,
    mode: 'readonly' | 'readwrite',
    options?: { durability: 'strict' | 'relaxed' },
  ): {
    readonly error: Error | null;
    objectStore(name: string): ObjectStore;
    abort(): void;
    oncomplete: () => void;
    onabort: () => void;
  };
  close(): void;
}

declare const indexedDB: { open(name: string, version: number): Request<Connection> & { onupgradeneeded: () => void } };
declare const IDBKeyRange: { bound(lowest: Key, highest: Key): object };

const VERSION = 1;
const STORE = 'files';

/** The keys of a file's blocks. */
export function blocksOf(fileId: number): object {
  return IDBKeyRange.bound([fileId, 0], [fileId, Number.POSITIVE_INFINITY]);
}

function resultOf<Result>(request: Request<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A database with one object store. */
export class IndexedStore {
  readonly #connection: Connection;

  private constructor(connection: Connection) {
    this.#connection = connection;
  }

  static async open(name: string): Promise<IndexedStore> {
    const request = indexedDB.open(name, VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    return new IndexedStore(await resultOf(request));
  }

  read<Result>(ask: (store: ObjectStore) => Request<Result>): Promise<Result> {
    return resultOf(ask(this.#connection.transaction(STORE, 'readonly').objectStore(STORE)));
  }

  /** Makes all of the changes or none. With `isSynced` it resolves only once the disk has them. */
  write(isSynced: boolean, change: (store: ObjectStore) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const transaction = this.#connection.transaction(STORE, 'readwrite', {
        durability: isSynced ? 'strict' : 'relaxed',
      });
      transaction.oncomplete = () => resolve();
      transaction.onabort = () => reject(transaction.error ?? new Error('The transaction was aborted'));
      try {
        change(transaction.objectStore(STORE));
      } catch (error) {
        transaction.abort();
        throw error;
      }
    });
  }

  close(): void {
    this.#connection.close();
  }
}
