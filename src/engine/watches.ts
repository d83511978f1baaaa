import type { Keyspace } from '../keyspace/keyspace.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Client } from './client.ts';
import { type KeyInterest, KeyMap } from './key-map.ts';

interface Watcher {
  /** For each watched key, whether it was live at the time. */
  readonly keys: Map<KeyInterest<Watcher>, boolean>;
  isBroken: boolean;
}

/** WATCH: notices when a key changes under a client that is preparing a transaction. */
export class Watches {
  readonly #keyspace: Keyspace;
  readonly #keys: KeyMap<Watcher>;
  readonly #watchers = new Map<Client, Watcher>();

  constructor(keyspace: Keyspace) {
    this.#keyspace = keyspace;
    this.#keys = new KeyMap(keyspace.gate.store.hasher);
    keyspace.gate.databaseReplaced.listen((dbIndex) => {
      for (const interest of this.#keys.all()) if (interest.dbIndex === dbIndex) this.#touch(interest);
    });
  }

  get clientCount(): number {
    return this.#watchers.size;
  }

  get keyCount(): number {
    return this.#keys.size;
  }

  keyCountOf(client: Client): number {
    return this.#watchers.get(client)?.keys.size ?? 0;
  }

  watch(client: Client, key: Slice): void {
    const watcher = this.#watchers.get(client) ?? { keys: new Map(), isBroken: false };
    this.#watchers.set(client, watcher);
    const interest = this.#keys.add(client.db.index, key, watcher);
    if (watcher.keys.has(interest)) return;
    watcher.keys.set(interest, client.db.holds(key));
    client.countInterest(key.length, 1);
    this.#keyspace.gate.keyChanged.listen(this.#onKeyChanged);
  }

  unwatchAll(client: Client): void {
    const watcher = this.#watchers.get(client);
    if (!watcher) return;
    for (const interest of watcher.keys.keys()) {
      this.#keys.remove(interest, watcher);
      client.countInterest(interest.key.length, -1);
    }
    this.#watchers.delete(client);
    if (this.#watchers.size === 0) this.#keyspace.gate.keyChanged.unlisten(this.#onKeyChanged);
  }

  /** Whether a key that the client watches has changed, or has expired, even if nothing deleted it yet. */
  isBroken(client: Client): boolean {
    const watcher = this.#watchers.get(client);
    if (!watcher) return false;
    return watcher.isBroken || [...watcher.keys].some(([interest, wasLive]) => wasLive && !this.#isLive(interest));
  }

  readonly #onKeyChanged = (dbIndex: number, key: Slice, keyHash: number): void => {
    const interest = this.#keys.find(dbIndex, key, keyHash);
    if (interest) this.#touch(interest);
  };

  /** A key that was absent and still is, such as an expired one that is only now deleted, has not changed. */
  #touch(interest: KeyInterest<Watcher>): void {
    const isLive = this.#isLive(interest);
    for (const watcher of interest.members) if (isLive || watcher.keys.get(interest)) watcher.isBroken = true;
  }

  #isLive({ dbIndex, key }: KeyInterest<Watcher>): boolean {
    return this.#keyspace.databases[dbIndex].holds(key);
  }
}
