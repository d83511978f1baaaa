import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import type { ReadOnly } from './read-only.ts';
import { Value } from './value.ts';
import type { ValueStore } from './value-store.ts';
import type { ValueType } from './value-type.ts';

/** The `lengthBin` of a cell that was opened only for reading. */
export const UNCOUNTED = -1;

/** The cell behind a value. Only the keyspace and a type's own code may ask, which the linter sees to. */
export const cellOf: (value: ReadOnly<Value>) => Cell = Value.cellOf;

/**
 * A handle on one key's entry in the arena. Through it a value reaches its encoding, and the word that holds its
 * pointer. A command asks for those many times, so the cell keeps copies. They are read again after another cell
 * has written, since two may share an entry.
 */
export class Cell {
  readonly store: ValueStore;
  readonly arena: Arena;
  /** For the keyspace: the hash of the entry's key, and whether the entry has yet to join a database. */
  keyHash = 0;
  isDraft = false;
  /** Also for the keyspace: how the key was counted among the key sizes when a write opened it. */
  lengthBin = UNCOUNTED;
  countedBytes = 0;
  #entry = NULL;
  #typeId = 0;
  #encoding = 0;
  #word = 0;
  /** The arena's `entryVersion` as of the copies. */
  #version = 0;
  readonly #views: (Value | undefined)[];

  constructor(store: ValueStore) {
    this.store = store;
    this.arena = store.arena;
    this.#views = new Array(keyEntry.TYPE_COUNT).fill(undefined);
  }

  get entry(): Pointer {
    return this.#entry;
  }

  /** The `| 0` is there for the same reason as in `Slice.point`. */
  set entry(entry: Pointer) {
    this.#entry = (entry | 0) as Pointer;
    if (entry !== NULL) this.#read();
  }

  get typeId(): number {
    return this.#typeId;
  }

  get type(): ValueType {
    return this.store.types.byId[this.#typeId];
  }

  /** Whatever value the cell holds. */
  get value(): Value {
    return this.#views[this.#typeId] ?? this.view(this.type);
  }

  /** From 0 to 3, numbered by each type for itself. */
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
    this.#word = word | 0;
    this.#version = this.arena.entryVersion;
  }

  /** The value word, for a type and encoding that make it a pointer. */
  get pointer(): Pointer {
    return this.word as Pointer;
  }

  set pointer(pointer: Pointer) {
    this.word = pointer;
  }

  /** For a value that is one allocation: frees it, and takes another in its place. */
  exchange(pointer: Pointer): void {
    this.arena.free(this.pointer);
    this.pointer = pointer;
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
    const header = keyEntry.header(arena, this.#entry);
    this.#typeId = keyEntry.typeIn(header);
    this.#encoding = keyEntry.encodingIn(header);
    this.#word = keyEntry.value(arena, this.#entry);
    this.#version = arena.entryVersion;
  }
}
