import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import type { Walk } from '../arena/evacuation.ts';
import type { Pointer } from '../arena/pointer.ts';
import * as hashTable from '../hash-table/hash-table.ts';
import * as allocationBytes from '../packs/allocation-bytes.ts';
import { ListpackReader, storedBytes } from '../packs/compressed-listpack.ts';
import type { RadixTree } from '../radix-tree/radix-tree.ts';
import { AllocationCopies } from './allocation-copies.ts';
import type { ChangeHooks } from './change-hooks.ts';
import type { Freezer, FrozenBytes, FrozenRecords } from './freezer.ts';
import { FrozenList } from './frozen-list.ts';
import { FrozenTree } from './frozen-tree.ts';

/** Keeps one huge value as it was while commands go on, by writing or copying each piece just before it changes. */
export class CopyingFreezer implements Freezer {
  readonly isStill = false;
  readonly #arena: Arena;
  readonly #hooks: ChangeHooks;
  readonly #chunkBytes: number;
  readonly #afterBucket: () => void;
  readonly #reader = new ListpackReader();
  readonly #releases: (() => void)[] = [];
  #copies: AllocationCopies | undefined;

  constructor(arena: Arena, hooks: ChangeHooks, chunkBytes: number, afterBucket: () => void) {
    this.#arena = arena;
    this.#hooks = hooks;
    this.#chunkBytes = chunkBytes;
    this.#afterBucket = afterBucket;
  }

  /** What the copies behind `allocations` take. */
  get heldBytes(): number {
    return this.#copies?.byteLength ?? 0;
  }

  table(table: Pointer, write: hashTable.EntryVisitor): Walk {
    const bucketCount = hashTable.bucketCount(this.#arena, table);
    // Buckets beyond these can only get entries from buckets that were touched, and so saved.
    const isSaved = new Uint8Array(bucketCount);
    let unsaved = bucketCount;
    const save = (index: number): void => {
      if (index >= bucketCount || isSaved[index] === 1) return;
      isSaved[index] = 1;
      hashTable.visitBucket(this.#arena, table, index, write);
      this.#afterBucket();
      if (--unsaved === 0) this.#hooks.tables.delete(table);
    };
    this.#hooks.tables.set(table, save);
    return (function* (): Walk {
      for (let index = 0; unsaved > 0; index++) yield save(index);
    })();
  }

  bytes(allocation: Pointer, { block, start, end, length }: Slice): FrozenBytes {
    return { length, chunks: this.#hooks.pins.add(allocation, new Slice(block, start, end), this.#chunkBytes) };
  }

  listpack(stored: Pointer): Iterable<Slice> {
    return this.#expanded(this.#hooks.pins.add(stored, storedBytes(this.#arena, stored)));
  }

  listNodes(quicklist: Pointer): Iterable<Slice> {
    const list = new FrozenList(this.#arena, quicklist, this.#hooks.listNodes, (stored) => this.listpack(stored));
    this.#releases.push(() => list.abandon());
    return list.listpacks();
  }

  records<T>(layout: RadixTree, tree: Pointer, capture: (record: Pointer) => T): FrozenRecords<T> {
    const records = new FrozenTree(layout, tree, this.#hooks.trees, capture);
    this.#releases.push(() => records.abandon());
    return records;
  }

  allocations(root: Pointer): (allocation: Pointer) => Slice {
    const arena = this.#arena;
    const live = (allocation: Pointer): Slice =>
      allocationBytes.read(arena, allocation, arena.sizeOf(allocation), new Slice());
    const copies = new AllocationCopies();
    this.#copies = copies;
    this.#hooks.roots.set(root, (allocation) => {
      if (!copies.has(allocation)) copies.add(allocation, live(allocation));
    });
    this.#releases.push(() => this.#hooks.roots.delete(root));
    return (allocation) => copies.get(allocation) ?? live(allocation);
  }

  /** Stops watching, since a format need not read every piece. */
  release(): void {
    for (const release of this.#releases) release();
  }

  *#expanded(chunks: Iterable<Slice>): Iterable<Slice> {
    for (const stored of chunks) yield this.#reader.read(stored);
  }
}
