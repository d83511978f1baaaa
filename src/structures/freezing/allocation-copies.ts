import { Block } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../arena/pointer.ts';

const BLOCK_BYTES = 256 * 1024;
/** A slot of the index is: allocation, block, start, end. */
const SLOT_WORDS = 4;
const FIRST_SLOTS = 64;

/** Copies of allocations by their addresses. There may be millions, so neither they nor their index are objects. */
export class AllocationCopies {
  readonly #blocks: Block[] = [];
  #blockBytes = 0;
  #usedInLast = 0;
  #index = new Int32Array(FIRST_SLOTS * SLOT_WORDS);
  #count = 0;

  get byteLength(): number {
    return this.#blockBytes + this.#index.byteLength;
  }

  has(allocation: Pointer): boolean {
    return this.#index[this.#slotOf(allocation)] !== 0;
  }

  /** Like the allocation, the copy starts at a multiple of 8 bytes. */
  get(allocation: Pointer): Slice | undefined {
    const index = this.#index;
    const at = this.#slotOf(allocation);
    return index[at] === 0 ? undefined : new Slice(this.#blocks[index[at + 1]], index[at + 2], index[at + 3]);
  }

  add(allocation: Pointer, bytes: Slice): void {
    const blocks = this.#blocks;
    if (this.#usedInLast + bytes.length > (blocks.at(-1)?.bytes.length ?? 0)) {
      const size = Math.max(BLOCK_BYTES, bytes.length);
      blocks.push(Block.allocate(size));
      this.#blockBytes += size;
      this.#usedInLast = 0;
    }
    const start = this.#usedInLast;
    this.#usedInLast += bytes.length;
    bytes.copyTo(blocks[blocks.length - 1], start);
    if (++this.#count * 2 * SLOT_WORDS > this.#index.length) this.#grow();
    this.#index.set([allocation, blocks.length - 1, start, this.#usedInLast], this.#slotOf(allocation));
  }

  /** Where an allocation is in the index, or else the free slot where it belongs. */
  #slotOf(allocation: number): number {
    const index = this.#index;
    const mask = index.length - SLOT_WORDS;
    const mixed = Math.imul(allocation, 0x9e3779b1);
    let at = ((mixed ^ (mixed >>> 15)) * SLOT_WORDS) & mask;
    while (index[at] !== 0 && index[at] !== allocation) at = (at + SLOT_WORDS) & mask;
    return at;
  }

  #grow(): void {
    const old = this.#index;
    this.#index = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT_WORDS)
      if (old[at] !== 0) this.#index.set(old.subarray(at, at + SLOT_WORDS), this.#slotOf(old[at]));
  }
}
