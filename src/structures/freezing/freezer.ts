import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../arena/evacuation.ts';
import type { Pointer } from '../arena/pointer.ts';
import type { EntryVisitor } from '../hash-table/hash-table.ts';
import type { RadixTree } from '../radix-tree/radix-tree.ts';

/**
 * Hands a type the pieces of one value as they are now, to be written later while commands go on changing it.
 * Asking takes no time for the value's size. Each piece can be read once, and is borrowed until the next.
 *
 * A type saves itself through this interface alone, whether a snapshot has frozen the value or it stands still.
 */
export interface Freezer {
  /** Nothing changes before the value is written, so a type may as well write it on the spot. */
  readonly isStill: boolean;
  /**
   * Has `write` called once for each entry of a hash table, in any order. A command that is about to change an
   * entry has it written first, so nothing else may be written until the walk has ended.
   */
  table(table: Pointer, write: EntryVisitor): Walk | undefined;
  /** Bytes within an allocation, whose owner calls the arena watcher's `beforeChange` with offsets into them. */
  bytes(allocation: Pointer, bytes: Slice): FrozenBytes;
  /** One listpack, which may be stored compressed. It comes as a single chunk. */
  listpack(stored: Pointer): Iterable<Slice>;
  /** The listpacks of a quicklist, from its head. */
  listNodes(quicklist: Pointer): Iterable<Slice>;
  /** What `capture` makes of each record of a radix tree, in their order. No command may use this `layout` object. */
  records<T>(layout: RadixTree, tree: Pointer, capture: (record: Pointer) => T): FrozenRecords<T>;
  /**
   * For any other structure of small allocations: returns a function that gives the bytes of any of them as they are
   * now. `root` is the value word, which must not change. The structure calls the arena watcher's `beforeChangeIn`
   * before it changes, resizes or frees an allocation.
   */
  allocations(root: Pointer): (allocation: Pointer) => Slice;
}

export interface FrozenBytes {
  readonly length: number;
  readonly chunks: Iterable<Slice>;
}

export interface FrozenRecords<T> {
  items(): Iterable<T>;
  /** Captures a record that a command has reached by some other way than this tree. */
  see(record: Pointer): void;
}
