import type { Keyspace } from '../../keyspace/keyspace.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../clients/client.ts';
import { type KeyInterest, KeyMap } from '../key-map.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';

/** For each key that a client watches, whether it was live at the time. */
type WatchedKeys = Map<KeyInterest<Client>, boolean>;

/** WATCH: notices when a key changes under a client that is preparing a transaction. */
export class Watches {
  readonly #keyspace: Keyspace;
  readonly #keys: KeyMap<Client>;
  readonly #watchers = new Map<Client, WatchedKeys>();
  /** They watch nothing any more, so further writes to a contended key cost nothing for them. */
  readonly #broken = new Set<Client>();

  constructor(keyspace: Keyspace, heap: HeapBudget) {
    this.#keyspace = keyspace;
    this.#keys = new KeyMap(keyspace.gate.store.hasher, heap);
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
    return this.#watchers.get(client)?.size ?? 0;
  }

  watch(client: Client, key: Slice): void {
    if (this.#broken.has(client)) return;
    const watched = this.#watchers.get(client) ?? new Map();
    this.#watchers.set(client, watched);
    const interest = this.#keys.add(client.db.index, key, client);
    if (watched.has(interest)) return;
    watched.set(interest, client.db.holds(key));
    client.countInterest(key.length, 1);
    this.#keyspace.gate.keyChanged.listen(this.#onKeyChanged);
  }

  unwatchAll(client: Client): void {
    this.#broken.delete(client);
    const watched = this.#watchers.get(client);
    if (!watched) return;
    for (const interest of watched.keys()) {
      this.#keys.remove(interest, client);
      client.countInterest(interest.key.length, -1);
    }
    this.#watchers.delete(client);
    if (this.#watchers.size === 0) this.#keyspace.gate.keyChanged.unlisten(this.#onKeyChanged);
  }

  /** Whether a key that the client watched has changed, or has expired, even if nothing deleted it yet. */
  isBroken(client: Client): boolean {
    const watched = this.#watchers.get(client);
    if (!watched) return this.#broken.has(client);
    for (const [interest, wasLive] of watched) if (wasLive && !this.#isLive(interest)) return true;
    return false;
  }

  readonly #onKeyChanged = (dbIndex: number, key: Slice, keyHash: number): void => {
    const interest = this.#keys.find(dbIndex, key, keyHash);
    if (interest) this.#touch(interest);
  };

  /** A key that was absent and still is, such as an expired one that is only now deleted, has not changed. */
  #touch(interest: KeyInterest<Client>): void {
    const isLive = this.#isLive(interest);
    for (const client of interest.members) {
      if (!isLive && !this.#watchers.get(client)?.get(interest)) continue;
      this.unwatchAll(client);
      this.#broken.add(client);
    }
  }

  #isLive({ dbIndex, key }: KeyInterest<Client>): boolean {
    return this.#keyspace.databases[dbIndex].holds(key);
  }
}
