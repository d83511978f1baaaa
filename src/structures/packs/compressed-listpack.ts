import { Block } from '../../protocol/block.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import * as allocationBytes from './allocation-bytes.ts';
import * as listpack from './listpack.ts';
import { Compressor, decompress } from './lzf.ts';

// A list's node is stored as a listpack or, further from the ends than `list-compress-depth`, like this:
//
//     | total bytes, negated: 4 | the listpack's count: 2 | the listpack's bytes: 2 | the listpack in LZF |
//
// It is read through a `ListpackReader`, and must be expanded before it changes.

const EXPANDED_BYTES_OFFSET = 6;
const HEADER_BYTES = 8;
/** A write can expand a few of these within the slack of its reservation. */
const MAX_LISTPACK_BYTES = 16 * 1024;
/** Less gain than this is not worth the time that each use then takes. */
const MAX_RATIO = 3 / 4;
/** The start of a listpack tells cheaply whether the whole is worth trying. It has less to refer back to. */
const SAMPLE_BYTES = 1024;
const MAX_SAMPLE_RATIO = 7 / 8;

export function isCompressed(arena: Arena, stored: Pointer): boolean {
  return listpack.byteLength(arena, stored) < 0;
}

export function storedBytes(arena: Arena, stored: Pointer): Slice {
  return allocationBytes.read(arena, stored, Math.abs(listpack.byteLength(arena, stored)), new Slice());
}

export function expandedLength(arena: Arena, stored: Pointer): number {
  const length = listpack.byteLength(arena, stored);
  return length >= 0 ? length : arena.block(stored).view.getUint16(byteOffset(stored) + EXPANDED_BYTES_OFFSET, true);
}

export function duplicate(arena: Arena, stored: Pointer): Pointer {
  return allocationBytes.create(arena, storedBytes(arena, stored));
}

/** Exchanges a compressed listpack for a plain one. If that is refused memory, nothing has changed. */
export function expand(arena: Arena, compressed: Pointer): Pointer {
  const length = expandedLength(arena, compressed);
  const pack = arena.allocate(length);
  const source = storedBytes(arena, compressed);
  source.start += HEADER_BYTES;
  decompress(source, arena.block(pack), length, byteOffset(pack));
  arena.free(compressed);
  return pack;
}

/** Takes no memory until it is used. */
export class ListpackCompressor {
  readonly #arena: Arena;
  #tools: { readonly lzf: Compressor; readonly output: Block } | undefined = undefined;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Compresses a listpack if that pays, and returns where it is. It never fails. */
  compress(stored: Pointer): Pointer {
    const arena = this.#arena;
    const length = listpack.byteLength(arena, stored);
    if (length < 0 || length > MAX_LISTPACK_BYTES) return stored;
    const count = listpack.count(arena, stored);
    if (count < 2) return stored;
    const compressed = this.#encode(storedBytes(arena, stored), count);
    if (!compressed) return stored;
    arena.watcher?.beforeChange(stored);
    const moved = arena.resize(stored, compressed.length, 0);
    compressed.copyTo(arena.block(moved), byteOffset(moved));
    return moved;
  }

  #encode(plain: Slice, count: number): Slice | undefined {
    this.#tools ??= { lzf: new Compressor(), output: Block.allocate(MAX_LISTPACK_BYTES) };
    const { lzf, output } = this.#tools;
    const sample = new Slice(plain.block, plain.start, plain.start + SAMPLE_BYTES);
    if (sample.end < plain.end && lzf.compress(sample, output, 0, SAMPLE_BYTES * MAX_SAMPLE_RATIO) < 0)
      return undefined;
    const end = lzf.compress(plain, output, HEADER_BYTES, Math.floor(plain.length * MAX_RATIO));
    if (end < 0) return undefined;
    output.view.setInt32(0, -end, true);
    output.view.setUint16(listpack.COUNT_OFFSET, count, true);
    output.view.setUint16(EXPANDED_BYTES_OFFSET, plain.length, true);
    return new Slice(output, 0, end);
  }
}

/** Shows a stored listpack as a plain one. It remembers the last that it expanded, since readers tend to come back. */
export class ListpackReader {
  readonly #compressed = new ByteBuffer();
  readonly #expanded = new ByteBuffer();

  /** The result is valid until the next call. */
  read(stored: Slice): Slice {
    const { block, start, end } = stored;
    if (block.view.getInt32(start, true) >= 0) return stored;
    const expanded = this.#expanded;
    if (stored.equals(this.#compressed.contents())) return expanded.contents();
    const length = block.view.getUint16(start + EXPANDED_BYTES_OFFSET, true);
    this.#compressed.length = 0;
    expanded.length = 0;
    expanded.reserve(length);
    decompress(new Slice(block, start + HEADER_BYTES, end), expanded.block, length);
    expanded.length = length;
    this.#compressed.append(stored);
    return expanded.contents();
  }
}
