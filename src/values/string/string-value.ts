import { decimalLength, type Int64, parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import * as byteString from '../../structures/strings/byte-string.ts';
import type { Cell } from '../cell.ts';
import type { Digest } from '../digest.ts';
import { Value } from '../value.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { rdb, rewrite } from './serialization.ts';

// What the entry's value word holds in each encoding.
/** The length of bytes that follow the key in its entry. */
const EMBEDDED = 0;
/** The integer itself. */
const INT32 = 1;
/** A pointer to a wider integer. */
const INT64 = 2;
/** A pointer to a growable byte string. */
const RAW = 3;

const ENCODING_NAMES = ['embstr', 'int', 'int', 'raw'];
/** One allocation is a cache miss less than two. An embedded string that is edited moves out, and leaves its room unused. */
const MAX_EMBEDDED_BYTES = 128;
/** Redis embeds no more than this, and OBJECT ENCODING answers as it would. */
const MAX_EMBSTR_BYTES = 44;

/** The room that a key's entry needs in order to hold these bytes. */
export function embeddedBytesFor(bytes: Slice): number {
  return bytes.length <= MAX_EMBEDDED_BYTES && parseInt64(bytes) === undefined ? bytes.length : 0;
}

/** Whether a key's whole value is in its entry, so that its value word is no pointer. */
export function isHeldInEntry(header: number): boolean {
  return keyEntry.typeIn(header) === TypeId.string && keyEntry.encodingIn(header) < INT64;
}

/** For such a key: whether bytes follow it there, rather than the value being a small integer. */
export function isEmbedded(header: number): boolean {
  return keyEntry.encodingIn(header) === EMBEDDED;
}

/** For `quickLength`. Undefined for a wide integer. */
export function stringLength(arena: Arena, encoding: number, word: number): number | undefined {
  if (encoding === EMBEDDED) return word;
  if (encoding === INT32) return decimalLength(word);
  return encoding === RAW ? byteString.length(arena, word as Pointer) : undefined;
}

export class StringValue extends Value {
  declare readonly reads: 'bytes' | 'range' | 'toInteger' | 'embeddedBytes' | 'isRaw';
  readonly isSpent = false;
  readonly #arena: Arena;
  readonly #bytes = new Slice();

  constructor(cell: Cell) {
    super(cell);
    this.#arena = cell.arena;
  }

  get encoding(): string {
    return ENCODING_NAMES[this.embeddedBytes > MAX_EMBSTR_BYTES ? RAW : this.cell.encoding];
  }

  get length(): number {
    return this.bytes().length;
  }

  /** Whether its bytes have an allocation of their own, in which they can be changed. */
  get isRaw(): boolean {
    return this.cell.encoding === RAW;
  }

  /** How much of the string lives in the key's own entry. */
  get embeddedBytes(): number {
    return this.cell.encoding === EMBEDDED ? this.cell.word : 0;
  }

  /** The string, valid until it changes. */
  bytes(): Slice {
    const { cell } = this;
    const { encoding } = cell;
    if (encoding === RAW) return byteString.read(this.#arena, cell.pointer, this.#bytes);
    if (encoding === EMBEDDED) return keyEntry.embedded(this.#arena, cell.entry, this.cell.word, this.#bytes);
    return this.#bytes.pointAtInteger(this.toInteger() as Int64);
  }

  /** The bytes from `start` up to, but not including, `end`. */
  range(start: number, end: number): Slice {
    const bytes = this.bytes();
    return bytes.point(bytes.block, bytes.start + start, bytes.start + end);
  }

  /** The string as an integer, if it spells one. */
  toInteger(): Int64 | undefined {
    const { encoding } = this.cell;
    if (encoding === INT32) return this.cell.word;
    return encoding === INT64 ? this.#arena.getInt64(this.cell.pointer, 0) : parseInt64(this.bytes());
  }

  setInteger(value: Int64): void {
    if (typeof value === 'number' && (value | 0) === value) return this.#become(INT32, value);
    if (this.cell.encoding !== INT64) this.#become(INT64, this.#arena.allocate(8));
    this.#arena.setInt64(this.cell.pointer, 0, value);
  }

  /** Replaces the string. The entry must have the room that `embeddedBytesFor` names, which `setString` sees to. */
  assign(bytes: Slice): void {
    const { cell } = this;
    if (bytes.length > MAX_EMBEDDED_BYTES) {
      if (cell.encoding === RAW) cell.pointer = byteString.assign(this.#arena, cell.pointer, bytes);
      else this.#become(RAW, byteString.create(this.#arena, bytes));
      return;
    }
    const integer = parseInt64(bytes);
    if (integer !== undefined) return this.setInteger(integer);
    keyEntry.setEmbedded(this.#arena, cell.entry, bytes);
    this.#become(EMBEDDED, bytes.length);
  }

  append(bytes: Slice): void {
    this.#makeRaw();
    this.cell.pointer = byteString.append(this.#arena, this.cell.pointer, bytes);
  }

  /** Writes bytes at an offset, padding the string with zero bytes up to there. */
  overwrite(offset: number, bytes: Slice): void {
    const { block, start } = this.writableBytes(offset + bytes.length, offset);
    bytes.copyTo(block, start + offset);
  }

  /** Cuts the string short or pads it with zero bytes, and returns its bytes for writing in place. */
  resize(length: number, writeStart = 0, writeEnd = length): Slice {
    // Otherwise a refusal to grow would come after the change of encoding.
    if (this.cell.encoding !== RAW) this.#arena.demand(length);
    this.#makeRaw();
    this.cell.pointer = byteString.setLength(this.#arena, this.cell.pointer, length);
    this.#arena.watcher?.beforeChange(this.cell.pointer, writeStart, writeEnd);
    return this.bytes();
  }

  /**
   * The bytes for writing in place, padded with zero bytes to at least `minLength`. A caller
   * that writes only from `start` to there says so, which spares a snapshot from copying the rest.
   */
  writableBytes(minLength = 0, start?: number): Slice {
    return this.resize(Math.max(minLength, this.length), start, start === undefined ? undefined : minLength);
  }

  initialize(): void {
    this.cell.encoding = EMBEDDED;
    this.cell.word = 0;
  }

  copyTo(target: StringValue): void {
    if (this.cell.encoding === RAW) target.append(this.bytes());
    else target.assign(this.bytes());
  }

  addTo(digest: Digest): void {
    digest.mix(this.bytes());
  }

  memoryBytes(): number {
    return this.cell.encoding >= INT64 ? this.#arena.sizeOf(this.cell.pointer) : 0;
  }

  compact(): undefined {
    if (this.cell.encoding >= INT64) this.cell.relocate();
  }

  dispose(): boolean {
    if (this.cell.encoding >= INT64) this.#arena.free(this.cell.pointer);
    return true;
  }

  #makeRaw(): void {
    if (this.cell.encoding !== RAW) this.#become(RAW, byteString.create(this.#arena, this.bytes()));
  }

  #become(encoding: number, word: number): void {
    const { cell } = this;
    const oldEncoding = cell.encoding;
    if (oldEncoding >= INT64) this.#arena.free(cell.pointer);
    if (oldEncoding !== encoding) cell.encoding = encoding;
    cell.word = word;
  }
}

export const StringType: ValueType<StringValue> = {
  id: TypeId.string,
  name: 'string',
  eventClass: '$',
  open: (cell) => new StringValue(cell),
  rdb,
  rewrite,
  toPlain: (string, text) => text(string.bytes()),
};
