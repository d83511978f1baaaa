import type { Args } from '../protocol/args.ts';
import { Block, EMPTY_BLOCK } from '../protocol/block.ts';
import { Slice } from '../protocol/slice.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import type { HeapBudget } from './memory/heap-budget.ts';

/** Short keys are copied end to end into blocks of this size, since a block of its own takes more than all the rest. */
const SHARED_BLOCK_BYTES = 4096;
const MAX_SHARED_KEY_BYTES = 512;
/** One member's interest in one key, with the entries that lead to it here and in the user of this map. */
const INTEREST_HEAP_BYTES = 320;
const BLOCK_HEAP_BYTES = 400;

/** Throws an OOM error unless the heap has room to follow every argument but the first, as a key or a channel. */
export function requireRoomToFollow(heap: HeapBudget, args: Args): void {
  let bytes = 0;
  for (let i = 1; i < args.count; i++) bytes += interestHeapBytes(args.lengthAt(i));
  heap.requireRoom(bytes);
}

/** What following a key or a channel of this length takes of the JavaScript heap. */
export function interestHeapBytes(keyBytes: number): number {
  return INTEREST_HEAP_BYTES + (keyBytes > MAX_SHARED_KEY_BYTES ? BLOCK_HEAP_BYTES : keyBytes >> 3);
}

/** Those who have an interest in one key of one database. */
export class KeyInterest<T> {
  readonly dbIndex: number;
  /** With its hash. */
  readonly key: Slice;
  /** Another key with the same hash. */
  next: KeyInterest<T> | undefined;
  /** Most keys have one member, who needs no Set. */
  #only: T | undefined = undefined;
  #several: Set<T> | undefined = undefined;

  constructor(dbIndex: number, key: Slice, next: KeyInterest<T> | undefined) {
    this.dbIndex = dbIndex;
    this.key = key;
    this.next = next;
  }

  /** In the order they came. They may be removed meanwhile. */
  get members(): Iterable<T> {
    return this.#several ?? (this.#only === undefined ? [] : [this.#only]);
  }

  get memberCount(): number {
    return this.#several?.size ?? (this.#only === undefined ? 0 : 1);
  }

  /** Returns whether the member is new. */
  add(member: T): boolean {
    if (this.#only === member || this.#several?.has(member)) return false;
    if (this.#several) this.#several.add(member);
    else if (this.#only !== undefined) this.#several = new Set([this.#only, member]);
    this.#only = this.#several ? undefined : member;
    return true;
  }

  /** Returns whether there was such a member. */
  delete(member: T): boolean {
    if (this.#only !== member) return this.#several?.delete(member) ?? false;
    this.#only = undefined;
    return true;
  }
}

/**
 * Finds who cares about a key from the hash that the write gate already has, so that other writes allocate nothing.
 * It counts its objects against the heap budget. A command asks for their room first: see `requireRoomToFollow`.
 */
export class KeyMap<T> {
  size = 0;
  readonly #hasher: Hasher;
  readonly #heap: HeapBudget;
  readonly #byHash = new Map<number, KeyInterest<T>>();
  #sharedBlock = EMPTY_BLOCK;
  #sharedBytes = 0;

  constructor(hasher: Hasher, heap: HeapBudget) {
    this.#hasher = hasher;
    this.#heap = heap;
  }

  find(dbIndex: number, key: Slice, keyHash = this.#hasher.hash(key)): KeyInterest<T> | undefined {
    let interest = this.#byHash.get(keyHash);
    while (interest && !(interest.dbIndex === dbIndex && interest.key.equals(key))) interest = interest.next;
    return interest;
  }

  add(dbIndex: number, key: Slice, member: T): KeyInterest<T> {
    const keyHash = this.#hasher.hash(key);
    let interest = this.find(dbIndex, key, keyHash);
    if (!interest) {
      interest = new KeyInterest(dbIndex, this.#copy(key), this.#byHash.get(keyHash));
      interest.key.hash = keyHash;
      this.#byHash.set(keyHash, interest);
      this.size++;
    }
    if (interest.add(member)) this.#heap.claimUnchecked(interestHeapBytes(key.length));
    return interest;
  }

  remove(interest: KeyInterest<T>, member: T): void {
    if (!interest.delete(member)) return;
    this.#heap.release(interestHeapBytes(interest.key.length));
    if (interest.memberCount > 0) return;
    const { key, next } = interest;
    let before = this.#byHash.get(key.hash) as KeyInterest<T>;
    if (before !== interest) {
      while (before.next !== interest) before = before.next as KeyInterest<T>;
      before.next = next;
    } else if (next) this.#byHash.set(key.hash, next);
    else this.#byHash.delete(key.hash);
    this.size--;
  }

  /** Members may be removed meanwhile. */
  *all(): Generator<KeyInterest<T>> {
    for (const first of this.#byHash.values())
      for (let interest: KeyInterest<T> | undefined = first; interest; interest = interest.next) yield interest;
  }

  #copy(key: Slice): Slice {
    if (key.length > MAX_SHARED_KEY_BYTES) return key.copy();
    if (this.#sharedBytes + key.length > this.#sharedBlock.bytes.length) {
      this.#sharedBlock = Block.allocate(SHARED_BLOCK_BYTES);
      this.#sharedBytes = 0;
    }
    const start = this.#sharedBytes;
    key.copyTo(this.#sharedBlock, start);
    this.#sharedBytes += key.length;
    return new Slice(this.#sharedBlock, start, this.#sharedBytes);
  }
}
