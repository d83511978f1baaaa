import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { END, type Position } from '../../structures/packs/lean-pack.ts';
import * as byteString from '../../structures/strings/byte-string.ts';
import type { Cell } from '../cell.ts';
import { contentsOf, type FieldVisitor, type HashEncoding, isTimed, setContents } from './encoding.ts';

const NO_TTL = 0;
/** The elements that one field takes. */
const PAIR = 2;
const TRIPLE = 3;

/** The expiry time of the field at a position, in a TIMED hash's pack. */
export function expiryOfTriple(arena: Arena, pack: Pointer, at: Position): number | undefined {
  const atMs = leanPack.readInteger(arena, pack, leanPack.skip(arena, pack, at, 2));
  return atMs === NO_TTL ? undefined : (atMs as number);
}

/**
 * A small hash, in a lean pack in Redis's order: field, value, field, value. Once TIMED, each value is followed by
 * its expiry time or 0, and fields are in the order in which they expire, those without a TTL last.
 */
export class ListpackEncoding implements HashEncoding {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #field = new Slice();
  readonly #value = new Slice();
  #stride = PAIR;

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
  }

  get length(): number {
    const count = leanPack.count(this.#arena, this.#open());
    return this.#stride === PAIR ? count >> 1 : count / TRIPLE;
  }

  get byteLength(): number {
    return leanPack.byteLength(this.#arena, this.#open());
  }

  get(field: Slice): Slice | undefined {
    const pack = this.#open();
    const at = leanPack.find(this.#arena, pack, field, this.#stride);
    return at === END ? undefined : this.#valueOf(pack, at);
  }

  set(field: Slice, value: Slice, keepTtl: boolean): boolean {
    const arena = this.#arena;
    const pack = this.#open();
    const at = leanPack.find(arena, pack, field, this.#stride);
    if (at === END) {
      this.#insert(pack, field, value, undefined);
    } else if (this.#stride === PAIR || keepTtl || expiryOfTriple(arena, pack, at) === undefined) {
      setContents(this.#cell, leanPack.replaceNext(arena, pack, at, value));
    } else {
      this.#insert(leanPack.remove(arena, pack, at, TRIPLE), field, value, undefined);
    }
    return at === END;
  }

  delete(field: Slice): boolean {
    const pack = this.#open();
    const at = leanPack.find(this.#arena, pack, field, this.#stride);
    if (at !== END) setContents(this.#cell, leanPack.remove(this.#arena, pack, at, this.#stride));
    return at !== END;
  }

  expiryOf(field: Slice): number | undefined {
    const pack = this.#open();
    const at = leanPack.find(this.#arena, pack, field, this.#stride);
    return at === END ? undefined : this.#expiryAt(pack, at);
  }

  setExpiry(field: Slice, expiresAtMs: number | undefined): void {
    const arena = this.#arena;
    const pack = this.#open();
    const at = leanPack.find(arena, pack, field, TRIPLE);
    if (this.#expiryAt(pack, at) === expiresAtMs) return;
    const saved = byteString.create(arena, this.#valueOf(pack, at));
    this.#insert(
      leanPack.remove(arena, pack, at, TRIPLE),
      field,
      byteString.read(arena, saved, this.#value),
      expiresAtMs,
    );
    arena.free(saved);
  }

  firstToExpire(): Slice {
    return this.fieldAt(leanPack.seek(this.#arena, this.#open(), 0));
  }

  scan(_cursor: number, visit: FieldVisitor): number {
    this.#visitAll(this.#open(), visit);
    return 0;
  }

  /** Calls `replace` to give the hash other contents, then visits the fields of the pack and frees it. */
  drain(replace: () => void, visit: FieldVisitor): void {
    const pack = this.#open();
    replace();
    this.#visitAll(pack, visit);
    this.#arena.free(pack);
  }

  /** Fits the allocation to the pack and so many more bytes. */
  fit(spareBytes: number): void {
    setContents(this.#cell, leanPack.fit(this.#arena, this.#open(), spareBytes));
  }

  randomPlace(): Position {
    const index = this.#cell.store.random.below(this.length);
    return leanPack.seek(this.#arena, this.#open(), index * this.#stride);
  }

  forEachPlace(visit: (place: Position) => void): void {
    const pack = this.#open();
    for (
      let at = leanPack.seek(this.#arena, pack, 0);
      at !== END;
      at = leanPack.skip(this.#arena, pack, at, this.#stride)
    )
      visit(at);
  }

  fieldAt(place: Position): Slice {
    return leanPack.read(this.#arena, this.#open(), place, this.#field);
  }

  valueAt(place: Position): Slice {
    return this.#valueOf(this.#open(), place);
  }

  memoryBytes(): number {
    return this.#arena.sizeOf(this.#open());
  }

  dispose(): boolean {
    this.#arena.free(this.#open());
    return true;
  }

  /** Turns pairs into triples, for a hash that is about to become TIMED. */
  addExpiryTimes(): void {
    const arena = this.#arena;
    let triples = leanPack.create(arena);
    this.scan(0, (field, value) => {
      triples = leanPack.insert(arena, triples, END, field, value, NO_TTL);
    });
    this.dispose();
    setContents(this.#cell, triples);
  }

  /** Returns the pack, and notes its stride. */
  #open(): Pointer {
    const cell = this.#cell;
    this.#stride = isTimed(cell) ? TRIPLE : PAIR;
    return this.#stride === PAIR ? cell.pointer : contentsOf(cell);
  }

  #insert(pack: Pointer, field: Slice, value: Slice, expiresAtMs: number | undefined): void {
    const arena = this.#arena;
    if (this.#stride === PAIR) {
      this.#cell.pointer = leanPack.insert(arena, pack, END, field, value);
      return;
    }
    const place = expiresAtMs === undefined ? END : this.#placeFor(pack, expiresAtMs);
    setContents(this.#cell, leanPack.insert(arena, pack, place, field, value, expiresAtMs ?? NO_TTL));
  }

  #visitAll(pack: Pointer, visit: FieldVisitor): void {
    const arena = this.#arena;
    for (let at = leanPack.seek(arena, pack, 0); at !== END; ) {
      const valueAt = leanPack.skip(arena, pack, at, 1);
      const field = leanPack.read(arena, pack, at, this.#field);
      visit(field, leanPack.read(arena, pack, valueAt, this.#value), this.#expiryAt(pack, at));
      at = leanPack.skip(arena, pack, valueAt, this.#stride - 1);
    }
  }

  /** The first field that expires no sooner than this. */
  #placeFor(pack: Pointer, expiresAtMs: number): Position {
    let at = leanPack.seek(this.#arena, pack, 0);
    while (at !== END && (this.#expiryAt(pack, at) ?? expiresAtMs) < expiresAtMs)
      at = leanPack.skip(this.#arena, pack, at, this.#stride);
    return at;
  }

  #valueOf(pack: Pointer, at: Position): Slice {
    return leanPack.read(this.#arena, pack, leanPack.skip(this.#arena, pack, at, 1), this.#value);
  }

  #expiryAt(pack: Pointer, at: Position): number | undefined {
    return this.#stride === TRIPLE ? expiryOfTriple(this.#arena, pack, at) : undefined;
  }
}
