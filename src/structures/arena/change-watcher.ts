import type { Pointer } from './pointer.ts';

/** Hears of changes before they happen, so that a snapshot can keep the pieces of a huge value as they were. */
export interface ChangeWatcher {
  /** A listpack is about to change in place, or these bytes of a byte string or the like: by default all. */
  beforeChange(allocation: Pointer, start?: number, end?: number): void;
  /** An allocation of the structure at `root` is about to change, be resized or be freed. */
  beforeChangeIn(root: Pointer, allocation: Pointer): void;
  /** A hash table's bucket, or one of its entries, is about to be used and may change. */
  beforeBucket(table: Pointer, index: number): void;
  /** A quicklist's node, or NULL, has been reached and may change. */
  beforeListNode(node: Pointer): void;
  /** A radix tree's record has been found or added, and may change. */
  beforeRecord(tree: Pointer, record: Pointer, isNew: boolean): void;
  /** Returns true to take over an allocation that its owner is freeing. */
  takesOver(allocation: Pointer): boolean;
}
