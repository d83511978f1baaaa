/** A file is stored in blocks of this size, so an append rewrites at most one that was stored before. */
export const BLOCK_BYTES = 16 * 1024;

/** A file's bytes in memory. It only grows at its end, or is cut short. */
export class MemoryFile {
  readonly blocks: Uint8Array[] = [];
  size = 0;
  /** How much of it the browser's storage has been given. 0 again once it is cut short. */
  storedBytes = 0;

  append(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; ) {
      const offset = this.size % BLOCK_BYTES;
      if (offset === 0) this.blocks.push(new Uint8Array(BLOCK_BYTES));
      const piece = bytes.subarray(at, at + BLOCK_BYTES - offset);
      this.blocks[this.blocks.length - 1].set(piece, offset);
      at += piece.length;
      this.size += piece.length;
    }
  }

  /** Returns how many bytes it has read: 0 at the end. */
  read(target: Uint8Array, position: number): number {
    const count = Math.max(0, Math.min(target.length, this.size - position));
    for (let at = 0; at < count; ) {
      const offset = (position + at) % BLOCK_BYTES;
      const piece = this.blocks[Math.floor((position + at) / BLOCK_BYTES)].subarray(offset, offset + count - at);
      target.set(piece, at);
      at += piece.length;
    }
    return count;
  }

  contents(): Uint8Array {
    const bytes = new Uint8Array(this.size);
    this.read(bytes, 0);
    return bytes;
  }

  truncate(size: number): void {
    this.size = Math.min(this.size, size);
    this.storedBytes = 0;
    this.blocks.length = Math.ceil(this.size / BLOCK_BYTES);
  }
}
