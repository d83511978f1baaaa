import { Block } from '../../protocol/block.ts';
import { zeroBytes } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { advance, byteOffset, type Pointer } from '../arena/pointer.ts';
import { RadixTree, TREE_BYTES } from '../radix-tree/radix-tree.ts';
import { ID_BYTES, StreamId } from './stream-id.ts';

// The allocations of a stream. All but the first are records of radix trees, and end with their key.
//
//     stream:    | nodes: tree | groups: tree | length: 8 | entries added: 8 | last, first, max deleted ID |
//     node:      | listpack: 4 | bookmark: 4 | master ID |
//     group:     | pending: tree | consumers: tree | last delivered ID | entries read: 8 | name |
//     consumer:  | pending: tree | seen time: 8 | active time: 8 | name |
//     pending:   | delivery time: 8 | delivery count: 8 | consumer: 4 | ID |
//
// A pending entry belongs to its group's tree, and is in its consumer's as well. Fields are given in words.

export const STREAM = { length: 8, entriesAdded: 10, lastId: 12, firstId: 16, maxDeletedId: 20, bytes: 96 } as const;
export const NODE = { listpack: 0, bookmark: 1, bytes: 8 } as const;
export const GROUP = { lastId: 8, entriesRead: 12, bytes: 56 } as const;
export const CONSUMER = { seenAtMs: 4, activeAtMs: 6, bytes: 32 } as const;
export const PENDING = { deliveredAtMs: 0, deliveryCount: 2, consumer: 4, bytes: 20 } as const;

/** The tree of a stream's groups or a group's consumers. The other tree is at the record's own address. */
export function namesOf(record: Pointer): Pointer {
  return advance(record, TREE_BYTES);
}

/** Access to each kind of record. */
export class StreamLayout {
  readonly arena: Arena;
  readonly nodes: RadixTree;
  readonly groups: RadixTree;
  readonly consumers: RadixTree;
  readonly pending: RadixTree;
  readonly #idKey = new Slice(new Block(zeroBytes(ID_BYTES)));

  constructor(arena: Arena) {
    this.arena = arena;
    this.nodes = new RadixTree(arena, NODE.bytes);
    this.groups = new RadixTree(arena, GROUP.bytes);
    this.consumers = new RadixTree(arena, CONSUMER.bytes);
    this.pending = new RadixTree(arena, PENDING.bytes);
  }

  /** An ID as a tree's key, valid until the next call. */
  keyFor(id: StreamId): Slice {
    id.write(this.#idKey.block, 0);
    return this.#idKey;
  }

  idOf(tree: RadixTree, record: Pointer): StreamId {
    const { block, start } = tree.keyOf(record);
    return StreamId.read(block, start);
  }

  getId(record: Pointer, word: number): StreamId {
    return StreamId.read(this.arena.block(record), byteOffset(record) + word * 4);
  }

  setId(record: Pointer, word: number, id: StreamId): void {
    id.write(this.arena.block(record), byteOffset(record) + word * 4);
  }

  listpackOf(node: Pointer): Pointer {
    return this.arena.getPointer(node, NODE.listpack);
  }

  setListpack(node: Pointer, listpack: Pointer): void {
    this.arena.setPointer(node, NODE.listpack, listpack);
  }
}
