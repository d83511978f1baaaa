import type { Slice } from '../../protocol/slice.ts';
import type { Hasher } from '../../structures/hash-table/hasher.ts';
import type { Client } from '../clients/client.ts';
import { type KeyInterest, KeyMap } from '../key-map.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';

/** A channel or a pattern, as its `key`, with its subscribers. */
export type Topic = KeyInterest<Client>;

/** Topics belong to no database. */
const NO_DATABASE = -1;
const NONE: ReadonlySet<Topic> = new Set();

/** The subscriptions of one kind, found by name or by client. */
export class Topics {
  /** Those that have a subscriber. */
  readonly all = new Set<Topic>();
  readonly #byName: KeyMap<Client>;
  readonly #byClient = new Map<Client, Set<Topic>>();

  constructor(hasher: Hasher, heap: HeapBudget) {
    this.#byName = new KeyMap(hasher, heap);
  }

  find(name: Slice): Topic | undefined {
    return this.all.size === 0 ? undefined : this.#byName.find(NO_DATABASE, name);
  }

  of(client: Client): ReadonlySet<Topic> {
    return this.#byClient.get(client) ?? NONE;
  }

  /** Returns whether the subscription is new. */
  add(client: Client, name: Slice): boolean {
    const topic = this.#byName.add(NO_DATABASE, name, client);
    const own = this.#byClient.get(client) ?? new Set();
    if (own.has(topic)) return false;
    this.#byClient.set(client, own.add(topic));
    this.all.add(topic);
    client.countInterest(name.length, 1);
    return true;
  }

  /** Returns whether there was such a subscription. */
  remove(client: Client, name: Slice): boolean {
    const topic = this.find(name);
    const own = this.#byClient.get(client);
    if (!topic || !own?.delete(topic)) return false;
    if (own.size === 0) this.#byClient.delete(client);
    this.#byName.remove(topic, client);
    client.countInterest(name.length, -1);
    if (topic.memberCount === 0) this.all.delete(topic);
    return true;
  }
}
