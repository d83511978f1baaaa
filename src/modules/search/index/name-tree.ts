import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { BACKWARD, FORWARD, RadixTree, TREE_BYTES } from '../../../structures/radix-tree/radix-tree.ts';

/** More than a record's fields and the branches that it may add or widen. */
export const RECORD_SLACK_BYTES = 8 * 1024;
/** What to reserve for a change that creates a few records, so that the reservation of each is granted. */
export const SEVERAL_RECORDS_BYTES = 384 * 1024;
const RECORDS_PER_STEP = 64;

/** The least key that comes after all with a prefix, if there is one. */
export function keyBeyond(prefix: string): Slice | undefined {
  let end = prefix.length;
  while (end > 0 && prefix.charCodeAt(end - 1) === 0xff) end--;
  return end === 0
    ? undefined
    : Slice.of(prefix.slice(0, end - 1) + String.fromCharCode(prefix.charCodeAt(end - 1) + 1));
}

/** A radix tree that owns its root and its records, and takes no memory while it is empty. */
export class NameTree {
  readonly #arena: Arena;
  readonly #layout: RadixTree;
  #root = NULL;
  #recordBytes = 0;

  constructor(arena: Arena, fieldBytes = 0) {
    this.#arena = arena;
    this.#layout = new RadixTree(arena, fieldBytes);
  }

  get size(): number {
    return this.#root === NULL ? 0 : this.#layout.size(this.#root);
  }

  get bytes(): number {
    return this.#root === NULL ? 0 : this.#recordBytes + this.#layout.overheadBytes(this.#root);
  }

  /** Valid until the tree is next used. */
  keyOf(record: Pointer): Slice {
    return this.#layout.keyOf(record);
  }

  find(key: Slice): Pointer {
    return this.#root === NULL ? NULL : this.#layout.find(this.#root, key);
  }

  /** Adds a record with zeroed fields, for a key that has none. If memory is refused, nothing changes. */
  create(key: Slice): Pointer {
    this.#arena.demand(key.length + RECORD_SLACK_BYTES);
    if (this.#root === NULL) this.#root = this.#arena.allocateZeroed(TREE_BYTES);
    const record = this.#layout.create(this.#root, key);
    this.#recordBytes += this.#arena.sizeOf(record);
    return record;
  }

  /** Does nothing with NULL. */
  delete(record: Pointer): void {
    if (record === NULL) return;
    this.#layout.remove(this.#root, record);
    this.#recordBytes -= this.#arena.sizeOf(record);
    this.#arena.free(record);
    if (this.size > 0) return;
    this.#arena.free(this.#root);
    this.#root = NULL;
  }

  first(): Pointer {
    return this.#root === NULL ? NULL : this.#layout.first(this.#root);
  }

  next(record: Pointer): Pointer {
    return this.#layout.next(this.#root, record);
  }

  atOrAfter(key: Slice): Pointer {
    return this.#root === NULL ? NULL : this.#layout.seek(this.#root, key, FORWARD, true);
  }

  atOrBefore(key: Slice): Pointer {
    return this.#root === NULL ? NULL : this.#layout.seek(this.#root, key, BACKWARD, true);
  }

  /** The first record beyond all whose keys start with a prefix. */
  beyond(prefix: string): Pointer {
    const key = keyBeyond(prefix);
    return key ? this.atOrAfter(key) : NULL;
  }

  /** The tree must not change meanwhile. */
  *startingWith(prefix: string): Generator<Pointer> {
    const end = this.beyond(prefix);
    for (let record = this.atOrAfter(Slice.of(prefix)); record !== end; record = this.next(record)) yield record;
  }

  /** Relocates each record, and then has `relocateParts` do so with what it points at. */
  *compact(relocateParts?: (record: Pointer) => void): Walk {
    for (let record = this.first(), count = 1; record !== NULL; count++) {
      if (count % RECORDS_PER_STEP === 1) this.#root = this.#arena.relocate(this.#root);
      const moved = this.#layout.relocate(this.#root, record);
      relocateParts?.(moved);
      record = this.next(moved);
      if (record === NULL || count % RECORDS_PER_STEP !== 0) continue;
      const key = this.keyOf(record).copy();
      yield;
      record = this.atOrAfter(key);
    }
  }

  /** Frees up to `steps` records, each after `freeParts`. Returns true once none is left. */
  dispose(steps: number, freeParts?: (record: Pointer) => void): boolean {
    for (let left = steps; left > 0 && this.#root !== NULL; left--) {
      const record = this.first();
      freeParts?.(record);
      this.delete(record);
    }
    return this.#root === NULL;
  }
}
