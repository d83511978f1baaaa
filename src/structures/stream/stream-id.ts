import type { Block } from '../../protocol/block.ts';
import { highWord, type Int64, lowWord, MAX_INTEGER_CHARS, writeDecimal } from '../../protocol/integer.ts';
import { addDelta, deltaFrom, UINT64_MAX, type Uint64 } from '../../protocol/uint64.ts';

/** An ID is stored as its two parts, highest byte first, so that bytes sort as IDs do. */
export const ID_BYTES = 16;
export const MAX_ID_CHARS = 2 * MAX_INTEGER_CHARS + 1;

const WORD = 2 ** 32;
const SAFE_HIGH_WORD = 2 ** 21;
const DASH = 0x2d;

/** Adds to one of a stream's counts, which XSETID and XGROUP can set so high that it wraps around. */
export function addToCount(count: Int64, amount: Int64): Int64 {
  return deltaFrom(0, addDelta(count, amount));
}

function readPart({ view }: Block, at: number): Uint64 {
  const high = view.getUint32(at);
  return high < SAFE_HIGH_WORD ? high * WORD + view.getUint32(at + 4) : view.getBigUint64(at);
}

function writePart({ view }: Block, at: number, part: Uint64): void {
  view.setInt32(at, highWord(part));
  view.setInt32(at + 4, lowWord(part));
}

export class StreamId {
  static readonly MIN = new StreamId(0, 0);
  static readonly MAX = new StreamId(UINT64_MAX, UINT64_MAX);

  readonly ms: Uint64;
  readonly sequence: Uint64;

  constructor(ms: Uint64, sequence: Uint64) {
    this.ms = ms;
    this.sequence = sequence;
  }

  static read(block: Block, at: number): StreamId {
    return new StreamId(readPart(block, at), readPart(block, at + 8));
  }

  get isZero(): boolean {
    return this.ms === 0 && this.sequence === 0;
  }

  write(block: Block, at: number): void {
    writePart(block, at, this.ms);
    writePart(block, at + 8, this.sequence);
  }

  /** Negative, zero or positive. */
  compare(other: StreamId): number {
    if (this.ms !== other.ms) return this.ms < other.ms ? -1 : 1;
    if (this.sequence === other.sequence) return 0;
    return this.sequence < other.sequence ? -1 : 1;
  }

  successor(): StreamId | undefined {
    if (this.sequence !== UINT64_MAX) return new StreamId(this.ms, addDelta(this.sequence, 1));
    return this.ms === UINT64_MAX ? undefined : new StreamId(addDelta(this.ms, 1), 0);
  }

  predecessor(): StreamId | undefined {
    if (this.sequence !== 0) return new StreamId(this.ms, addDelta(this.sequence, -1));
    return this.ms === 0 ? undefined : new StreamId(addDelta(this.ms, -1), UINT64_MAX);
  }

  /** Writes the ID as text at the start of a block, and returns its length. */
  spell(block: Block): number {
    const dash = writeDecimal(block, 0, this.ms);
    block.bytes[dash] = DASH;
    return writeDecimal(block, dash + 1, this.sequence);
  }

  toString(): string {
    return `${this.ms}-${this.sequence}`;
  }
}
