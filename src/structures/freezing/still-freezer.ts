import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import * as hashTable from '../hash-table/hash-table.ts';
import * as allocationBytes from '../packs/allocation-bytes.ts';
import { ListpackReader, storedBytes } from '../packs/compressed-listpack.ts';
import { closeGap } from '../quicklist/ends.ts';
import * as nodes from '../quicklist/nodes.ts';
import type { RadixTree } from '../radix-tree/radix-tree.ts';
import type { Freezer, FrozenBytes, FrozenRecords } from './freezer.ts';

/** For a value that is written before any command can change it: the pieces are read where they lie. */
export class StillFreezer implements Freezer {
  readonly isStill = true;
  readonly #arena: Arena;
  readonly #reader = new ListpackReader();

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  table(table: Pointer, write: hashTable.EntryVisitor): undefined {
    hashTable.forEach(this.#arena, table, write);
  }

  bytes(_allocation: Pointer, { block, start, end, length }: Slice): FrozenBytes {
    return { length, chunks: [new Slice(block, start, end)] };
  }

  *listpack(stored: Pointer): Iterable<Slice> {
    yield this.#reader.read(storedBytes(this.#arena, stored));
  }

  *listNodes(quicklist: Pointer): Iterable<Slice> {
    const arena = this.#arena;
    closeGap(arena, quicklist);
    let node = nodes.outermost(arena, quicklist, nodes.HEAD);
    for (; node !== NULL; node = nodes.neighbour(arena, node, nodes.TAIL))
      yield* this.listpack(nodes.storedOf(arena, node));
  }

  records<T>(layout: RadixTree, tree: Pointer, capture: (record: Pointer) => T): FrozenRecords<T> {
    return {
      *items() {
        for (let record = layout.first(tree); record !== NULL; record = layout.next(tree, record))
          yield capture(record);
      },
      see() {},
    };
  }

  allocations(): (allocation: Pointer) => Slice {
    const arena = this.#arena;
    return (allocation) => allocationBytes.read(arena, allocation, arena.sizeOf(allocation), new Slice());
  }
}
