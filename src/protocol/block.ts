/** Below this many bytes a loop over words beats a native copy, which has to allocate a view first. */
const NATIVE_COPY_BYTES = 160;

/** A run of memory with the two views that hot code reads it through. */
export class Block {
  readonly bytes: Buffer;
  readonly view: DataView;
  // Held here because the getters of a typed array are calls into the runtime.
  readonly #memory: ArrayBufferLike;
  readonly #base: number;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.#memory = bytes.buffer;
    this.#base = bytes.byteOffset;
    this.view = new DataView(this.#memory, this.#base, bytes.length);
  }

  /** A block of uninitialized bytes that shares its memory with no other. */
  static allocate(size: number): Block {
    return new Block(Buffer.allocUnsafeSlow(size));
  }

  /** Copies a range of this block into another, or elsewhere in this one. The ranges may overlap. */
  copy(start: number, end: number, target: Block, at: number): void {
    const length = end - start;
    if (target === this && (length > NATIVE_COPY_BYTES || (at > start && at < end))) {
      this.bytes.copyWithin(at, start, end);
    } else if (length > NATIVE_COPY_BYTES) {
      target.bytes.set(new Uint8Array(this.#memory, this.#base + start, length), at);
    } else {
      const from = this.view;
      const to = target.view;
      let i = 0;
      for (; i + 4 <= length; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true);
      for (; i < length; i++) to.setUint8(at + i, from.getUint8(start + i));
    }
  }

  /** Whether `length` bytes here equal those in another block. */
  matches(start: number, other: Block, at: number, length: number): boolean {
    if (length > NATIVE_COPY_BYTES)
      return this.bytes.compare(other.bytes, at, at + length, start, start + length) === 0;
    const mine = this.view;
    const theirs = other.view;
    let i = 0;
    for (; i + 4 <= length; i += 4) if (mine.getInt32(start + i, true) !== theirs.getInt32(at + i, true)) return false;
    for (; i < length; i++) if (mine.getUint8(start + i) !== theirs.getUint8(at + i)) return false;
    return true;
  }
}

export const EMPTY_BLOCK = new Block(Buffer.alloc(0));
