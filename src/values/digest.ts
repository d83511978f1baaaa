import { sha1 } from '#runtime/hashes';
import { encodeLatin1, toHex, zeroBytes } from '../protocol/bytes.ts';
import type { Slice } from '../protocol/slice.ts';

/** A SHA-1 fingerprint built as Redis builds DEBUG DIGEST's, so that equal data gives equal digests on both. */
export class Digest {
  #state: Uint8Array = zeroBytes(20);

  /** Adds a part whose order among the others does not matter. */
  xor(part: Slice | string | Digest): this {
    const bytes = sha1(
      part instanceof Digest ? part.#state : typeof part === 'string' ? encodeLatin1(part) : part.toBuffer(),
    );
    for (let i = 0; i < bytes.length; i++) this.#state[i] ^= bytes[i];
    return this;
  }

  /** Adds a part whose order matters. */
  mix(part: Slice | string): this {
    this.xor(part);
    this.#state = sha1(this.#state);
    return this;
  }

  /** Mixes in a small number as four bytes, the highest first. */
  mixNumber(value: number): this {
    return this.mix(String.fromCharCode(value >>> 24, (value >> 16) & 0xff, (value >> 8) & 0xff, value & 0xff));
  }

  toHex(): string {
    return toHex(this.#state);
  }
}
