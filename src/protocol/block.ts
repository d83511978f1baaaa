import { allocateBytes, equalRanges, zeroBytes } from './bytes.ts';

/** Below this many bytes a loop over words beats a native copy, which has to allocate a view first. */
const NATIVE_COPY_BYTES = 256;

/** A run of memory with the two views that hot code reads it through. */
export class Block {
  bytes: Uint8Array;
  view: DataView;
  // Held here because the getters of a typed array are calls into the runtime.
  #memory: ArrayBufferLike;
  readonly #base: number;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.#memory = bytes.buffer;
    this.#base = bytes.byteOffset;
    this.view = new DataView(this.#memory, this.#base, bytes.length);
  }

  /** A block of uninitialized bytes that shares its memory with no other. */
  static allocate(size: number): Block {
    return new Block(allocateBytes(size));
  }

  /** Makes it empty, so that a slice which still points here keeps no memory from being collected. */
  letGo(): void {
    this.bytes = EMPTY_BLOCK.bytes;
    this.view = EMPTY_BLOCK.view;
    this.#memory = EMPTY_BLOCK.#memory;
  }

  /** Copies a range of this block into another, or elsewhere in this one. The ranges may overlap. */
  copy(start: number, end: number, target: Block, at: number): void {
    const length = end - start;
    if (length <= NATIVE_COPY_BYTES && (target !== this || at >= end || at + length <= start))
      copyShort(this.view, start, target.view, at, length);
    else if (target === this) this.bytes.copyWithin(at, start, end);
    else target.bytes.set(new Uint8Array(this.#memory, this.#base + start, length), at);
  }

  /** Whether `length` bytes here equal those in another block. */
  matches(start: number, other: Block, at: number, length: number): boolean {
    if (length > NATIVE_COPY_BYTES) return equalRanges(this.bytes, start, other.bytes, at, length);
    const mine = this.view;
    const theirs = other.view;
    if (length < 4) {
      for (let i = 0; i < length; i++) if (mine.getUint8(start + i) !== theirs.getUint8(at + i)) return false;
      return true;
    }
    const last = length - 4;
    // Names mostly differ at their ends.
    if (mine.getInt32(start + last, true) !== theirs.getInt32(at + last, true)) return false;
    for (let i = 0; i < last; i += 4)
      if (mine.getInt32(start + i, true) !== theirs.getInt32(at + i, true)) return false;
    return true;
  }
}

/** For ranges that do not overlap. The last piece may cover part of the one before, which saves a loop over the rest. */
function copyShort(from: DataView, start: number, to: DataView, at: number, length: number): void {
  if (length >= 8) {
    const last = length - 8;
    for (let i = 0; i < last; i += 8) copyEight(from, start + i, to, at + i);
    copyEight(from, start + last, to, at + last);
  } else if (length >= 4) {
    to.setInt32(at, from.getInt32(start, true), true);
    to.setInt32(at + length - 4, from.getInt32(start + length - 4, true), true);
  } else {
    for (let i = 0; i < length; i++) to.setUint8(at + i, from.getUint8(start + i));
  }
}

/** A double is the widest thing that moves in one step. Every one keeps its bits, except perhaps a NaN. */
function copyEight(from: DataView, start: number, to: DataView, at: number): void {
  const bits = from.getFloat64(start, true);
  if (Number.isNaN(bits)) {
    to.setInt32(at, from.getInt32(start, true), true);
    to.setInt32(at + 4, from.getInt32(start + 4, true), true);
  } else {
    to.setFloat64(at, bits, true);
  }
}

export const EMPTY_BLOCK = new Block(zeroBytes(0));

// V8 takes a field that has never changed for a constant, and would recompile everything at the first `letGo`.
new Block(zeroBytes(0)).letGo();
