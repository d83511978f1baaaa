import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as byteString from '../../structures/byte-string.ts';
import * as listpack from '../../structures/listpack.ts';
import { END, type Position } from '../../structures/listpack.ts';
import type { Cell } from '../value.ts';
import { contentsOf, type FieldVisitor, type HashEncoding, isTimed, setContents } from './encoding.ts';

const NO_TTL = 0;

/** The expiry time of the field at a position, in a TIMED hash's listpack. */
export function expiryOfTriple(arena: Arena, pack: Pointer, at: Position): number | undefined {
  const atMs = listpack.readInteger(arena, pack, listpack.next(arena, pack, listpack.next(arena, pack, at)));
  return atMs === NO_TTL ? undefined : (atMs as number);
}

/**
 * A small hash, as Redis keeps it: field, value, field, value. Once TIMED, each value is followed by
 * its expiry time or 0, and fields are in the order in which they expire, those without a TTL last.
 */
export class ListpackEncoding implements HashEncoding {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #field = new Slice();
  readonly #value = new Slice();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
  }

  get length(): number {
    return listpack.count(this.#arena, contentsOf(this.#cell)) / this.#stride;
  }

  get byteLength(): number {
    return listpack.byteLength(this.#arena, contentsOf(this.#cell));
  }

  get #stride(): number {
    return isTimed(this.#cell) ? 3 : 2;
  }

  get(field: Slice): Slice | undefined {
    const pack = contentsOf(this.#cell);
    const at = listpack.find(this.#arena, pack, field, this.#stride);
    return at === END ? undefined : this.#valueOf(pack, at);
  }

  set(field: Slice, value: Slice, keepTtl: boolean): boolean {
    const arena = this.#arena;
    const pack = contentsOf(this.#cell);
    const at = listpack.find(arena, pack, field, this.#stride);
    if (at === END) this.#insert(pack, field, value, undefined);
    else if (keepTtl || this.#expiryAt(pack, at) === undefined)
      setContents(this.#cell, listpack.replace(arena, pack, listpack.next(arena, pack, at), value));
    else this.#insert(listpack.remove(arena, pack, at, 3), field, value, undefined);
    return at === END;
  }

  delete(field: Slice): boolean {
    const pack = contentsOf(this.#cell);
    const at = listpack.find(this.#arena, pack, field, this.#stride);
    if (at !== END) setContents(this.#cell, listpack.remove(this.#arena, pack, at, this.#stride));
    return at !== END;
  }

  expiryOf(field: Slice): number | undefined {
    const pack = contentsOf(this.#cell);
    const at = listpack.find(this.#arena, pack, field, this.#stride);
    return at === END ? undefined : this.#expiryAt(pack, at);
  }

  setExpiry(field: Slice, expiresAtMs: number | undefined): void {
    const arena = this.#arena;
    const pack = contentsOf(this.#cell);
    const at = listpack.find(arena, pack, field, 3);
    if (this.#expiryAt(pack, at) === expiresAtMs) return;
    const saved = byteString.create(arena, this.#valueOf(pack, at));
    this.#insert(listpack.remove(arena, pack, at, 3), field, byteString.read(arena, saved, this.#value), expiresAtMs);
    arena.free(saved);
  }

  firstToExpire(): Slice {
    return this.fieldAt(listpack.first(this.#arena, contentsOf(this.#cell)));
  }

  scan(_cursor: number, visit: FieldVisitor): number {
    this.forEachIn(contentsOf(this.#cell), visit);
    return 0;
  }

  /** Visits the fields of this hash's listpack, even once the hash has let go of it. */
  forEachIn(pack: Pointer, visit: FieldVisitor): void {
    for (let at = listpack.first(this.#arena, pack); at !== END; at = this.#nextField(pack, at)) {
      visit(listpack.read(this.#arena, pack, at, this.#field), this.#valueOf(pack, at), this.#expiryAt(pack, at));
    }
  }

  randomPlace(): Position {
    const index = this.#cell.store.random.below(this.length);
    return listpack.seek(this.#arena, contentsOf(this.#cell), index * this.#stride);
  }

  forEachPlace(visit: (place: Position) => void): void {
    const pack = contentsOf(this.#cell);
    for (let at = listpack.first(this.#arena, pack); at !== END; at = this.#nextField(pack, at)) visit(at);
  }

  fieldAt(place: Position): Slice {
    return listpack.read(this.#arena, contentsOf(this.#cell), place, this.#field);
  }

  valueAt(place: Position): Slice {
    return this.#valueOf(contentsOf(this.#cell), place);
  }

  memoryBytes(): number {
    return this.#arena.sizeOf(contentsOf(this.#cell));
  }

  dispose(): boolean {
    this.#arena.free(contentsOf(this.#cell));
    return true;
  }

  /** Turns pairs into triples, for a hash that is about to become TIMED. */
  addExpiryTimes(): void {
    const arena = this.#arena;
    let triples = listpack.create(arena);
    this.scan(0, (field, value) => {
      triples = listpack.append(arena, listpack.append(arena, listpack.append(arena, triples, field), value), NO_TTL);
    });
    this.dispose();
    setContents(this.#cell, triples);
  }

  #insert(pack: Pointer, field: Slice, value: Slice, expiresAtMs: number | undefined): void {
    const arena = this.#arena;
    const at = expiresAtMs === undefined ? END : this.#placeFor(pack, expiresAtMs);
    let grown: Pointer;
    if (at === END) {
      grown = listpack.append(arena, listpack.append(arena, pack, field), value);
      if (isTimed(this.#cell)) grown = listpack.append(arena, grown, expiresAtMs ?? NO_TTL);
    } else {
      grown = listpack.insert(arena, pack, at, expiresAtMs ?? NO_TTL);
      grown = listpack.insert(arena, listpack.insert(arena, grown, at, value), at, field);
    }
    setContents(this.#cell, grown);
  }

  /** The first field that expires no sooner than this. */
  #placeFor(pack: Pointer, expiresAtMs: number): Position {
    let at = listpack.first(this.#arena, pack);
    while (at !== END && (this.#expiryAt(pack, at) ?? expiresAtMs) < expiresAtMs) at = this.#nextField(pack, at);
    return at;
  }

  #nextField(pack: Pointer, at: Position): Position {
    let next = at;
    for (let left = this.#stride; left > 0; left--) next = listpack.next(this.#arena, pack, next);
    return next;
  }

  #valueOf(pack: Pointer, at: Position): Slice {
    return listpack.read(this.#arena, pack, listpack.next(this.#arena, pack, at), this.#value);
  }

  #expiryAt(pack: Pointer, at: Position): number | undefined {
    return isTimed(this.#cell) ? expiryOfTriple(this.#arena, pack, at) : undefined;
  }
}
