import { type Block, EMPTY_BLOCK } from '../protocol/block.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { type Int64, joinWords } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import { toUint64, type Uint64 } from '../protocol/uint64.ts';
import { decompress, MAX_EXPANSION } from '../structures/packs/lzf.ts';
import { ID_BYTES, StreamId } from '../structures/stream/stream-id.ts';
import { MAX_STRING_BYTES } from '../structures/strings/byte-string.ts';
import { ListpackAdoption } from './adoption.ts';
import { Prefix } from './codes.ts';
import { CheckedListpack } from './packed.ts';
import { demand } from './rdb-error.ts';

/** Thrown when the bytes run out. The step is tried again from its start once there are more. */
export const STARVED = Symbol('starved');

/** Reads RDB's numbers and strings from a range of bytes. No length is believed before its bytes are there. */
export class RdbInput {
  block: Block = EMPTY_BLOCK;
  at = 0;
  end = 0;
  /** After STARVED: the end that the read needed. */
  wantedEnd = 0;
  /** Scratch space for loaders. */
  readonly pack = new CheckedListpack();
  readonly adoption = new ListpackAdoption();
  readonly #strings = [new Slice(), new Slice()];
  readonly #expanded = [new ByteBuffer(), new ByteBuffer()];

  point({ block, start, end }: Slice): this {
    this.block = block;
    this.at = start;
    this.end = end;
    return this;
  }

  /** Passes so many bytes, and returns where they start. */
  skip(count: number): number {
    const start = this.at;
    if (start + count > this.end) {
      this.wantedEnd = start + count;
      throw STARVED;
    }
    this.at = start + count;
    return start;
  }

  byte(): number {
    return this.block.bytes[this.skip(1)];
  }

  /** A number in the encoding of lengths. */
  unsigned(): Uint64 {
    const first = this.byte();
    if (first < Prefix.length14) return first;
    if (first < Prefix.length32) return ((first & 0x3f) << 8) | this.byte();
    if (first === Prefix.length32) return this.block.view.getUint32(this.skip(4));
    demand(first === Prefix.length64, 'unknown length encoding');
    return toUint64(this.block.view.getBigUint64(this.skip(8)));
  }

  length(): number {
    const length = this.unsigned();
    demand(typeof length === 'number', 'impossible length');
    return length;
  }

  int32(): number {
    return this.block.view.getInt32(this.skip(4), true);
  }

  int64(): Int64 {
    const low = this.int32();
    return joinWords(this.int32(), low);
  }

  double(): number {
    return this.block.view.getFloat64(this.skip(8), true);
  }

  float(): number {
    return this.block.view.getFloat32(this.skip(4), true);
  }

  /** A stream ID as two lengths. */
  id(): StreamId {
    return new StreamId(this.unsigned(), this.unsigned());
  }

  rawId(): StreamId {
    return StreamId.read(this.block, this.skip(ID_BYTES));
  }

  /** Two strings can be held at once: each is valid until its slot is used again. */
  string(slot: 0 | 1 = 0): Slice {
    const first = this.byte();
    if (first < Prefix.length14) return this.raw(first, slot);
    const into = this.#strings[slot];
    if (first === Prefix.int8) return into.pointAtInteger(this.block.view.getInt8(this.skip(1)));
    if (first === Prefix.int16) return into.pointAtInteger(this.block.view.getInt16(this.skip(2), true));
    if (first === Prefix.int32) return into.pointAtInteger(this.int32());
    if (first === Prefix.lzf) return this.#compressedString(slot);
    this.at--;
    return this.raw(this.length(), slot);
  }

  raw(length: number, slot: 0 | 1 = 0): Slice {
    demand(length <= MAX_STRING_BYTES, 'string too long');
    const start = this.skip(length);
    return this.#strings[slot].point(this.block, start, this.at);
  }

  #compressedString(slot: 0 | 1): Slice {
    const compressedLength = this.length();
    const length = this.length();
    const compressed = this.raw(compressedLength, slot);
    demand(length <= Math.min(compressedLength * MAX_EXPANSION, MAX_STRING_BYTES), 'invalid LZF compressed string');
    const expanded = this.#expanded[slot];
    expanded.reserve(length);
    demand(decompress(compressed, expanded.block, length), 'invalid LZF compressed string');
    return compressed.point(expanded.block, 0, length);
  }
}
