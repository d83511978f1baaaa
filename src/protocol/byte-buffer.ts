import { Block, EMPTY_BLOCK } from './block.ts';
import { writeLatin1 } from './bytes.ts';
import { type Int64, MAX_INTEGER_CHARS, writeDecimal } from './integer.ts';
import { Slice } from './slice.ts';

const MIN_CAPACITY = 1024;
/** Offsets stay small integers for V8 up to here. */
export const MAX_BUFFER_BYTES = 2 ** 31 - 1;
const NATIVE_TEXT_CHARS = 48;

/** A growable run of bytes outside the arena, for input, output and effects. It holds no memory until written to. */
export class ByteBuffer {
  block: Block = EMPTY_BLOCK;
  capacity = 0;
  length = 0;
  readonly #contents = new Slice();

  /** Makes room for `extra` more bytes. The block may be replaced. */
  reserve(extra: number): void {
    const needed = this.length + extra;
    if (needed <= this.capacity) return;
    // An empty buffer has nothing to copy, and one reply that is a little longer than the last should not double it.
    const grown = this.capacity + (this.length === 0 ? this.capacity >> 2 : this.capacity);
    this.resize(Math.max(needed, MIN_CAPACITY, Math.min(grown, MAX_BUFFER_BYTES)));
  }

  /** Moves the contents to a block of exactly this capacity, and never touches the old one again. */
  resize(capacity: number): void {
    const block = capacity === 0 ? EMPTY_BLOCK : Block.allocate(capacity);
    this.block.copy(0, this.length, block, 0);
    this.adopt(block);
  }

  /** Goes on in a block that nobody else uses, and that has the contents if there are any. */
  adopt(block: Block): void {
    this.block = block;
    this.capacity = block.bytes.length;
    this.#contents.point(block, 0, 0);
  }

  /** Empties the buffer and gives up its memory, which it returns. */
  release(): Block {
    const { block } = this;
    this.length = 0;
    this.adopt(EMPTY_BLOCK);
    return block;
  }

  appendByte(byte: number): void {
    this.reserve(1);
    this.block.bytes[this.length++] = byte;
  }

  append(bytes: Slice): void {
    this.appendRange(bytes.block, bytes.start, bytes.end);
  }

  appendBytes(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.block.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  appendRange(block: Block, start: number, end: number): void {
    this.reserve(end - start);
    block.copy(start, end, this.block, this.length);
    this.length += end - start;
  }

  /** Appends a latin1 string. */
  appendText(text: string): void {
    this.reserve(text.length);
    const { bytes } = this.block;
    const at = this.length;
    if (text.length > NATIVE_TEXT_CHARS) writeLatin1(bytes, text, at);
    else for (let i = 0; i < text.length; i++) bytes[at + i] = text.charCodeAt(i);
    this.length = at + text.length;
  }

  appendDecimal(value: Int64): void {
    this.reserve(MAX_INTEGER_CHARS);
    this.length = writeDecimal(this.block, this.length, value);
  }

  /** Drops the first `count` bytes. */
  consume(count: number): void {
    if (count > 0 && count < this.length) this.block.copy(count, this.length, this.block, 0);
    this.length -= count;
  }

  /** The contents, valid until the next change. */
  contents(): Slice {
    return this.#contents.point(this.block, 0, this.length);
  }
}
