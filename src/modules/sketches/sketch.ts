import { CommandError } from '../../protocol/command-error.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { byteOffset, type Pointer } from '../../structures/arena/pointer.ts';
import type { Freezer, FrozenBytes } from '../../structures/freezing/freezer.ts';
import { MAX_STRING_BYTES } from '../../structures/strings/byte-string.ts';
import type { Cell } from '../../values/cell.ts';
import type { Digest } from '../../values/digest.ts';
import { Value } from '../../values/value.ts';

// Every sketch is some numbers and a list of parts, each of which is some numbers and a run of bytes:
//
//     root:  | part count | bytes of all parts | memory of all parts | field | ... | part: 4 | ... |
//     part:  | byte count | field | ... | bytes |
//
// The numbers are doubles. Each type numbers its own fields from 0.

const PART_COUNT = -3;
const DATA_BYTES = -2;
const PART_MEMORY = -1;
const OWN_ROOT_FIELDS = 3;
const BYTE_COUNT = -1;
const OWN_PART_FIELDS = 1;

/** A loaded count may be at most this, so that it stays exact while it goes on growing. */
export const MAX_LOADED_COUNT = 2 ** 52;

const TOO_BIG = new CommandError(
  'ERR Insufficient memory: the sketch would be larger than proto-max-bulk-len or maxmemory',
);

export function demandSize(byteCount: number, maxBytes: number): void {
  if (byteCount > maxBytes) throw TOO_BIG;
}

export abstract class Sketch extends Value {
  readonly encoding = 'raw';
  readonly isSpent = false;
  protected readonly arena: Arena;
  /** Where the root's list of parts starts, in words, and a part's bytes, in bytes. */
  readonly #partsWord: number;
  readonly #dataOffset: number;
  readonly #bytes = new Slice();

  constructor(cell: Cell, fieldCount: number, partFieldCount = 0) {
    super(cell);
    this.arena = cell.arena;
    this.#partsWord = (OWN_ROOT_FIELDS + fieldCount) * 2;
    this.#dataOffset = (OWN_PART_FIELDS + partFieldCount) * 8;
  }

  /** 0 until the sketch is given its shape. */
  get partCount(): number {
    return this.field(PART_COUNT) | 0;
  }

  /** A part's bytes in place, valid until the next call. */
  bytesOf(index: number): Slice {
    return this.#bytesIn(this.partAt(index), this.#bytes);
  }

  overwrite(index: number, offset: number, bytes: Slice): void {
    const part = this.partAt(index);
    this.beforeChange(part, offset, bytes.length);
    bytes.copyTo(this.arena.block(part), this.startOf(part) + offset);
  }

  freeze(freezer: Freezer): FrozenBytes[] {
    return Array.from({ length: this.partCount }, (_, index) => freezer.bytes(this.partAt(index), this.bytesOf(index)));
  }

  initialize(): void {
    this.cell.pointer = this.arena.allocateZeroed(this.#partsWord * 4);
  }

  copyTo(target: Sketch): void {
    for (let index = 0; index < this.partCount; index++) {
      const { length } = this.bytesOf(index);
      this.arena.copy(this.partAt(index), target.addPart(length), this.#dataOffset + length);
    }
    for (let field = 0; field < this.#partsWord / 2 - OWN_ROOT_FIELDS; field++)
      target.setField(field, this.field(field));
  }

  addTo(digest: Digest): void {
    const { arena, cell } = this;
    const root = byteOffset(cell.pointer);
    digest.mix(new Slice(arena.block(cell.pointer), root + OWN_ROOT_FIELDS * 8, root + this.#partsWord * 4));
    for (let index = 0; index < this.partCount; index++) {
      const { block, start, end } = this.bytesOf(index);
      digest.mix(new Slice(block, start - this.#dataOffset, end));
    }
  }

  memoryBytes(): number {
    return this.arena.sizeOf(this.cell.pointer) + this.field(PART_MEMORY);
  }

  *compact(): Walk {
    this.cell.relocate();
    for (let index = 0; index < this.partCount; index++) {
      this.arena.relocateAt(this.cell.pointer, this.#partsWord + index);
      yield;
    }
  }

  dispose(steps: number): boolean {
    for (let step = 0; step < steps && this.partCount > 0; step++) this.dropLastPart();
    if (this.partCount > 0) return false;
    this.arena.free(this.cell.pointer);
    return true;
  }

  protected field(field: number): number {
    return this.arena.getDouble(this.cell.pointer, (OWN_ROOT_FIELDS + field) * 2);
  }

  protected setField(field: number, value: number): void {
    this.arena.setDouble(this.cell.pointer, (OWN_ROOT_FIELDS + field) * 2, value);
  }

  protected addToField(field: number, amount: number): void {
    this.setField(field, this.field(field) + amount);
  }

  protected partAt(index: number): Pointer {
    return this.arena.getPointer(this.cell.pointer, this.#partsWord + index);
  }

  protected partField(part: Pointer, field: number): number {
    return this.arena.getDouble(part, (OWN_PART_FIELDS + field) * 2);
  }

  protected setPartField(part: Pointer, field: number, value: number): void {
    this.arena.setDouble(part, (OWN_PART_FIELDS + field) * 2, value);
  }

  /** Where a part's bytes start in its page. */
  protected startOf(part: Pointer): number {
    return byteOffset(part) + this.#dataOffset;
  }

  /** Must precede each change to a part's bytes, since a snapshot may not have written them yet. */
  protected beforeChange(part: Pointer, offset: number, byteCount: number): void {
    this.arena.watcher?.beforeChange(part, offset, offset + byteCount);
  }

  /** Appends a part of zeros. Throws, with nothing changed, if all parts together would be past `maxBytes`. */
  protected addPart(byteCount: number, maxBytes = Number.POSITIVE_INFINITY): Pointer {
    const { arena, cell, partCount } = this;
    demandSize(this.field(DATA_BYTES) + byteCount, maxBytes);
    const rootBytes = (this.#partsWord + partCount) * 4;
    cell.pointer = arena.resize(cell.pointer, rootBytes + 4, rootBytes);
    const part = this.#allocate(byteCount);
    arena.setPointer(cell.pointer, this.#partsWord + partCount, part);
    this.addToField(PART_COUNT, 1);
    return part;
  }

  /** Exchanges a part for one of another size, which `fill` is given after the old one. */
  protected replacePart(index: number, byteCount: number, fill: (old: Slice, fresh: Slice) => void): void {
    const old = this.partAt(index);
    const fresh = this.#allocate(byteCount);
    fill(this.#bytesIn(old, new Slice()), this.#bytesIn(fresh, new Slice()));
    this.arena.setPointer(this.cell.pointer, this.#partsWord + index, fresh);
    this.#free(old);
  }

  protected dropLastPart(): void {
    this.addToField(PART_COUNT, -1);
    this.#free(this.partAt(this.partCount));
  }

  #bytesIn(part: Pointer, into: Slice): Slice {
    const start = this.startOf(part);
    return into.point(this.arena.block(part), start, start + (this.partField(part, BYTE_COUNT) | 0));
  }

  #allocate(byteCount: number): Pointer {
    // Each part is saved as one string.
    demandSize(byteCount, MAX_STRING_BYTES);
    const part = this.arena.allocateZeroed(this.#dataOffset + byteCount);
    this.setPartField(part, BYTE_COUNT, byteCount);
    this.addToField(DATA_BYTES, byteCount);
    this.addToField(PART_MEMORY, this.arena.sizeOf(part));
    return part;
  }

  #free(part: Pointer): void {
    this.addToField(DATA_BYTES, -this.partField(part, BYTE_COUNT));
    this.addToField(PART_MEMORY, -this.arena.sizeOf(part));
    this.arena.free(part);
  }
}
