import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import type { Cell } from '../cell.ts';

// The bits of a hash's encoding. With neither, the value word points at a lean pack of pairs.
/** The fields are in a hash table. */
export const TABLE = 1;
/** The value word points at a `timedHash` header. */
export const TIMED = 2;

/** The slices are borrowed, and the hash must not change meanwhile. */
export type FieldVisitor = (field: Slice, value: Slice, expiresAtMs: number | undefined) => void;

/** What each encoding does for `Hash`, which documents it. */
export interface HashEncoding {
  readonly length: number;
  get(field: Slice): Slice | undefined;
  set(field: Slice, value: Slice, keepTtl: boolean): boolean;
  delete(field: Slice): boolean;
  expiryOf(field: Slice): number | undefined;
  /** The hash must be TIMED, and have the field. */
  setExpiry(field: Slice, expiresAtMs: number | undefined): void;
  firstToExpire(): Slice;
  scan(cursor: number, visit: FieldVisitor): number;
  randomPlace(): number;
  forEachPlace(visit: (place: number) => void): void;
  fieldAt(place: number): Slice;
  valueAt(place: number): Slice;
  memoryBytes(samples: number): number;
  dispose(steps: number): boolean;
}

/** For `quickLength`. Undefined once a field has had a TTL. */
export function hashLength(arena: Arena, encoding: number, fields: Pointer): number | undefined {
  if (encoding & TIMED) return undefined;
  return encoding === TABLE ? hashTable.size(arena, fields) : leanPack.count(arena, fields) >> 1;
}

export function isTimed(cell: Cell): boolean {
  return (cell.encoding & TIMED) !== 0;
}

/** The lean pack or the table. */
export function contentsOf(cell: Cell): Pointer {
  return isTimed(cell) ? timedHash.contents(cell.arena, cell.pointer) : cell.pointer;
}

export function setContents(cell: Cell, pointer: Pointer): void {
  if (isTimed(cell)) timedHash.setContents(cell.arena, cell.pointer, pointer);
  else cell.pointer = pointer;
}
