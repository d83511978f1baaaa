import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { highWord, type Int64, lowWord, parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Compressor } from '../../structures/packs/lzf.ts';
import { ID_BYTES, type StreamId } from '../../structures/stream/stream-id.ts';
import { Opcode, Prefix } from '../codes.ts';

// RDB's numbers and strings.

const MAX_INT32_CHARS = 11;
/** As in Redis, a string is compressed only if it is longer than this, and gets this much shorter. */
const MAX_UNCOMPRESSED_BYTES = 20;
const MIN_SAVED_BYTES = 4;
/** A prefix and two lengths. */
const MAX_LZF_HEADER_BYTES = 11;

/** A negative number is written as its two's complement. */
export function writeLength(out: ByteBuffer, length: Int64): void {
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

export function writeInt64(out: ByteBuffer, value: Int64): void {
  out.reserve(8);
  out.block.view.setInt32(out.length, lowWord(value), true);
  out.block.view.setInt32(out.length + 4, highWord(value), true);
  out.length += 8;
}

export function writeDouble(out: ByteBuffer, value: number): void {
  out.reserve(8);
  out.block.view.setFloat64(out.length, value, true);
  out.length += 8;
}

export function writeId(out: ByteBuffer, { ms, sequence }: StreamId): void {
  writeLength(out, ms);
  writeLength(out, sequence);
}

export function writeRawId(out: ByteBuffer, id: StreamId): void {
  out.reserve(ID_BYTES);
  id.write(out.block, out.length);
  out.length += ID_BYTES;
}

/** As an integer, compressed or plain, whichever is shortest. */
export function writeString(out: ByteBuffer, string: Slice, compressor?: Compressor): void {
  const { length } = string;
  const integer = length <= MAX_INT32_CHARS ? parseInt64(string) : undefined;
  if (typeof integer === 'number' && (integer | 0) === integer) return writeIntegerString(out, integer);
  if (length > MAX_UNCOMPRESSED_BYTES && compressor && writeCompressed(out, string, compressor)) return;
  writeLength(out, length);
  out.append(string);
}

export function writeAux(out: ByteBuffer, name: string, value: string): void {
  out.appendByte(Opcode.aux);
  writeString(out, Slice.of(name));
  writeString(out, Slice.of(value));
}

export function writeFunctionLibraries(out: ByteBuffer, sources: readonly string[], compressor?: Compressor): void {
  for (const source of sources) {
    out.appendByte(Opcode.functionLibrary);
    writeString(out, Slice.of(source), compressor);
  }
}

function writeIntegerString(out: ByteBuffer, value: number): void {
  const prefix =
    value === (value << 24) >> 24 ? Prefix.int8 : value === (value << 16) >> 16 ? Prefix.int16 : Prefix.int32;
  out.reserve(5);
  out.block.bytes[out.length] = prefix;
  out.block.view.setInt32(out.length + 1, value, true);
  out.length += 1 + (1 << (prefix - Prefix.int8));
}

function writeCompressed(out: ByteBuffer, string: Slice, compressor: Compressor): boolean {
  out.reserve(2 * MAX_LZF_HEADER_BYTES + string.length);
  // The header's size depends on the result, which therefore waits a little further on.
  const start = out.length + MAX_LZF_HEADER_BYTES;
  const end = compressor.compress(string, out.block, start, start + string.length - MIN_SAVED_BYTES);
  if (end < 0) return false;
  out.appendByte(Prefix.lzf);
  writeLength(out, end - start);
  writeLength(out, string.length);
  out.appendRange(out.block, start, end);
  return true;
}
