import { ByteBuffer } from '../../protocol/byte-buffer.ts';

/** Output is cut into chunks of about this size. */
export const CHUNK_BYTES = 64 * 1024;

/** A stretch of a snapshot's output that is written at its end and taken from its start. */
export class Lane {
  readonly out = new ByteBuffer();
  #chunks: Buffer[] = [];
  #chunkBytes = 0;

  get byteLength(): number {
    return this.#chunkBytes + this.out.length;
  }

  /** Sets full output aside, so that a long wait never means moving a big buffer. */
  cut(): void {
    if (this.out.length < CHUNK_BYTES) return;
    this.#chunkBytes += this.out.length;
    this.#chunks.push(this.#detach());
  }

  /** The first chunk, which is the caller's from then on. */
  take(): Buffer {
    const chunk = this.#chunks.shift();
    if (chunk) this.#chunkBytes -= chunk.length;
    return chunk ?? this.#detach();
  }

  #detach(): Buffer {
    const { out } = this;
    const chunk = Buffer.from(out.contents().toBuffer());
    out.length = 0;
    if (out.capacity > 4 * CHUNK_BYTES) out.release();
    return chunk;
  }
}
