import type { Slice } from '../protocol/slice.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';

/** Those who have an interest in one key of one database, in the order they came. */
export interface KeyInterest<T> {
  readonly dbIndex: number;
  readonly key: Slice;
  readonly keyHash: number;
  readonly members: Set<T>;
}

/** Finds who cares about a key from the hash that the write gate already has, so that other writes allocate nothing. */
export class KeyMap<T> {
  size = 0;
  readonly #hasher: Hasher;
  readonly #byHash = new Map<number, KeyInterest<T>[]>();

  constructor(hasher: Hasher) {
    this.#hasher = hasher;
  }

  find(dbIndex: number, key: Slice, keyHash = this.#hasher.hash(key)): KeyInterest<T> | undefined {
    const candidates = this.#byHash.get(keyHash);
    if (!candidates) return undefined;
    for (const interest of candidates) if (interest.dbIndex === dbIndex && interest.key.equals(key)) return interest;
    return undefined;
  }

  add(dbIndex: number, key: Slice, member: T): KeyInterest<T> {
    const keyHash = this.#hasher.hash(key);
    let interest = this.find(dbIndex, key, keyHash);
    if (!interest) {
      interest = { dbIndex, key: key.copy(), keyHash, members: new Set() };
      this.#byHash.set(keyHash, [...(this.#byHash.get(keyHash) ?? []), interest]);
      this.size++;
    }
    interest.members.add(member);
    return interest;
  }

  remove(interest: KeyInterest<T>, member: T): void {
    if (!interest.members.delete(member) || interest.members.size > 0) return;
    const others = (this.#byHash.get(interest.keyHash) ?? []).filter((other) => other !== interest);
    if (others.length > 0) this.#byHash.set(interest.keyHash, others);
    else this.#byHash.delete(interest.keyHash);
    this.size--;
  }

  all(): KeyInterest<T>[] {
    return [...this.#byHash.values()].flat();
  }
}
