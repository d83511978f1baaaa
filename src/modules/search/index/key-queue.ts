import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { Slice } from '../../../protocol/slice.ts';
import { packedSize, readPacked, writePacked } from '../../../structures/strings/packed-string.ts';

const KEPT_BYTES = 16 * 1024;

/** Keys in the order of their arrival. They lie outside the arena, so adding one works even while that is full. */
export class KeyQueue {
  size = 0;
  readonly #keys = new ByteBuffer();
  readonly #first = new Slice();
  #start = 0;

  get bytes(): number {
    return this.#keys.capacity;
  }

  readonly push = (key: Slice): void => {
    const keys = this.#keys;
    keys.reserve(packedSize(key.length));
    keys.length = writePacked(keys.block, keys.length, key);
    this.size++;
  };

  /** Valid until the queue changes. */
  first(): Slice {
    return readPacked(this.#keys.block, this.#start, this.#first);
  }

  shift(): void {
    this.#start = this.first().end;
    if (--this.size === 0) return this.clear();
    if (this.#start * 2 < this.#keys.length) return;
    this.#keys.consume(this.#start);
    this.#start = 0;
  }

  clear(): void {
    this.size = 0;
    this.#start = 0;
    this.#keys.length = 0;
    if (this.bytes > KEPT_BYTES) this.#keys.release();
  }
}
