import type { Engine } from '../../engine/engine.ts';
import type { Database } from '../../keyspace/database.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Role } from '../role.ts';
import { replicaReadOnly } from '../settings.ts';

interface Parts extends Pick<Engine, 'background' | 'config' | 'dispatcher' | 'executor' | 'keyspace' | 'pauses'> {
  readonly role: Role;
}

/** A round ends once it has met this many keys that are not due. */
const LIVE_KEYS_PER_ROUND = 20;

/** Expires the keys that a writable replica's own clients gave a TTL, for which no DEL will ever come. */
export class LocalExpiry {
  readonly #parts: Parts;
  /** Each as its database's number, a space and its name, in the order in which they are to be looked at. */
  readonly #keys = new Set<string>();
  #liveKeysLeft = 0;

  constructor(parts: Parts) {
    const { background, config, keyspace, role } = parts;
    const isReadOnly = config.of(replicaReadOnly);
    this.#parts = parts;
    const update = (): void => {
      keyspace.gate.keyChanged.toggle(this.#noteChange, role.master !== undefined && !isReadOnly.value);
      if (!role.master) this.#keys.clear();
    };
    role.changed.listen(update);
    isReadOnly.follow(update);
    keyspace.gate.databaseReplaced.listen((dbIndex) => {
      for (const name of this.#keys) if (name.startsWith(`${dbIndex} `)) this.#keys.delete(name);
    });
    background.tick.listen(() => {
      this.#liveKeysLeft = Math.min(this.#keys.size, LIVE_KEYS_PER_ROUND);
      if (this.#keys.size > 0) background.add(this.#step);
    });
  }

  get keyCount(): number {
    return this.#keys.size;
  }

  readonly #noteChange = (dbIndex: number, key: Slice): void => {
    const { executor, keyspace } = this.#parts;
    const isLocal = executor.depth > 0 && !executor.caller?.mustBeObeyed;
    if (!isLocal && this.#keys.size === 0) return;
    const name = `${dbIndex} ${key}`;
    if (isLocal && hasTtl(keyspace.databases[dbIndex], key)) this.#keys.add(name);
    else this.#keys.delete(name);
  };

  readonly #step = (): boolean => {
    const { dispatcher, keyspace, pauses } = this.#parts;
    const [name] = this.#keys;
    if (name === undefined || pauses.isActive) return false;
    this.#keys.delete(name);
    const space = name.indexOf(' ');
    const db = keyspace.databases[Number(name.slice(0, space))];
    const value = db.stored(Slice.of(name.slice(space + 1)));
    if (value && db.isExpired(value)) {
      db.expire(value);
    } else if (value && db.expiryOf(value) !== undefined) {
      this.#keys.add(name);
      this.#liveKeysLeft--;
    }
    dispatcher.settle();
    return this.#liveKeysLeft > 0;
  };
}

function hasTtl(db: Database, key: Slice): boolean {
  const value = db.stored(key);
  return value !== undefined && db.expiryOf(value) !== undefined;
}
