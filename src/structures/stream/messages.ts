import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../arena/pointer.ts';
import * as hashTable from '../hash-table/hash-table.ts';
import { packedSize, readPacked, writePacked } from '../strings/packed-string.ts';
import { Chain } from './chain.ts';

//     producer:  | messages: hash table | arrivals: chain | name |
//     message:   | time: 8 | ID | producer: 4 | hash of the name: 4 | links of arrivals | links of ages | name |

export const PRODUCER = { table: 0, arrivals: 1, bytes: 12 } as const;
export const MESSAGE = { timeMs: 0, id: 2, producer: 6, hash: 7, arrivalLinks: 8, ageLinks: 10, bytes: 48 } as const;

/** Works on any producer's messages, which are found by name and chained in the order of their arrival. */
export class Messages {
  readonly arrivals: Chain;
  readonly #arena: Arena;
  readonly #name = new Slice();

  constructor(arena: Arena) {
    this.#arena = arena;
    this.arrivals = new Chain(arena, PRODUCER.arrivals, MESSAGE.arrivalLinks);
  }

  /** Gives a new producer its table. */
  initialize(producer: Pointer): void {
    this.#arena.setPointer(producer, PRODUCER.table, hashTable.create(this.#arena, MESSAGE.bytes));
  }

  size(producer: Pointer): number {
    return hashTable.size(this.#arena, this.#tableOf(producer));
  }

  overheadBytes(producer: Pointer): number {
    return hashTable.overheadBytes(this.#arena, this.#tableOf(producer));
  }

  /** Valid until the next call. */
  nameOf(message: Pointer): Slice {
    return readPacked(this.#arena.block(message), byteOffset(message) + MESSAGE.bytes, this.#name);
  }

  find(producer: Pointer, name: Slice, hash: number): Pointer {
    return hashTable.find(this.#arena, this.#tableOf(producer), name, hash);
  }

  /** Adds a message whose name is new. Its time and ID are left to the caller. */
  create(producer: Pointer, name: Slice, hash: number): Pointer {
    const arena = this.#arena;
    const message = arena.allocate(MESSAGE.bytes + packedSize(name.length));
    arena.setPointer(message, MESSAGE.producer, producer);
    arena.setInt(message, MESSAGE.hash, hash);
    writePacked(arena.block(message), byteOffset(message) + MESSAGE.bytes, name);
    try {
      hashTable.add(arena, this.#tableOf(producer), message, hash);
    } catch (error) {
      arena.free(message);
      throw error;
    }
    this.arrivals.append(producer, message);
    return message;
  }

  delete(producer: Pointer, message: Pointer): void {
    const arena = this.#arena;
    this.arrivals.remove(producer, message);
    hashTable.remove(arena, this.#tableOf(producer), message, arena.getInt(message, MESSAGE.hash));
    arena.free(message);
  }

  /** Relocates all that a producer leads to, and points it at the producer, which may have moved too. */
  compact(producer: Pointer, onMove: (from: Pointer, to: Pointer) => void): void {
    const arena = this.#arena;
    const table = arena.relocateAt(producer, PRODUCER.table);
    const relocate = (message: Pointer): Pointer => {
      const moved = arena.relocate(message);
      arena.setPointer(moved, MESSAGE.producer, producer);
      this.arrivals.relink(producer, message, moved);
      onMove(message, moved);
      return moved;
    };
    for (let cursor = hashTable.compact(arena, table, 0, relocate); cursor !== 0; )
      cursor = hashTable.compact(arena, table, cursor, relocate);
  }

  /** Frees the table of a producer that has no messages left. */
  dispose(producer: Pointer): void {
    const table = this.#tableOf(producer);
    if (table !== NULL) hashTable.dispose(this.#arena, table, Infinity, () => {});
  }

  #tableOf(producer: Pointer): Pointer {
    return this.#arena.getPointer(producer, PRODUCER.table);
  }
}
