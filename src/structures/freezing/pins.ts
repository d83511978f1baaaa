import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';

/** An allocation that has yet to go out, in chunks. A listpack is one chunk. */
interface Pin {
  readonly pointer: Pointer;
  readonly bytes: Slice;
  readonly chunkBytes: number;
  /** The first chunk that is not out. */
  next: number;
  /** The chunks that had to be copied. */
  copies: Map<number, Slice> | undefined;
  /** The owner has freed the allocation, and it is the snapshot's now. */
  isOrphan: boolean;
}

function chunkOf({ bytes, chunkBytes }: Pin, index: number): Slice {
  const start = bytes.start + index * chunkBytes;
  return new Slice(bytes.block, start, Math.min(start + chunkBytes, bytes.end));
}

/** Keeps the bytes of allocations as they were: a chunk is copied before it changes, and freeing is put off. */
export class Pins {
  /** What is held in copies. */
  heldBytes = 0;
  readonly #arena: Arena;
  readonly #pins = new Map<Pointer, Pin>();

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Returns the chunks of these bytes as they are now. After the last, the allocation is let go. */
  add(pointer: Pointer, bytes: Slice, chunkBytes = bytes.length): Iterable<Slice> {
    const pin = { pointer, bytes, chunkBytes, next: 0, copies: undefined, isOrphan: false };
    this.#pins.set(pointer, pin);
    return this.#chunksOf(pin);
  }

  beforeChange(allocation: Pointer, start = 0, end = Number.POSITIVE_INFINITY): void {
    const pin = this.#pins.get(allocation);
    if (!pin) return;
    const { chunkBytes, bytes } = pin;
    const limit = Math.min(end, bytes.length);
    pin.copies ??= new Map();
    for (let i = Math.max(pin.next, Math.floor(start / chunkBytes)); start < limit && i * chunkBytes < limit; i++) {
      if (pin.copies.has(i)) continue;
      const copy = chunkOf(pin, i).copy();
      pin.copies.set(i, copy);
      this.heldBytes += copy.length;
    }
    if (start === 0 && limit === bytes.length) this.#release(pin);
  }

  takesOver(allocation: Pointer): boolean {
    const pin = this.#pins.get(allocation);
    if (pin) pin.isOrphan = true;
    return pin !== undefined;
  }

  releaseAll(): void {
    for (const pin of this.#pins.values()) this.#release(pin);
  }

  *#chunksOf(pin: Pin): Iterable<Slice> {
    while (pin.next * pin.chunkBytes < pin.bytes.length) {
      const index = pin.next++;
      const chunk = pin.copies?.get(index) ?? chunkOf(pin, index);
      if (pin.copies?.delete(index)) this.heldBytes -= chunk.length;
      yield chunk;
    }
    this.#release(pin);
  }

  #release(pin: Pin): void {
    // Once a pin is released, its address may come to belong to another.
    if (this.#pins.get(pin.pointer) !== pin) return;
    this.#pins.delete(pin.pointer);
    if (pin.isOrphan) this.#arena.free(pin.pointer);
  }
}
