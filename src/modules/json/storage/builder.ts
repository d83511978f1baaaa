import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { MAX_INTEGER_CHARS, writeDecimal } from '../../../protocol/integer.ts';
import { Slice } from '../../../protocol/slice.ts';
import { byteOffset, type Pointer } from '../../../structures/arena/pointer.ts';
import { needsEscape } from '../text/escapes.ts';
import { Kind, STRING_HEAD_BYTES, STRING_LENGTH } from './allocations.ts';
import type { BigContainers } from './big-containers.ts';
import {
  BIG_ARRAY,
  BIG_OBJECT,
  BIG_STRING,
  FLOAT32,
  FLOAT64,
  INTEGER_TEXT,
  LINK_BYTES,
  MAX_INLINE_BYTES,
  OBJECT,
  SIZED_HEAD_BYTES,
  STRING,
  skip,
  skipMany,
} from './encoding.ts';
import type { Journal } from './journal.ts';
import type { JsonNode } from './node.ts';
import { emptyScratch } from './scratch.ts';

const NAME_HASH_BITS = 10;

/** Encodes values into a working buffer. One that comes out too long to lie inline moves to the arena as it ends. */
export class Builder {
  readonly buffer = new ByteBuffer();
  readonly #journal: Journal;
  readonly #containers: BigContainers;
  /** By a weak hash of a name: where such a name was last written, counted from `#epoch`. */
  readonly #namePlaces = new Float64Array(1 << NAME_HASH_BITS);
  #epoch = 0;

  constructor(journal: Journal, containers: BigContainers) {
    this.#journal = journal;
    this.#containers = containers;
  }

  /** Where the next value starts. */
  get position(): number {
    return this.buffer.length;
  }

  /** What was written from a position on. It stays valid until `clear`. */
  since(start: number): Slice {
    return new Slice(this.buffer.block, start, this.buffer.length);
  }

  clear(): void {
    this.#epoch += this.buffer.capacity;
    emptyScratch(this.buffer);
  }

  /** JSON_NULL, FALSE or TRUE. */
  literal(tag: number): void {
    this.buffer.appendByte(tag);
  }

  integer(value: number | bigint): void {
    const { buffer } = this;
    buffer.reserve(1 + MAX_INTEGER_CHARS);
    const start = buffer.length;
    buffer.length = writeDecimal(buffer.block, start + 1, value);
    buffer.block.bytes[start] = INTEGER_TEXT + buffer.length - start - 1;
  }

  float(value: number): void {
    const { buffer } = this;
    const isSingle = Math.fround(value) === value;
    buffer.appendByte(isSingle ? FLOAT32 : FLOAT64);
    buffer.reserve(8);
    if (isSingle) buffer.block.view.setFloat32(buffer.length, value, true);
    else buffer.block.view.setFloat64(buffer.length, value, true);
    buffer.length += isSingle ? 4 : 8;
  }

  /** Of one part or two, which must be UTF-8. */
  string(bytes: Slice, more?: Slice): void {
    const start = this.position;
    this.buffer.appendByte(0);
    this.buffer.append(bytes);
    if (more) this.buffer.append(more);
    this.endString(start);
  }

  /** Completes a string whose bytes were written one after `start`. Equal strings get equal encodings. */
  endString(start: number): void {
    const { buffer } = this;
    buffer.reserve(SIZED_HEAD_BYTES);
    const { block, length: end } = buffer;
    const length = end - start - 1;
    if (length < INTEGER_TEXT && !block.bytes.subarray(start + 1, end).some(needsEscape)) {
      block.bytes[start] = length;
    } else if (SIZED_HEAD_BYTES + length <= MAX_INLINE_BYTES) {
      block.copy(start + 1, end, block, start + SIZED_HEAD_BYTES);
      block.bytes[start] = STRING;
      block.view.setUint16(start + 1, length, true);
      buffer.length = start + SIZED_HEAD_BYTES + length;
    } else {
      buffer.length = start;
      this.bigString(new Slice(block, start + 1, end), length);
    }
  }

  /** A string in an allocation of its own, with room for `capacity` bytes. */
  bigString(bytes: Slice, capacity: number): Pointer {
    const { arena } = this.#journal;
    const string = this.#journal.allocate(STRING_HEAD_BYTES + capacity);
    arena.setInt(string, 0, Kind.string);
    arena.setInt(string, STRING_LENGTH, bytes.length);
    bytes.copyTo(arena.block(string), byteOffset(string) + STRING_HEAD_BYTES);
    this.#link(BIG_STRING, string);
    return string;
  }

  /** A copy of a stored value, which shares nothing with it. */
  copyOf(node: JsonNode): void {
    const start = this.position;
    this.buffer.appendRange(node.block, node.at, node.end);
    this.#journal.copyLinked(this.buffer.block, start, this.position);
  }

  /** Starts an ARRAY or an OBJECT, and returns what `close` needs. */
  open(tag: number): number {
    const { buffer } = this;
    const start = buffer.length;
    buffer.reserve(SIZED_HEAD_BYTES);
    buffer.block.bytes[start] = tag;
    buffer.length = start + SIZED_HEAD_BYTES;
    return start;
  }

  /** Whether `close` must be told that the name which was just written, at `nameAt`, may be the object's second such. */
  mayRepeatName(objectStart: number, nameAt: number): boolean {
    const { block, length: end } = this.buffer;
    const { bytes, view } = block;
    if (end - objectStart > MAX_INLINE_BYTES || bytes[nameAt] === BIG_STRING) return true;
    const isShort = end - nameAt < 4;
    const head = isShort ? bytes[nameAt] | (bytes[end - 1] << 8) : view.getInt32(nameAt, true);
    const tail = isShort ? bytes[(nameAt + end - 1) >> 1] : view.getInt32(end - 4, true);
    const hash = Math.imul(Math.imul(head, 0x85ebca6b) ^ tail, 0x9e3779b1) >>> (32 - NAME_HASH_BITS);
    const isSuspect = this.#namePlaces[hash] > this.#epoch + objectStart;
    this.#namePlaces[hash] = this.#epoch + nameAt;
    if (!isSuspect) return false;
    for (let at = objectStart + SIZED_HEAD_BYTES; at < nameAt; at = skipMany(bytes, at, 2))
      if (skip(bytes, at) - at === end - nameAt && block.matches(at, block, nameAt, end - nameAt)) return true;
    return false;
  }

  /** An object with a repeated name becomes big whatever its size, since making an index is what merges them. */
  close(start: number, mayRepeatName = false): void {
    const { buffer } = this;
    const bytes = buffer.length - start;
    if (bytes <= MAX_INLINE_BYTES && !mayRepeatName)
      return buffer.block.view.setUint16(start + 1, bytes - SIZED_HEAD_BYTES, true);
    const isObject = buffer.block.bytes[start] === OBJECT;
    const header = this.#containers.create(this.since(start + SIZED_HEAD_BYTES), isObject);
    buffer.length = start;
    this.#link(isObject ? BIG_OBJECT : BIG_ARRAY, header);
  }

  #link(tag: number, target: Pointer): void {
    const { buffer } = this;
    buffer.reserve(LINK_BYTES);
    buffer.block.bytes[buffer.length] = tag;
    buffer.block.view.setInt32(buffer.length + 1, target, true);
    buffer.length += LINK_BYTES;
  }
}
