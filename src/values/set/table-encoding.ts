import type { Slice } from '../../protocol/slice.ts';
import { byteOffset, NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import { DigitPacker } from '../../structures/strings/digit-packer.ts';
import { packedSize, readPacked, writePacked } from '../../structures/strings/packed-string.ts';
import { tableBytes } from '../table-bytes.ts';
import type { ValueStore } from '../value-store.ts';
import type { SetEncoding } from './set-encoding.ts';

/**
 * Any set, as a hash table whose entries are nothing but a packed string, with digits in half their bytes.
 * Hashes are those of the members as clients see them. A place is an entry.
 */
export class TableEncoding implements SetEncoding {
  readonly name = 'hashtable';
  readonly #store: ValueStore;
  // Two, since a member that was read may be looked up next.
  readonly #storing = new DigitPacker();
  readonly #reading = new DigitPacker();

  constructor(store: ValueStore) {
    this.#store = store;
  }

  create(): Pointer {
    return hashTable.create(this.#store.arena, 0);
  }

  count(set: Pointer): number {
    return hashTable.size(this.#store.arena, set);
  }

  has(set: Pointer, member: Slice): boolean {
    return hashTable.find(this.#store.arena, set, this.#storing.swap(member), this.#store.hasher.hash(member)) !== NULL;
  }

  add(set: Pointer, member: Slice): Pointer {
    this.insert(set, member);
    return set;
  }

  /** Adds a member unless it is there, with one hash for both, and returns whether it is new. */
  insert(set: Pointer, member: Slice): boolean {
    const { arena, hasher } = this.#store;
    const hash = hasher.hash(member);
    const stored = this.#storing.swap(member);
    if (hashTable.find(arena, set, stored, hash) !== NULL) return false;
    const entry = arena.allocate(packedSize(stored.length));
    writePacked(arena.block(entry), byteOffset(entry), stored);
    hashTable.add(arena, set, entry, hash);
    return true;
  }

  delete(set: Pointer, member: Slice): Pointer {
    const { arena, hasher } = this.#store;
    const hash = hasher.hash(member);
    const entry = hashTable.find(arena, set, this.#storing.swap(member), hash);
    if (entry === NULL) return set;
    hashTable.remove(arena, set, entry, hash);
    arena.free(entry);
    return set;
  }

  read(_set: Pointer, place: number, into: Slice): Slice {
    const entry = place as Pointer;
    return this.#reading.swap(readPacked(this.#store.arena.block(entry), byteOffset(entry), into));
  }

  randomPlace(set: Pointer): number {
    return hashTable.sample(this.#store.arena, set, this.#store.random);
  }

  forEachPlace(set: Pointer, visit: (place: number) => void): void {
    hashTable.forEach(this.#store.arena, set, visit);
  }

  memoryBytes(set: Pointer, samples: number): number {
    return tableBytes(this.#store.arena, set, samples);
  }

  dispose(set: Pointer, steps: number): boolean {
    const { arena } = this.#store;
    return hashTable.dispose(arena, set, steps, (entry) => arena.free(entry));
  }
}
