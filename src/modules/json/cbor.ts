import { demand } from '../../codec/rdb-error.ts';
import type { Block } from '../../protocol/block.ts';
import { INT64_MIN } from '../../protocol/integer.ts';
import { BFLOAT16, FLOAT16 } from '../../protocol/short-float.ts';
import { Slice } from '../../protocol/slice.ts';
import { isUtf8 } from '../../protocol/utf8.ts';
import type { Builder } from './storage/builder.ts';
import { ARRAY, FALSE, JSON_NULL, MAX_DEPTH, OBJECT, TRUE } from './storage/encoding.ts';

// RFC 8949: an item's first byte is | major type: 3 bits | a small argument, or the size of one that follows |.
const Major = { unsigned: 0, negative: 1, bytes: 2, text: 3, array: 4, map: 5, tag: 6, simple: 7 } as const;
const Simple = { false: 20, true: 21, null: 22, half: 25, single: 26, double: 27 } as const;
const ONE_BYTE_ARGUMENT = 24;
const EIGHT_BYTE_ARGUMENT = 27;

// RFC 8746: a typed array's tag is | 010 | is float | is signed | is little-endian | size: 2 bits |.
const FIRST_TYPED_ARRAY = 64;
const LAST_TYPED_ARRAY = 86;
const FLOAT_BIT = 16;
const SIGNED_BIT = 8;
const LITTLE_ENDIAN_BIT = 4;
/** Redis's own tag, for an array of little-endian bfloat16. */
const BFLOAT_ARRAY = 0x10000;

const CORRUPT = 'corrupt CBOR in a JSON document';

/** Reads a document as Redis 8.8 saves it. Throws an RdbError. */
export class CborReader {
  readonly #builder: Builder;
  readonly #block: Block;
  readonly #end: number;
  #at: number;

  constructor({ block, start, end }: Slice, builder: Builder) {
    this.#builder = builder;
    this.#block = block;
    this.#at = start;
    this.#end = end;
  }

  read(): void {
    this.#value(0);
    demand(this.#at === this.#end, CORRUPT);
  }

  #value(depth: number): void {
    const builder = this.#builder;
    const first = this.#block.bytes[this.#skip(1)];
    const major = first >> 5;
    if (major === Major.simple) return this.#simple(first & 0x1f);
    const argument = this.#argument(first);
    if (major === Major.unsigned) return builder.integer(argument);
    if (major === Major.text) return this.#text(Number(argument));
    if (major === Major.negative) {
      const value = -1n - BigInt(argument);
      return value < INT64_MIN ? builder.float(Number(value)) : builder.integer(value);
    }
    demand(major !== Major.bytes && depth < MAX_DEPTH, CORRUPT);
    const start = builder.open(major === Major.map ? OBJECT : ARRAY);
    let mayRepeatName = false;
    if (major === Major.tag) this.#typedArray(Number(argument));
    for (let left = major === Major.tag ? 0 : Number(argument); left > 0; left--) {
      if (major === Major.map) {
        const nameAt = builder.position;
        this.#text(this.#lengthOf(Major.text));
        mayRepeatName ||= builder.mayRepeatName(start, nameAt);
      }
      this.#value(depth + 1);
    }
    builder.close(start, mayRepeatName);
  }

  #simple(code: number): void {
    if (code >= Simple.half && code <= Simple.double) return this.#float(2 << (code - Simple.half), false);
    demand(code >= Simple.false && code <= Simple.null, CORRUPT);
    this.#builder.literal(code === Simple.null ? JSON_NULL : code === Simple.true ? TRUE : FALSE);
  }

  #text(length: number): void {
    const text = new Slice(this.#block, this.#skip(length), this.#at);
    demand(isUtf8(text), CORRUPT);
    this.#builder.string(text);
  }

  #typedArray(tag: number): void {
    const isBfloat = tag === BFLOAT_ARRAY;
    demand(isBfloat || (tag >= FIRST_TYPED_ARRAY && tag <= LAST_TYPED_ARRAY), CORRUPT);
    const isFloat = (tag & FLOAT_BIT) !== 0;
    const isLittleEndian = (tag & LITTLE_ENDIAN_BIT) !== 0;
    const size = (isFloat || isBfloat ? 2 : 1) << (tag & 3);
    const length = this.#lengthOf(Major.bytes);
    demand(size <= 8 && length % size === 0, CORRUPT);
    for (let left = length; left > 0; left -= size) {
      if (isBfloat) {
        this.#finite(BFLOAT16.fromBits(Number(this.#unsigned(size, true))));
      } else if (isFloat) {
        this.#float(size, isLittleEndian);
      } else {
        const bits = this.#unsigned(size, isLittleEndian);
        this.#builder.integer(tag & SIGNED_BIT ? BigInt.asIntN(8 * size, BigInt(bits)) : bits);
      }
    }
  }

  #float(size: number, isLittleEndian: boolean): void {
    const { view } = this.#block;
    const at = this.#skip(size);
    if (size === 2) this.#finite(FLOAT16.fromBits(view.getUint16(at, isLittleEndian)));
    else this.#finite(size === 4 ? view.getFloat32(at, isLittleEndian) : view.getFloat64(at, isLittleEndian));
  }

  #finite(value: number): void {
    demand(Number.isFinite(value), CORRUPT);
    this.#builder.float(value);
  }

  #lengthOf(major: number): number {
    const first = this.#block.bytes[this.#skip(1)];
    demand(first >> 5 === major, CORRUPT);
    return Number(this.#argument(first));
  }

  #argument(first: number): number | bigint {
    const code = first & 0x1f;
    demand(code <= EIGHT_BYTE_ARGUMENT, CORRUPT);
    return code < ONE_BYTE_ARGUMENT ? code : this.#unsigned(1 << (code - ONE_BYTE_ARGUMENT), false);
  }

  #unsigned(size: number, isLittleEndian: boolean): number | bigint {
    const { view } = this.#block;
    const at = this.#skip(size);
    if (size <= 2) return size === 1 ? view.getUint8(at) : view.getUint16(at, isLittleEndian);
    return size === 4 ? view.getUint32(at, isLittleEndian) : view.getBigUint64(at, isLittleEndian);
  }

  /** Passes so many bytes, and returns where they start. */
  #skip(count: number): number {
    demand(count <= this.#end - this.#at, CORRUPT);
    this.#at += count;
    return this.#at - count;
  }
}
