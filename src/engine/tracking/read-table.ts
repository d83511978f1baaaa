/** A Map cannot hold more than 2^24 entries, deleted ones included. */
const CAPACITY = 2 ** 23;

/** Which clients may have cached each key, by ID, whatever its database. An ID may outlive its client. */
export class ReadTable {
  /** 0 for no limit. */
  maxKeys = 0;
  /** Pairs of a key and a client. */
  itemCount = 0;
  /** Most keys have one reader, who needs no Set. */
  readonly #readers = new Map<string, number | Set<number>>();
  #oldestFirst: Iterator<string> | undefined = undefined;

  get keyCount(): number {
    return this.#readers.size;
  }

  get isOverfull(): boolean {
    return this.#readers.size > Math.min(this.maxKeys || CAPACITY, CAPACITY);
  }

  add(key: string, clientId: number): void {
    const readers = this.#readers.get(key);
    if (typeof readers === 'object' ? readers.has(clientId) : readers === clientId) return;
    this.itemCount++;
    if (typeof readers === 'object') readers.add(clientId);
    else this.#readers.set(key, readers === undefined ? clientId : new Set([readers, clientId]));
  }

  /** Forgets a key, and returns who had read it. */
  take(key: string): readonly number[] {
    const readers = this.#readers.get(key);
    if (readers === undefined) return [];
    this.#readers.delete(key);
    const ids = typeof readers === 'object' ? [...readers] : [readers];
    this.itemCount -= ids.length;
    return ids;
  }

  /** The key that has been tracked longest, which the caller must then `take`. There must be one. */
  nextVictim(): string {
    // A fresh iterator would step over all the entries deleted before it, every time.
    this.#oldestFirst ??= this.#readers.keys();
    return this.#oldestFirst.next().value;
  }

  /** An idle iterator keeps the Map's outgrown storage alive. */
  trim(): void {
    this.#oldestFirst = undefined;
  }

  clear(): void {
    this.#readers.clear();
    this.itemCount = 0;
    this.trim();
  }
}
