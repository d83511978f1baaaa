import { createHash } from 'node:crypto';
import type { Slice } from '../protocol/slice.ts';

/** A SHA-1 fingerprint built as Redis builds DEBUG DIGEST's, so that equal data gives equal digests on both. */
export class Digest {
  #state: Buffer = Buffer.alloc(20);

  /** Adds a part whose order among the others does not matter. */
  xor(part: Slice | string | Digest): this {
    const hash = createHash('sha1');
    if (typeof part === 'string') hash.update(part, 'latin1');
    else hash.update(part instanceof Digest ? part.#state : part.toBuffer());
    const bytes = hash.digest();
    for (let i = 0; i < bytes.length; i++) this.#state[i] ^= bytes[i];
    return this;
  }

  /** Adds a part whose order matters. */
  mix(part: Slice | string): this {
    this.xor(part);
    this.#state = createHash('sha1').update(this.#state).digest();
    return this;
  }

  /** Mixes in a small number as four bytes, the highest first. */
  mixNumber(value: number): this {
    return this.mix(String.fromCharCode(value >>> 24, (value >> 16) & 0xff, (value >> 8) & 0xff, value & 0xff));
  }

  toHex(): string {
    return this.#state.toString('hex');
  }
}
