import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { highWord, type Int64, lowWord, parseInt64 } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import type { FrozenBytes } from '../structures/freezing/freezer.ts';
import * as leanPack from '../structures/packs/lean-pack.ts';
import type { Compressor } from '../structures/packs/lzf.ts';
import { ID_BYTES, type StreamId } from '../structures/stream/stream-id.ts';
import { Opcode, Prefix } from './codes.ts';

const MAX_INT32_CHARS = 11;
/** As in Redis, a string is compressed only if it is longer than this, and gets this much shorter. */
const MAX_UNCOMPRESSED_BYTES = 20;
const MIN_SAVED_BYTES = 4;
/** A prefix and two lengths. */
const MAX_LZF_HEADER_BYTES = 11;
const KEPT_SCRATCH_BYTES = 128 * 1024;

/** Writes RDB's numbers and strings to a buffer. `RdbInput` reads them. */
export class RdbOutput {
  readonly buffer: ByteBuffer;
  readonly #compressor: Compressor | undefined;
  readonly #scratch = new ByteBuffer();

  constructor(buffer: ByteBuffer, compressor?: Compressor) {
    this.buffer = buffer;
    this.#compressor = compressor;
  }

  byte(byte: number): void {
    this.buffer.appendByte(byte);
  }

  /** A negative number is written as its two's complement. */
  length(length: Int64): void {
    const out = this.buffer;
    out.reserve(9);
    const { bytes, view } = out.block;
    const at = out.length;
    if (typeof length === 'bigint' || length < 0 || length > 0xffffffff) {
      bytes[at] = Prefix.length64;
      view.setInt32(at + 1, highWord(length));
      view.setInt32(at + 5, lowWord(length));
      out.length += 9;
    } else if (length < 1 << 6) {
      bytes[out.length++] = length;
    } else if (length < 1 << 14) {
      view.setUint16(at, (Prefix.length14 << 8) | length);
      out.length += 2;
    } else {
      bytes[at] = Prefix.length32;
      view.setUint32(at + 1, length);
      out.length += 5;
    }
  }

  int64(value: Int64): void {
    const at = this.#advance(8);
    this.buffer.block.view.setInt32(at, lowWord(value), true);
    this.buffer.block.view.setInt32(at + 4, highWord(value), true);
  }

  double(value: number): void {
    const at = this.#advance(8);
    this.buffer.block.view.setFloat64(at, value, true);
  }

  /** A stream ID as two lengths. */
  id({ ms, sequence }: StreamId): void {
    this.length(ms);
    this.length(sequence);
  }

  rawId(id: StreamId): void {
    const at = this.#advance(ID_BYTES);
    id.write(this.buffer.block, at);
  }

  /** As an integer, compressed or plain, whichever is shortest. */
  string(string: Slice): void {
    const { length } = string;
    const integer = length <= MAX_INT32_CHARS ? parseInt64(string) : undefined;
    if (typeof integer === 'number' && (integer | 0) === integer) return this.#integerString(integer);
    if (length > MAX_UNCOMPRESSED_BYTES && this.#compressedString(string)) return;
    this.length(length);
    this.buffer.append(string);
  }

  /** A string of several chunks is not compressed, since the compressed length would have to come first. */
  *frozenString({ length, chunks }: FrozenBytes): Walk {
    let hasBegun = false;
    for (const chunk of chunks) {
      if (chunk.length === length) {
        this.string(chunk);
      } else {
        if (!hasBegun) this.length(length);
        this.buffer.append(chunk);
      }
      hasBegun = true;
      yield;
    }
    if (!hasBegun) this.length(0);
  }

  /** A lean pack, as the listpack that Redis would have. */
  leanPack(arena: Arena, pack: Pointer): void {
    this.string(leanPack.toListpack(arena, pack, this.#scratch));
    if (this.#scratch.capacity > KEPT_SCRATCH_BYTES) this.#scratch.release();
  }

  aux(name: string, value: string): void {
    this.byte(Opcode.aux);
    this.string(Slice.of(name));
    this.string(Slice.of(value));
  }

  functionLibraries(sources: readonly string[]): void {
    for (const source of sources) {
      this.byte(Opcode.functionLibrary);
      this.string(Slice.of(source));
    }
  }

  /** Adds so many bytes, and returns where they start. */
  #advance(count: number): number {
    this.buffer.reserve(count);
    this.buffer.length += count;
    return this.buffer.length - count;
  }

  #integerString(value: number): void {
    const out = this.buffer;
    const prefix =
      value === (value << 24) >> 24 ? Prefix.int8 : value === (value << 16) >> 16 ? Prefix.int16 : Prefix.int32;
    out.reserve(5);
    out.block.bytes[out.length] = prefix;
    out.block.view.setInt32(out.length + 1, value, true);
    out.length += 1 + (1 << (prefix - Prefix.int8));
  }

  #compressedString(string: Slice): boolean {
    if (!this.#compressor) return false;
    const out = this.buffer;
    out.reserve(2 * MAX_LZF_HEADER_BYTES + string.length);
    // The header's size depends on the result, which therefore waits a little further on.
    const start = out.length + MAX_LZF_HEADER_BYTES;
    const end = this.#compressor.compress(string, out.block, start, start + string.length - MIN_SAVED_BYTES);
    if (end < 0) return false;
    this.byte(Prefix.lzf);
    this.length(end - start);
    this.length(string.length);
    out.appendRange(out.block, start, end);
    return true;
  }
}
