import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';

/** Output is cut into chunks of about this size. */
export const CHUNK_BYTES = 64 * 1024;

/** Part of a snapshot's output, which is written at its end and taken from its start. */
export class ChunkQueue {
  readonly out = new ByteBuffer();
  readonly #chunks: Slice[] = [];
  #chunkBytes = 0;

  get byteLength(): number {
    return this.#chunkBytes + this.out.length;
  }

  /** Sets full output aside, so that a long wait never means moving a big buffer. */
  cut(): void {
    if (this.out.length < CHUNK_BYTES) return;
    this.#chunkBytes += this.out.length;
    this.#chunks.push(this.#takeOut().copy());
  }

  /** The first chunk, which is valid until the queue is next written to. */
  take(): Slice {
    const chunk = this.#chunks.shift();
    if (chunk) this.#chunkBytes -= chunk.length;
    return chunk ?? this.#takeOut();
  }

  #takeOut(): Slice {
    const { out } = this;
    const chunk = new Slice(out.block, 0, out.length);
    out.length = 0;
    if (out.capacity > 4 * CHUNK_BYTES) out.release();
    return chunk;
  }
}
