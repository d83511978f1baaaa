import { Block } from '../../protocol/block.ts';
import { zeroBytes } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { advance, byteOffset, type Pointer } from '../arena/pointer.ts';
import { RadixTree, TREE_BYTES } from '../radix-tree/radix-tree.ts';
import { TimeOrder } from './chain.ts';
import { MESSAGE, Messages, PRODUCER } from './messages.ts';
import { ID_BYTES, StreamId } from './stream-id.ts';

// The allocations of a stream. All but the two headers are records of radix trees, and end with their key.
//
//     stream:       | nodes: tree | groups: tree | length: 8 | entries added: 8 | last, first, max deleted ID |
//                   | idempotence: 4 | released entries: 4 | the RDB type that its database counts it as: 4 |
//     node:         | listpack: 4 | bookmark: 4 | master ID |
//     group:        | pending: tree | consumers: tree | releases: tree | last delivered ID | entries read: 8 |
//                   | deliveries: time order | name |
//     consumer:     | pending: tree | seen time: 8 | active time: 8 | name |
//     pending:      | delivery time: 8 | delivery count: 8 | consumer: 4 | links of deliveries | ID |
//     release:      | ID | serial number, in the form of an ID |
//
//     idempotence:  | producers: tree | added: 8 | duplicates: 8 | duration: 4 | max messages: 4 | messages: 4 |
//                   | ages: time order | unused: 4 | slot in the database's heap: 4 |
//     producer:     see messages.ts
//
// A pending entry belongs to its group's tree, and is in its consumer's as well. One that XNACK has released has no
// consumer, and the serial number of its release in place of a time. Fields are given in words.

export const STREAM = {
  length: 8,
  entriesAdded: 10,
  lastId: 12,
  firstId: 16,
  maxDeletedId: 20,
  idempotence: 24,
  releasedCount: 25,
  countedRdbType: 26,
  bytes: 108,
} as const;
export const NODE = { listpack: 0, bookmark: 1, bytes: 8 } as const;
export const GROUP = { lastId: 12, entriesRead: 16, deliveries: 18, bytes: 84 } as const;
export const CONSUMER = { seenAtMs: 4, activeAtMs: 6, bytes: 32 } as const;
export const PENDING = { deliveredAtMs: 0, deliveryCount: 2, consumer: 4, links: 5, bytes: 28 } as const;
export const RELEASE = { id: 0, bytes: 16 } as const;
export const IDEMPOTENCE = {
  addedCount: 4,
  duplicateCount: 6,
  durationSeconds: 8,
  maxMessages: 9,
  messageCount: 10,
  ages: 11,
  bytes: 64,
} as const;

/** The tree of a stream's groups or a group's consumers. The first tree is at the record's own address. */
export function namesOf(record: Pointer): Pointer {
  return advance(record, TREE_BYTES);
}

export function releasesOf(group: Pointer): Pointer {
  return advance(group, 2 * TREE_BYTES);
}

/** Access to each kind of record. */
export class StreamLayout {
  readonly arena: Arena;
  readonly nodes: RadixTree;
  readonly groups: RadixTree;
  readonly consumers: RadixTree;
  readonly pending: RadixTree;
  readonly releases: RadixTree;
  readonly producers: RadixTree;
  readonly messages: Messages;
  /** A group's pending entries that have a consumer, from the one that has been idle longest. */
  readonly deliveries: TimeOrder;
  /** All producers' messages. */
  readonly messageAges: TimeOrder;
  readonly #idKey = new Slice(new Block(zeroBytes(ID_BYTES)));

  constructor(arena: Arena) {
    this.arena = arena;
    this.nodes = new RadixTree(arena, NODE.bytes);
    this.groups = new RadixTree(arena, GROUP.bytes);
    this.consumers = new RadixTree(arena, CONSUMER.bytes);
    this.pending = new RadixTree(arena, PENDING.bytes);
    this.releases = new RadixTree(arena, RELEASE.bytes);
    this.producers = new RadixTree(arena, PRODUCER.bytes);
    this.messages = new Messages(arena);
    this.deliveries = new TimeOrder(arena, GROUP.deliveries, PENDING.links);
    this.messageAges = new TimeOrder(arena, IDEMPOTENCE.ages, MESSAGE.ageLinks);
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
