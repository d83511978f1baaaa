import type { Arena } from '../structures/arena/arena.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import type { Random } from '../structures/random.ts';
import type { Digest } from './digest.ts';
import type { EncodingLimits } from './encoding-limits.ts';

/** What all values of one server are built from. */
export interface ValueStore {
  readonly arena: Arena;
  readonly hasher: Hasher;
  readonly random: Random;
  readonly limits: EncodingLimits;
}

/** The number that a key's header stores for each type. They are Redis's, since DEBUG DIGEST includes them. */
export const TypeId = { string: 0, list: 1, set: 2, zset: 3, hash: 4, bloom: 5, stream: 6 } as const;

/** The kinds of keyspace event, by their letters in `notify-keyspace-events`. */
export type EventClass = 'g' | '$' | 'l' | 's' | 'h' | 'z' | 't' | 'd' | 'x' | 'e' | 'm' | 'n';

export interface ValueType<V extends Value = Value> {
  readonly id: number;
  /** As TYPE reports it. */
  readonly name: string;
  readonly eventClass: EventClass;
  open(cell: Cell): V;
}

/**
 * A view of one key's value that hides its encoding. The data is all in the arena: a view holds only
 * scratch space, and is reused for whichever value its cell points at next.
 */
export interface Value {
  readonly cell: Cell;
  /** As OBJECT ENCODING reports it. */
  readonly encoding: string;
  /** Elements, or the bytes of a string. */
  readonly length: number;
  /** Whether the key ends here, as it does with a collection's last element. */
  readonly isSpent: boolean;
  /** The hash table that finds its members, for prefetching. NULL in an encoding that has none. */
  readonly memberTable?: Pointer;
  /** Makes a cell without a value hold an empty one. */
  initialize(): void;
  /** Fills an empty value of the same type with a copy of this one, in the same encoding. */
  copyTo(target: this): void;
  /** Adds the contents to a digest, as Redis's DEBUG DIGEST does. */
  addTo(digest: Digest): void;
  /** Bytes held outside the key's entry, estimated from `samples` elements, or from all if that is 0. */
  memoryBytes(samples: number): number;
  /**
   * Relocates what the entry points at. A big value returns a walk that does the rest, during which the
   * cell may come to hold any value of this type.
   */
  compact(): Walk | undefined;
  /** Frees about `steps` allocations, and returns true once none is left. After the first call nothing else works. */
  dispose(steps: number): boolean;
}

/**
 * Where a value lives: the value word and encoding bits of a key's entry. A command asks for those many times, so
 * it keeps copies. They are read again after another cell has written, since two may share an entry.
 */
export class Cell {
  readonly store: ValueStore;
  readonly arena: Arena;
  /** For the keyspace: the hash of the entry's key, and whether the entry has yet to join a database. */
  keyHash = 0;
  isDraft = false;
  #entry = NULL;
  #typeId = 0;
  #encoding = 0;
  #word = 0;
  /** The arena's `entryVersion` as of the copies. */
  #version = 0;
  readonly #views: (Value | undefined)[] = Object.values(TypeId).map(() => undefined);

  constructor(store: ValueStore) {
    this.store = store;
    this.arena = store.arena;
  }

  get entry(): Pointer {
    return this.#entry;
  }

  set entry(entry: Pointer) {
    this.#entry = entry;
    if (entry !== NULL) this.#read();
  }

  get typeId(): number {
    return this.#typeId;
  }

  /** From 0 to 7, numbered by each type for itself. */
  get encoding(): number {
    this.#refresh();
    return this.#encoding;
  }

  set encoding(code: number) {
    this.#refresh();
    keyEntry.setEncoding(this.arena, this.#entry, code);
    this.#encoding = code;
    this.#version = this.arena.entryVersion;
  }

  get word(): number {
    this.#refresh();
    return this.#word;
  }

  set word(word: number) {
    this.#refresh();
    keyEntry.setValue(this.arena, this.#entry, word);
    this.#word = word;
    this.#version = this.arena.entryVersion;
  }

  /** The value word, for a type and encoding that make it a pointer. */
  get pointer(): Pointer {
    return this.word as Pointer;
  }

  set pointer(pointer: Pointer) {
    this.word = pointer;
  }

  /** Relocates what the value word points at. */
  relocate(): void {
    const { pointer } = this;
    const moved = this.arena.relocate(pointer);
    if (moved !== pointer) this.pointer = moved;
  }

  /** The value, which must be of this type. */
  view<V extends Value>(type: ValueType<V>): V {
    this.#views[type.id] ??= type.open(this);
    return this.#views[type.id] as V;
  }

  #refresh(): void {
    if (this.#version !== this.arena.entryVersion) this.#read();
  }

  #read(): void {
    const { arena } = this;
    this.#typeId = keyEntry.type(arena, this.#entry);
    this.#encoding = keyEntry.encoding(arena, this.#entry);
    this.#word = keyEntry.value(arena, this.#entry);
    this.#version = arena.entryVersion;
  }
}
