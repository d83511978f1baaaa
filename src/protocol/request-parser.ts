import { ARG_FIELDS, Args } from './args.ts';
import type { Block } from './block.ts';
import { decodeLatin1 } from './bytes.ts';
import { parseInt64 } from './integer.ts';
import { splitWords } from './words.ts';

/** The stream cannot be read any further. */
export class ProtocolError extends Error {}

export interface RequestLimits {
  readonly maxBulkBytes: number;
}

export const INCOMPLETE = -1;

const CR = 0x0d;
const LF = 0x0a;
const ZERO = 0x30;
const DOLLAR = 0x24;
const ASTERISK = 0x2a;

const MAX_LINE_BYTES = 64 * 1024;
const MAX_ARGS = 2 ** 31 - 1;
const MAX_UNAUTHENTICATED_ARGS = 10;
const MAX_UNAUTHENTICATED_BULK_BYTES = 16 * 1024;
const PLAIN_LENGTH_DIGITS = 9;

/**
 * Reads commands, as RESP arrays or inline, without copying them. It remembers how far it got in a frame
 * that has not all arrived, so its time is linear however the bytes are split.
 */
export class RequestParser {
  /** The command that `parse` last completed. An empty line or array gives one with no arguments. */
  args: Args;
  /** Where in an unfinished frame the argument that it ends in starts and will end. Otherwise both are 0. */
  awaitedStart = 0;
  awaitedEnd = 0;
  readonly #arrayArgs = new Args();
  readonly #limits: RequestLimits;
  /** Arguments of this frame that are still to come, or 0 between frames. */
  #missingArgs = 0;
  // Both count from the start of the frame.
  #parsedBytes = 0;
  #searchedBytes = 0;
  /** The number on the line that `#readLength` last read; NaN if it was none. */
  #length = 0;

  constructor(limits: RequestLimits) {
    this.args = this.#arrayArgs;
    this.#limits = limits;
  }

  /** Memory taken by the bookkeeping for an unfinished frame. */
  get heldBytes(): number {
    return this.#missingArgs > 0 ? this.#arrayArgs.count * ARG_FIELDS * 4 : 0;
  }

  /** Whether it has begun a frame, which it must then also finish. */
  get isInFrame(): boolean {
    return this.#missingArgs > 0 || this.#searchedBytes > 0;
  }

  /**
   * Parses the frame at `start` and returns where it ends, or INCOMPLETE. In that case call again with
   * the same frame and more of it; it may have moved. Before AUTH only small frames are allowed.
   */
  parse(block: Block, start: number, end: number, authenticated: boolean): number {
    const { bytes } = block;
    const args = this.#arrayArgs;
    let at = start + this.#parsedBytes;
    this.awaitedStart = 0;
    this.awaitedEnd = 0;
    if (this.#missingArgs === 0) {
      if (bytes[start] !== ASTERISK) return this.#parseInline(block, start, end);
      at = this.#readLength(block, start, start, end, 'mbulk');
      if (at === INCOMPLETE) return INCOMPLETE;
      this.#missingArgs = checkArgCount(this.#length, authenticated);
      args.clear();
    }
    for (; this.#missingArgs > 0; this.#missingArgs--) {
      this.#parsedBytes = at - start;
      const body = this.#readLength(block, start, at, end, 'bulk');
      if (body === INCOMPLETE) return INCOMPLETE;
      if (bytes[at] !== DOLLAR) throw new ProtocolError(`expected '$', got '${String.fromCharCode(bytes[at])}'`);
      const length = this.#length;
      if (!(length >= 0 && length <= this.#limits.maxBulkBytes)) throw new ProtocolError('invalid bulk length');
      if (!authenticated && length > MAX_UNAUTHENTICATED_BULK_BYTES)
        throw new ProtocolError('unauthenticated bulk length');
      if (end - body < length + 2) {
        this.awaitedStart = body - start;
        this.awaitedEnd = body - start + length;
        return INCOMPLETE;
      }
      args.add(body - start, body - start + length);
      at = body + length + 2;
    }
    this.#parsedBytes = 0;
    args.locate(block, start);
    this.args = args;
    return at;
  }

  /** Lets go of the buffer that the last frame lay in. */
  forget(): void {
    this.#arrayArgs.forget();
    this.args = this.#arrayArgs;
  }

  /** Reads a line such as "$12\r\n" into `#length`, and returns where it ends. */
  #readLength(block: Block, frameStart: number, at: number, end: number, kind: string): number {
    const { bytes } = block;
    const limit = Math.min(end - 1, at + 1 + PLAIN_LENGTH_DIGITS);
    let length = 0;
    let next = at + 1;
    for (; next < limit; next++) {
      const digit = bytes[next] - ZERO;
      if (digit < 0 || digit > 9) break;
      length = length * 10 + digit;
    }
    const isPlain =
      next < limit && bytes[next] === CR && (next === at + 2 || (next > at + 2 && bytes[at + 1] !== ZERO));
    if (!isPlain || bytes[at] === CR) return this.#readUnusualLength(block, frameStart, at, end, kind);
    this.#length = length;
    this.#searchedBytes = 0;
    return next + 2;
  }

  #readUnusualLength(block: Block, frameStart: number, at: number, end: number, kind: string): number {
    const lineEnd = this.#search(block, frameStart, at, end - 1, CR);
    if (lineEnd === INCOMPLETE) {
      if (end - at > MAX_LINE_BYTES) throw new ProtocolError(`too big ${kind} count string`);
      return INCOMPLETE;
    }
    this.#length = lineEnd > at ? Number(parseInt64({ block, start: at + 1, end: lineEnd })) : Number.NaN;
    return lineEnd + 2;
  }

  #parseInline(block: Block, start: number, end: number): number {
    const lineEnd = this.#search(block, start, start, end, LF);
    if (lineEnd === INCOMPLETE) {
      if (end - start > MAX_LINE_BYTES) throw new ProtocolError('too big inline request');
      return INCOMPLETE;
    }
    const textEnd = lineEnd > start && block.bytes[lineEnd - 1] === CR ? lineEnd - 1 : lineEnd;
    const words = splitWords(decodeLatin1(block.bytes, start, textEnd));
    if (!words) throw new ProtocolError('unbalanced quotes in request');
    this.args = Args.of(words);
    this.args.lineLength = lineEnd + 1 - start;
    return lineEnd + 1;
  }

  /** Finds a byte within a line's length of `at`, carrying on where the last vain search stopped. */
  #search({ bytes }: Block, frameStart: number, at: number, end: number, byte: number): number {
    const limit = Math.min(end, at + MAX_LINE_BYTES + 1);
    for (let next = Math.max(at, frameStart + this.#searchedBytes); next < limit; next++) {
      if (bytes[next] !== byte) continue;
      this.#searchedBytes = 0;
      return next;
    }
    this.#searchedBytes = Math.max(0, limit - frameStart);
    return INCOMPLETE;
  }
}

function checkArgCount(count: number, authenticated: boolean): number {
  if (!(count <= MAX_ARGS)) throw new ProtocolError('invalid multibulk length');
  if (!authenticated && count > MAX_UNAUTHENTICATED_ARGS) throw new ProtocolError('unauthenticated multibulk length');
  return Math.max(count, 0) | 0;
}
