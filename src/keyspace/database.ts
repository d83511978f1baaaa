import { MEMORY_REFUSED, WRONG_TYPE } from '../protocol/command-error.ts';
import type { Int64 } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import type { Cell } from '../values/cell.ts';
import { cellOf } from '../values/cell.ts';
import type { ReadOnly } from '../values/read-only.ts';
import { embeddedBytesFor, StringType, StringValue } from '../values/string/string-value.ts';
import type { Value } from '../values/value.ts';
import type { EventClass, ValueType } from '../values/value-type.ts';
import { FieldExpiry } from './field-expiry.ts';
import type { Gate } from './gate.ts';
import type { KeyTable } from './key-table.ts';
import { KeyUsage } from './key-usage.ts';
import { KeyWalk } from './key-walk.ts';
import type { Subkeys } from './subkeys.ts';

const NO_KEY = new Slice();

/**
 * One numbered database, and the write gate: the only way to open a key. A handler opens a value with `edit`,
 * changes it, and calls `changed`; everything that follows from a change happens here.
 *
 *                           gives       counts a hit or miss   marks the key used   a key past its time
 *     read                  read-only   yes                    yes                  is deleted, or hidden
 *     peek                  read-only   no                     no                   is deleted, or hidden
 *     stored                read-only   no                     no                   is given
 *     edit, editOrCreate    writable    no                     yes                  is deleted
 *
 * A value is valid until the command that opened it ends.
 */
export class Database {
  readonly index: number;
  keys: KeyTable;
  /** The gate's `editCount` when a key of this database was last opened for editing, or created. */
  lastEdit = 0;
  readonly fieldExpiry: FieldExpiry;
  readonly walk: KeyWalk;
  readonly usage: KeyUsage;
  readonly subkeys: Subkeys;
  readonly #gate: Gate;
  readonly #arena: Arena;
  readonly #hasher: Hasher;
  readonly #key = new Slice();

  constructor(index: number, keys: KeyTable, gate: Gate) {
    this.index = index;
    this.keys = keys;
    this.fieldExpiry = new FieldExpiry(this, gate);
    this.walk = new KeyWalk(this, gate);
    this.usage = new KeyUsage(this, gate);
    this.subkeys = gate.subkeys;
    this.#gate = gate;
    this.#arena = gate.store.arena;
    this.#hasher = gate.store.hasher;
  }

  // Reading

  /** Opens a key for reading. Given a type, it throws WRONGTYPE if the key holds another. */
  read(key: Slice): ReadOnly<Value> | undefined;
  read<V extends Value>(key: Slice, type: ValueType<V>): ReadOnly<V> | undefined;
  read(key: Slice, type?: ValueType): ReadOnly<Value> | undefined {
    const cell = this.#touch(this.#find(key));
    this.usage.countLookup(key, cell !== undefined);
    return cell === undefined ? undefined : viewOf(cell, type);
  }

  /** Looks at a key without using it: it gets no hit or miss, and its idle time runs on. */
  peek(key: Slice): ReadOnly<Value> | undefined {
    const cell = this.#find(key);
    return cell?.value;
  }

  /** What is stored under a key, even past its time. */
  stored(key: Slice): ReadOnly<Value> | undefined {
    const entry = this.keys.find(key, this.#hasher.hash(key));
    return entry === NULL ? undefined : this.#gate.openValues.open(entry, 0).value;
  }

  /** Whether a live key exists, and has the type if one is given. This opens and deletes nothing. */
  holds(key: Slice, type?: ValueType): boolean {
    const entry = this.keys.find(key, this.#hasher.hash(key));
    return entry !== NULL && !this.#isDue(entry) && (!type || keyEntry.type(this.#arena, entry) === type.id);
  }

  /** Whether a value is in no key yet, as when `editOrCreate` found none. */
  isNew(value: ReadOnly<Value>): boolean {
    const cell = cellOf(value);
    return cell.isDraft;
  }

  /** The name of an open value's key, valid until the next call on this database. */
  keyOf(value: ReadOnly<Value>): Slice {
    const cell = cellOf(value);
    return keyEntry.key(this.#arena, cell.entry, this.#key);
  }

  keyHashOf(value: ReadOnly<Value>): number {
    return cellOf(value).keyHash;
  }

  // Writing

  /**
   * Takes memory, or refuses the command. Every write is given enough to store its arguments; one that needs more
   * asks here before it changes anything. What it builds in a draft needs no reservation.
   */
  reserve(bytes: number): void {
    if (!this.#gate.reserve(bytes)) throw MEMORY_REFUSED;
  }

  /** Opens a key in order to change it. Given a type, it throws WRONGTYPE if the key holds another. */
  edit(key: Slice): Value | undefined;
  edit<V extends Value>(key: Slice, type: ValueType<V>): V | undefined;
  edit(key: Slice, type?: ValueType): Value | undefined {
    const cell = this.#findForWrite(key);
    return cell === undefined ? undefined : viewOf(cell, type);
  }

  /** Makes writable a value that was read, for a command that finds only then that it must change it. */
  writable<V extends Value>(value: ReadOnly<Value>, type: ValueType<V>): V {
    const cell = cellOf(value);
    this.#beforeWrite(cell);
    return viewAs(cell, type);
  }

  /** Like `edit`, but a missing key gives an empty value. The key comes to exist only with `changed`. */
  editOrCreate<V extends Value>(key: Slice, type: ValueType<V>): V {
    const cell = this.#findForWrite(key);
    return cell !== undefined ? viewAs(cell, type) : this.#newDraft(key, this.#hasher.hash(key), type, 0);
  }

  /** An empty value without a key, for `store` or as scratch space. If never stored, it is freed with the command. */
  draft<V extends Value>(type: ValueType<V>): V {
    return this.#newDraft(NO_KEY, 0, type, 0);
  }

  /** A draft with the same contents as a value. */
  draftCopy(value: ReadOnly<Value>): Value {
    const copy = this.#newDraft(NO_KEY, 0, cellOf(value).type, embeddedBytesOf(value));
    cellOf(value).value.copyTo(copy);
    return copy;
  }

  /** Makes a key hold these bytes, whatever it held before. Call `changed` next. */
  setString(key: Slice, bytes: Slice, keepTtl = false): StringValue {
    const hash = this.#hasher.hash(key);
    const old = this.#findForWrite(key, hash);
    const value = this.#assignString(key, hash, old, bytes);
    if (old !== undefined && !keepTtl) this.keys.ttls.delete(cellOf(value).entry);
    if (old !== undefined && this.#gate.keyEvent.isHeard) this.notifyOverwritten(value, old.type);
    return value;
  }

  /** Like `setString`, for a change that keeps the TTL and that subscribers do not hear of as an overwrite. */
  updateString(key: Slice, bytes: Slice): StringValue {
    const hash = this.#hasher.hash(key);
    return this.#assignString(key, hash, this.#findForWrite(key, hash), bytes);
  }

  /**
   * Makes a key hold a draft, without a TTL, whatever it held before, and reports the change as
   * `changed` does. Storing an empty collection deletes the key instead.
   */
  store(key: Slice, draft: Value, event: string, eventClass?: EventClass): void {
    if (draft.isSpent) {
      this.delete(key);
      return;
    }
    this.notifyOverwritten(draft, this.place(key, draft));
    this.changed(draft, event, 1, eventClass);
  }

  /** The first half of `store`, for a command that sets a TTL before it calls `changed`. Returns the type that it replaces. */
  place(key: Slice, draft: Value, formerKey?: Slice): ValueType | undefined {
    // Building the draft may have used up the write's reservation.
    this.#arena.demand(key.length);
    const cell = cellOf(draft);
    const hash = this.#hasher.hash(key);
    const old = this.#findForWrite(key, hash);
    const named = keyEntry.renamed(this.#arena, cell.entry, key, embeddedBytesOf(draft));
    this.#arena.free(cell.entry);
    cell.entry = named;
    cell.keyHash = hash;
    this.#install(cell, old);
    this.keys.ttls.delete(named);
    this.#gate.valuePlaced.emit(this.index, draft, formerKey);
    return old?.type;
  }

  /** Takes an edited value out of its key, which ceases to exist, and makes it a draft. Call `vacated` next. */
  detach(value: Value): void {
    this.#gate.sizes.remove(this.keys, cellOf(value));
    this.keys.remove(cellOf(value).entry, cellOf(value).keyHash);
    this.#gate.openValues.addDraft(cellOf(value));
  }

  /** Reports that a key's value was detached. */
  vacated(key: Slice, event: string): void {
    this.#gate.keyChanged.emit(this.index, key, this.#hasher.hash(key));
    this.#gate.keyEvent.emit(this.index, key, 'g', event);
  }

  /**
   * Reports that an edited value has changed in `count` places: tells watchers, blocked clients and
   * subscribers to `event`, has the command propagated, and deletes the key if nothing is left in it.
   */
  changed(value: Value, event: string, count = 1, eventClass?: EventClass): void {
    const cell = cellOf(value);
    this.#recordChange(cell, count);
    this.#announce(cell, eventClass, event);
    if (value.isSpent) this.#remove(cell, 'g', 'del');
  }

  /** Has the command propagated for a change that watchers and subscribers don't hear of, as in a consumer group. */
  changedUnwatched(value: Value, count = 1): void {
    this.#recordChange(cellOf(value), count);
  }

  /** Like `changed`, for a change that has no keyspace event. */
  changedWithoutEvent(value: Value): void {
    const cell = cellOf(value);
    this.changedUnwatched(value);
    if (value.isSpent) this.detach(value);
    this.#gate.keyChanged.emit(this.index, keyEntry.key(this.#arena, cell.entry, this.#key), cell.keyHash);
  }

  /** Raises a further keyspace event for a value's key. */
  notify(value: Value, event: string, eventClass?: EventClass): void {
    this.#raise(cellOf(value), eventClass, event);
  }

  /** Raises the events for a value that has replaced one of `oldType`, if there was one. */
  notifyOverwritten(value: Value, oldType: ValueType | undefined): void {
    if (!oldType) return;
    this.notify(value, 'overwritten', 'o');
    if (oldType !== value.type) this.notify(value, 'type_changed', 'c');
  }

  /** Returns whether the key existed. */
  delete(key: Slice): boolean {
    const cell = this.#findForWrite(key);
    if (!cell) return false;
    this.#gate.dirty++;
    this.#remove(cell, 'g', 'del');
    return true;
  }

  /** Like `delete`, without a keyspace event. */
  deleteWithoutEvent(key: Slice): boolean {
    const value = this.edit(key);
    if (!value) return false;
    this.#gate.dirty++;
    this.detach(value);
    this.#gate.keyChanged.emit(this.index, key, cellOf(value).keyHash);
    return true;
  }

  // Expiry

  /** When the key expires, in Unix milliseconds. */
  expiryOf(value: ReadOnly<Value>): Int64 | undefined {
    const cell = cellOf(value);
    return this.keys.ttls.get(cell.entry);
  }

  /** Sets the TTL of an edited key. Call `changed` next. */
  setExpiry(value: Value, expiresAtMs: Int64): void {
    const cell = cellOf(value);
    if (cell.isDraft) this.#install(cell, undefined);
    this.keys.ttls.set(cell.entry, expiresAtMs);
  }

  /** Removes the TTL of an edited key, and returns whether it had one. Call `changed` next. */
  clearExpiry(value: Value): boolean {
    const cell = cellOf(value);
    return this.keys.ttls.delete(cell.entry);
  }

  /** Whether a key that a walk showed is past its time. */
  isExpired(value: ReadOnly<Value>): boolean {
    const cell = cellOf(value);
    return this.#isDue(cell.entry) && this.#gate.expiryMode !== 'ignore';
  }

  /** Whether giving a key this expiry time should delete it at once. */
  isPast(expiresAtMs: Int64): boolean {
    return expiresAtMs <= this.#gate.time.nowMs && this.#gate.expiryMode === 'delete';
  }

  /** Deletes a key that was found past its time. */
  expire(value: ReadOnly<Value>): void {
    this.drop(cellOf(value).entry, 'expired');
  }

  /** Deletes a key of the server's own accord. */
  drop(entry: Pointer, reason: 'expired' | 'evicted', keyHash?: number): void {
    this.keys.keeper?.beforeWrite(entry);
    const key = keyEntry.key(this.#arena, entry, this.#key);
    const cell = this.#gate.openValues.open(entry, keyHash ?? this.#hasher.hash(key));
    this.#gate.sizes.note(cell);
    if (reason === 'expired') this.#gate.stats.expiredKeys++;
    this.#gate.keyDropped.emit(this.index, key, reason);
    this.#remove(cell, reason === 'expired' ? 'x' : 'e', reason);
  }

  #isDue(entry: Pointer): boolean {
    const expiresAtMs = this.keys.ttls.get(entry);
    return expiresAtMs !== undefined && expiresAtMs < this.#gate.time.nowMs;
  }

  /** A hash of 0 is not known yet. */
  #find(key: Slice, hash = key.hash, forWrite = false): Cell | undefined {
    const { keys } = this;
    const entry = keys.lookUp(key, hash, this.#hasher);
    if (entry === NULL) return undefined;
    const mode = this.#isDue(entry) ? this.#gate.expiryMode : 'ignore';
    if (mode === 'ignore') return this.#gate.openValues.open(entry, keys.foundHash);
    // A write must find the name free, so it deletes even a key that reads only hide.
    if (mode === 'delete' || forWrite) this.drop(entry, 'expired');
    return undefined;
  }

  #findForWrite(key: Slice, hash = key.hash): Cell | undefined {
    const cell = this.#find(key, hash, true);
    if (cell !== undefined) this.#beforeWrite(cell);
    return this.#touch(cell);
  }

  #beforeWrite(cell: Cell): void {
    this.lastEdit = ++this.#gate.editCount;
    this.keys.keeper?.beforeWrite(cell.entry);
    this.#gate.sizes.note(cell);
  }

  #recordChange(cell: Cell, count: number): void {
    const gate = this.#gate;
    if (cell.isDraft) this.#install(cell, undefined);
    else this.keys.noteChange(cell.entry, cell.typeId);
    gate.dirty += count;
    gate.sizes.update(this.keys, cell);
    if (gate.access.marksChangesOnly) gate.access.start(cell.entry);
  }

  #assignString(key: Slice, hash: number, old: Cell | undefined, bytes: Slice): StringValue {
    const embeddedBytes = embeddedBytesFor(bytes);
    const fits = old?.typeId === StringType.id && keyEntry.suits(this.#arena, old.entry, key, embeddedBytes);
    const value = fits ? old.view(StringType) : this.#newDraft(key, hash, StringType, embeddedBytes);
    value.assign(bytes);
    if (!fits) this.#install(cellOf(value), old);
    return value;
  }

  #touch(cell: Cell | undefined): Cell | undefined {
    if (cell !== undefined) this.#gate.access.touch(cell.entry);
    return cell;
  }

  #newDraft<V extends Value>(key: Slice, hash: number, type: ValueType<V>, embeddedBytes: number): V {
    const cell = this.#gate.openValues.open(keyEntry.create(this.#arena, key, type.id, embeddedBytes), hash);
    this.#gate.access.start(cell.entry);
    const value = cell.view(type);
    try {
      value.initialize();
    } catch (error) {
      this.#arena.free(cell.entry);
      throw error;
    }
    this.#gate.openValues.addDraft(cell);
    return value;
  }

  /** Puts a draft that has its key into the table, in the place of `old` if there is one. */
  #install(cell: Cell, old: Cell | undefined): void {
    if (old) {
      this.#gate.sizes.remove(this.keys, old);
      this.keys.replace(old.entry, cell.entry, cell.keyHash);
      keyEntry.setAccess(this.#arena, cell.entry, keyEntry.access(this.#arena, old.entry));
      this.#gate.openValues.discard(old.entry);
    } else {
      this.keys.add(cell.entry, cell.keyHash);
      this.lastEdit = ++this.#gate.editCount;
      this.#raise(cell, 'n', 'new');
    }
    this.#gate.sizes.add(this.keys, cell);
    cell.isDraft = false;
  }

  #remove(cell: Cell, eventClass: EventClass, event: string): void {
    this.#gate.sizes.remove(this.keys, cell);
    this.keys.remove(cell.entry, cell.keyHash);
    this.#gate.openValues.discard(cell.entry);
    this.#announce(cell, eventClass, event);
  }

  #announce(cell: Cell, eventClass: EventClass | undefined, event: string): void {
    const { keyChanged } = this.#gate;
    if (keyChanged.isHeard) keyChanged.emit(this.index, keyEntry.key(this.#arena, cell.entry, this.#key), cell.keyHash);
    this.#raise(cell, eventClass, event);
  }

  #raise(cell: Cell, eventClass: EventClass | undefined, event: string): void {
    const { keyEvent } = this.#gate;
    if (!keyEvent.isHeard) return;
    const key = keyEntry.key(this.#arena, cell.entry, this.#key);
    keyEvent.emit(this.index, key, eventClass ?? cell.type.eventClass, event);
  }
}

function viewOf(cell: Cell, type: ValueType | undefined): Value {
  return type === undefined ? cell.value : viewAs(cell, type);
}

function viewAs<V extends Value>(cell: Cell, type: ValueType<V>): V {
  if (cell.typeId !== type.id) throw WRONG_TYPE;
  return cell.view(type);
}

function embeddedBytesOf(value: ReadOnly<Value>): number {
  return value instanceof StringValue ? value.embeddedBytes : 0;
}
