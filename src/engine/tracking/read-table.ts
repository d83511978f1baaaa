import { sha1 } from '#runtime/hashes';
import { toHex } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { type KeyName, MAX_SPELT_KEY_BYTES } from './tracker.ts';

/** A Map cannot hold more than 2^24 entries, deleted ones included. */
const CAPACITY = 2 ** 23;
/** Of the heap's limit. Forgetting a key is harmless, so the rest is left to what would be refused. */
const HEAP_SHARE = 0.25;
// What the heap holds for a key besides its name, for a long name, for a Set of readers, and for each reader in that.
const KEY_BYTES = 96;
const LONG_NAME_BYTES = 512;
const SET_BYTES = 192;
const READER_BYTES = 40;
const ADDITIONS_PER_TRIM = 2 ** 16;
/** No key has such a character. */
const DIGEST_MARK = '\u0100';

type Readers = number | Set<number>;

/** What a key is filed under: its name or, for a long one, a digest. */
export function entryOf(key: Slice): string {
  return key.length <= MAX_SPELT_KEY_BYTES ? key.toString() : DIGEST_MARK + toHex(sha1(key.toBuffer()));
}

function heapBytesOf(entry: string, readers: Readers | undefined): number {
  if (readers === undefined) return 0;
  const nameBytes = entry.startsWith(DIGEST_MARK) ? LONG_NAME_BYTES : entry.length;
  return KEY_BYTES + nameBytes + (typeof readers === 'object' ? SET_BYTES + readers.size * READER_BYTES : 0);
}

/** Which clients may have cached each key, by ID, whatever its database. An ID may outlive its client. */
export class ReadTable {
  /** 0 for no limit. */
  maxKeys = 0;
  /** Pairs of a key and a client. */
  itemCount = 0;
  readonly #heap: HeapBudget;
  /** Most keys have one reader, who needs no Set. */
  readonly #readers = new Map<string, Readers>();
  readonly #longNames = new Map<string, Slice>();
  #heapBytes = 0;
  #additions = 0;
  #oldestFirst: Iterator<string> | undefined = undefined;

  constructor(heap: HeapBudget) {
    this.#heap = heap;
  }

  get keyCount(): number {
    return this.#readers.size;
  }

  /** It has more keys than it should, and some must go soon. */
  get isOverfull(): boolean {
    return this.#readers.size > Math.min(this.maxKeys || CAPACITY, CAPACITY);
  }

  /** It has its share of the heap, and some keys must go before another is added. */
  get isOutOfRoom(): boolean {
    return this.#heapBytes > this.#heap.limitBytes * HEAP_SHARE;
  }

  /** Returns false if the heap has no room for it. */
  add(key: Slice, clientId: number): boolean {
    const entry = entryOf(key);
    let readers = this.#readers.get(entry);
    if (typeof readers === 'object' ? readers.has(clientId) : readers === clientId) return true;
    if (!this.#heap.canClaim(heapBytesOf(entry, clientId))) return false;
    const bytesBefore = heapBytesOf(entry, readers);
    if (readers === undefined && key.length > MAX_SPELT_KEY_BYTES) this.#longNames.set(entry, key.copy());
    if (typeof readers === 'object') readers.add(clientId);
    else readers = readers === undefined ? clientId : new Set([readers, clientId]);
    this.#readers.set(entry, readers);
    this.itemCount++;
    const addedBytes = heapBytesOf(entry, readers) - bytesBefore;
    this.#heapBytes += addedBytes;
    this.#heap.claimUnchecked(addedBytes);
    // One command may add millions of keys before the next tick.
    if (++this.#additions % ADDITIONS_PER_TRIM === 0) this.trim();
    return true;
  }

  /** Forgets a key, and returns its name and who had read it. */
  take(entry: string): { readonly name: KeyName; readonly ids: Iterable<number> } | undefined {
    const readers = this.#readers.get(entry);
    if (readers === undefined) return undefined;
    const name = this.#longNames.get(entry) ?? entry;
    this.#readers.delete(entry);
    this.#longNames.delete(entry);
    this.itemCount -= typeof readers === 'object' ? readers.size : 1;
    this.#release(heapBytesOf(entry, readers));
    return { name, ids: typeof readers === 'object' ? readers : [readers] };
  }

  /** The entry that has been tracked longest, which the caller must then `take`. There must be one. */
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
    this.#longNames.clear();
    this.itemCount = 0;
    this.#release(this.#heapBytes);
    this.trim();
  }

  #release(bytes: number): void {
    this.#heapBytes -= bytes;
    this.#heap.release(bytes);
  }
}
