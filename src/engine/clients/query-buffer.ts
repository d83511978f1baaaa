import type { Block } from '../../protocol/block.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { type RequestLimits, RequestParser } from '../../protocol/request-parser.ts';

/** Up to this size, a buffer counts whole and grows only as bytes arrive. */
const SMALL_BYTES = 1024;
/** Room is made for this much of an argument before it arrives, and for what may be read along with its end. */
const MAX_ANNOUNCED_BYTES = 16 * 1024 * 1024;
const READ_AHEAD_BYTES = 64 * 1024;

/**
 * A client's input that could not run yet: part of a frame, or commands behind one that waits. It comes with the
 * parser, which remembers how far it got. A client that sends only whole, plain requests never needs one.
 */
export class QueryBuffer {
  readonly bytes = new ByteBuffer();
  readonly parser: RequestParser;
  /** Where the first frame that has not run starts. */
  start = 0;
  #peakBytes = 0;
  /** How much of the buffer has been written to. The rest is not resident. */
  #touchedBytes = 0;

  constructor(limits: RequestLimits) {
    this.parser = new RequestParser(limits);
  }

  get unparsedBytes(): number {
    return this.bytes.length - this.start;
  }

  /** The same without the part of a frame that precedes an unfinished argument. */
  get waitingBytes(): number {
    return this.unparsedBytes - this.parser.awaitedStart;
  }

  get memoryBytes(): number {
    return Math.min(this.bytes.capacity, Math.max(this.#touchedBytes, SMALL_BYTES)) + this.parser.heldBytes;
  }

  /** What an argument that has been announced will add to that. */
  get announcedBytes(): number {
    return Math.max(0, this.parser.awaitedEnd - this.#touchedBytes);
  }

  append(block: Block, start: number, end: number): void {
    const { bytes } = this;
    // Growing to an argument's size in one step leaves no trail of smaller buffers for the collector.
    const awaitedBytes = this.start + this.parser.awaitedEnd - bytes.length;
    if (awaitedBytes > READ_AHEAD_BYTES && bytes.length + end - start > Math.max(bytes.capacity, SMALL_BYTES))
      bytes.reserve(Math.min(awaitedBytes + READ_AHEAD_BYTES, MAX_ANNOUNCED_BYTES));
    bytes.appendRange(block, start, end);
    this.#peakBytes = Math.max(this.#peakBytes, bytes.length);
    this.#touchedBytes = Math.max(this.#touchedBytes, bytes.length);
  }

  /** The frames before this offset have run. */
  advanceTo(offset: number): void {
    this.start = offset;
    // Moving the rest to the front only once it is the smaller part keeps the copying linear.
    if (offset < this.unparsedBytes) return;
    this.bytes.consume(offset);
    this.start = 0;
  }

  /** Whether it is empty, and has been needed far less than its size since this was last asked. */
  isWasted(): boolean {
    const peakBytes = this.#peakBytes;
    this.#peakBytes = 0;
    return this.bytes.length === 0 && this.bytes.capacity >= peakBytes * 4;
  }
}
