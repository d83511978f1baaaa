import { Block } from '../protocol/block.ts';

const MIN_CHUNK_BYTES = 16 * 1024;
const MAX_CHUNK_BYTES = 128 * 1024;
/** A backlog is trimmed by whole chunks, so it has at least this many. */
const MIN_CHUNKS = 8;

class Chunk {
  readonly block: Block;
  readonly capacity: number;
  /** How many bytes of the stream come before it. */
  readonly startOffset: number;
  length = 0;
  next: Chunk | undefined = undefined;
  /** A transport has kept some of its bytes, so its block cannot be used again. */
  isLent = false;

  constructor(block: Block, startOffset: number) {
    this.block = block;
    this.capacity = block.bytes.length;
    this.startOffset = startOffset;
  }
}

/** A replica's place in the backlog, which keeps everything from there on. */
export class BacklogReader {
  offset: number;
  #chunk: Chunk;

  constructor(chunk: Chunk, offset: number) {
    this.#chunk = chunk;
    this.offset = offset;
  }

  /** Hands on the next run of bytes, of which there must be one. `write` returns whether it has kept them. */
  read(write: (bytes: Uint8Array) => boolean): void {
    while (this.offset >= this.#chunk.startOffset + this.#chunk.length) this.#chunk = this.#chunk.next as Chunk;
    const chunk = this.#chunk;
    const bytes = chunk.block.bytes.subarray(this.offset - chunk.startOffset, chunk.length);
    this.offset += bytes.length;
    if (write(bytes)) chunk.isLent = true;
  }
}

/**
 * The recent part of the replication stream. It is also every replica's output buffer, so a write is
 * copied once however many follow.
 *
 *   oldest chunk → chunk → chunk → newest chunk
 *        ↑ a slow replica            ↑ one that keeps up
 */
export class Backlog {
  /** How much is kept even though every reader is past it. */
  sizeBytes: number;
  memoryBytes = 0;
  readonly #readers = new Set<BacklogReader>();
  #oldest: Chunk;
  #newest: Chunk;

  constructor(offset: number, sizeBytes: number) {
    this.sizeBytes = sizeBytes;
    this.#oldest = this.#newChunk(offset, undefined);
    this.#newest = this.#oldest;
  }

  get startOffset(): number {
    return this.#oldest.startOffset;
  }

  get endOffset(): number {
    return this.#newest.startOffset + this.#newest.length;
  }

  /** A smaller size takes a new chunk at once, or the old large one would hold more than is now wanted. */
  resize(sizeBytes: number): void {
    const shrinks = sizeBytes < this.sizeBytes;
    this.sizeBytes = sizeBytes;
    if (shrinks) this.#grow();
    this.trim();
  }

  append(block: Block, start: number, end: number): void {
    for (let at = start; at < end; ) {
      const chunk = this.#newest.length < this.#newest.capacity ? this.#newest : this.#grow();
      const count = Math.min(end - at, chunk.capacity - chunk.length);
      block.copy(at, at + count, chunk.block, chunk.length);
      chunk.length += count;
      at += count;
    }
  }

  /** Starts reading at an offset that it holds. */
  open(offset: number): BacklogReader {
    const reader = new BacklogReader(this.#oldest, offset);
    this.#readers.add(reader);
    return reader;
  }

  close(reader: BacklogReader): void {
    this.#readers.delete(reader);
    this.trim();
  }

  /** Drops the chunks that nobody needs, and returns a block that is free again if there is one. */
  trim(): Block | undefined {
    let keptFrom = this.endOffset - this.sizeBytes;
    for (const { offset } of this.#readers) keptFrom = Math.min(keptFrom, offset);
    let spare: Block | undefined;
    for (let chunk = this.#oldest; chunk.next && chunk.next.startOffset <= keptFrom; chunk = this.#oldest) {
      if (!chunk.isLent) spare = chunk.block;
      this.memoryBytes -= chunk.capacity;
      this.#oldest = chunk.next;
    }
    return spare;
  }

  #grow(): Chunk {
    const chunk = this.#newChunk(this.endOffset, this.trim());
    this.#newest.next = chunk;
    this.#newest = chunk;
    return chunk;
  }

  #newChunk(startOffset: number, spare: Block | undefined): Chunk {
    const capacity = Math.min(Math.max(Math.floor(this.sizeBytes / MIN_CHUNKS), MIN_CHUNK_BYTES), MAX_CHUNK_BYTES);
    this.memoryBytes += capacity;
    return new Chunk(spare?.bytes.length === capacity ? spare : Block.allocate(capacity), startOffset);
  }
}
