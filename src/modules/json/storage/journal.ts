import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import type { Block } from '../../../protocol/block.ts';
import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { MEMORY_REFUSED } from '../../../protocol/command-error.ts';
import { type Arena, OutOfMemoryError } from '../../../structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { forEachAllocation, Kind, kindOf, linksIn, linksOf, ROOT_BYTES, USED_EIGHTS } from './allocations.ts';
import { emptyScratch } from './scratch.ts';

// A record is | the saved bytes | allocation | their offset in it | their count, or one of these |, and is read from its end.
const ALLOCATED = -1;
const FREED = -2;
const RECORD_BYTES = 12;

const SAVED = -1;
const HEAP_BYTES_PER_ALLOCATION = 64;

/**
 * All that a write does to the arena passes through here, so that it can be undone: a write to many places either
 * happens whole or not at all, whether memory runs out or its last match turns out to overflow.
 */
export class Journal {
  readonly arena: Arena;
  readonly #records = new ByteBuffer();
  /** The allocations that need no more saving: SAVED, or for a new one the end of its record. */
  readonly #known = new Map<Pointer, number>();
  #isWriting = false;
  #root = NULL;
  #heap: HeapBudget | undefined;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  /** Runs a write, and takes all of it back if it throws. One inside another is part of that. */
  atomically<Result>(write: () => Result, heap?: HeapBudget): Result {
    if (this.#isWriting) return write();
    let isDone = false;
    this.#isWriting = true;
    this.#heap = heap;
    try {
      const result = write();
      isDone = true;
      return result;
    } catch (error) {
      // As an ordinary error, it tells the executor that nothing is left half done.
      throw error instanceof OutOfMemoryError ? MEMORY_REFUSED : error;
    } finally {
      this.#isWriting = false;
      this.#settle(isDone);
    }
  }

  /** Names the document that the next changes belong to. */
  enter(root: Pointer): void {
    this.#root = root;
    this.#record(root, 0, ROOT_BYTES);
  }

  allocate(bytes: number): Pointer {
    const allocation = this.arena.allocate(bytes);
    this.#record(allocation, 0, ALLOCATED);
    this.#count(this.arena.sizeOf(allocation));
    return allocation;
  }

  /** For one that takes another's place, and may well be replaced again: then it is freed at once. */
  allocateReplacement(bytes: number): Pointer {
    const allocation = this.allocate(bytes);
    this.#know(allocation, this.#records.length);
    return allocation;
  }

  free(allocation: Pointer): void {
    const recordEnd = this.#known.get(allocation) ?? SAVED;
    this.#count(-this.arena.sizeOf(allocation));
    if (recordEnd === SAVED) {
      this.#warnSnapshot(allocation);
      this.#record(allocation, 0, FREED);
    } else {
      this.#records.block.view.setInt32(recordEnd - RECORD_BYTES, NULL);
      this.#known.delete(allocation);
      this.arena.free(allocation);
    }
  }

  /** Call before changing a small allocation. */
  touch(allocation: Pointer): void {
    if (allocation === this.#root || this.#known.has(allocation)) return;
    this.touchWord(allocation, 0, this.arena.sizeOf(allocation));
    this.#know(allocation, SAVED);
  }

  /** Call before changing a few bytes of a large one. */
  touchWord(allocation: Pointer, word: number, bytes = 4): void {
    this.#warnSnapshot(allocation);
    this.#record(allocation, 4 * word, bytes);
  }

  /** Frees all that the values of a run point to. */
  freeLinked({ bytes, view }: Block, start: number, end: number): void {
    for (const link of linksIn(bytes, start, end))
      forEachAllocation(this.arena, view.getInt32(link, true) as Pointer, (allocation) => this.free(allocation));
  }

  /** Gives a run that was just copied its own copies of all that it points to. */
  copyLinked(block: Block, start: number, end: number): void {
    this.#copyLinks(block, linksIn(block.bytes, start, end));
  }

  copyTree(allocation: Pointer): Pointer {
    const { arena } = this;
    const bytes = arena.sizeOf(allocation);
    const copy = this.allocate(bytes);
    arena.copy(allocation, copy, bytes);
    this.#copyLinks(arena.block(copy), linksOf(arena, copy));
    return copy;
  }

  #copyLinks({ view }: Block, links: readonly number[]): void {
    for (const link of links) {
      const target = view.getInt32(link, true) as Pointer;
      if (target !== NULL) view.setInt32(link, this.copyTree(target), true);
    }
  }

  #know(allocation: Pointer, state: number): void {
    this.#heap?.borrow(HEAP_BYTES_PER_ALLOCATION);
    this.#known.set(allocation, state);
  }

  /** Saving never reads an index. */
  #warnSnapshot(allocation: Pointer): void {
    const { arena } = this;
    if (arena.watcher && kindOf(arena, allocation) !== Kind.index) arena.watcher.beforeChangeIn(this.#root, allocation);
  }

  #count(bytes: number): void {
    this.arena.setInt(this.#root, USED_EIGHTS, this.arena.getInt(this.#root, USED_EIGHTS) + bytes / 8);
  }

  #record(allocation: Pointer, offset: number, count: number): void {
    const records = this.#records;
    const start = byteOffset(allocation) + offset;
    if (count > 0) records.appendRange(this.arena.block(allocation), start, start + count);
    records.reserve(RECORD_BYTES);
    const { view } = records.block;
    view.setInt32(records.length, allocation);
    view.setInt32(records.length + 4, offset);
    view.setInt32(records.length + 8, count);
    records.length += RECORD_BYTES;
  }

  #settle(isDone: boolean): void {
    const { arena } = this;
    const { block } = this.#records;
    for (let end = this.#records.length; end > 0; ) {
      end -= RECORD_BYTES;
      const allocation = block.view.getInt32(end) as Pointer;
      const offset = block.view.getInt32(end + 4);
      const count = block.view.getInt32(end + 8);
      if (count === (isDone ? FREED : ALLOCATED) && allocation !== NULL) arena.free(allocation);
      if (count < 0) continue;
      end -= count;
      if (!isDone) block.copy(end, end + count, arena.block(allocation), byteOffset(allocation) + offset);
    }
    emptyScratch(this.#records);
    if (this.#known.size > 0) this.#known.clear();
  }
}
