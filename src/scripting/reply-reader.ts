import { sharedText, textOfBytes } from '../lua/library/byte-text.ts';
import { parseNumber } from '../lua/number-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { allocateSlots, ceilPowerOfTwo } from '../lua/table-sizing.ts';
import type { Value } from '../lua/values.ts';
import type { ByteBuffer } from '../protocol/byte-buffer.ts';
import { TAGS, tagged } from './reply-tables.ts';

/** What a value takes on the heap besides its text, roughly. */
const VALUE_BYTES = 48;
const BULK = 0x24;
const INTEGER = 0x3a;
const ARRAY = 0x2a;
const CR = 0x0d;
const MINUS = 0x2d;
const ZERO = 0x30;
const EXACT_DIGITS = 15;

/** Turns the reply that a command wrote for a script into Lua values. It trusts the bytes, which are our own. */
export class ReplyReader {
  readonly #state: LuaState;
  readonly #buffer: ByteBuffer;
  #at = 0;
  #wholeText: string | undefined;

  constructor(state: LuaState, buffer: ByteBuffer) {
    this.#state = state;
    this.#buffer = buffer;
  }

  read(): Value {
    this.#at = 0;
    this.#wholeText = undefined;
    return this.#value();
  }

  #value(): Value {
    this.#state.charge(VALUE_BYTES);
    const marker = this.#buffer.block.bytes[this.#at++];
    if (marker === BULK) return this.#blob() ?? false;
    if (marker === INTEGER) return this.#integer();
    return marker === ARRAY ? this.#array() : this.#rareValue(String.fromCharCode(marker));
  }

  #rareValue(marker: string): Value {
    switch (marker) {
      case '>':
        return this.#array();
      case '+':
        return tagged(TAGS.status, this.#line());
      case '-':
        return tagged(TAGS.error, this.#line());
      case '%':
        return tagged(TAGS.map, this.#entries(true));
      case '~':
        return tagged(TAGS.set, this.#entries(false));
      case ',':
        return tagged(TAGS.double, parseNumber(this.#line()));
      case '(':
        return tagged(TAGS.bigNumber, this.#line());
      case '#':
        return this.#line() === 't';
      case '=': {
        const text = this.#blob() as string;
        return tagged(TAGS.verbatim, Table.of({ string: text.slice(4), format: text.slice(0, 3) }));
      }
      case '|':
        // Scripts do not see attributes.
        this.#entries(true);
        return this.#value();
      default:
        this.#line();
        return undefined;
    }
  }

  #text(start: number, end: number): string {
    const { block, length } = this.#buffer;
    this.#wholeText ??= sharedText(this.#state, block.bytes, 0, length);
    return this.#wholeText?.slice(start, end) ?? textOfBytes(this.#state, block.bytes, start, end);
  }

  #line(): string {
    const { bytes } = this.#buffer.block;
    const start = this.#at;
    let end = start;
    while (bytes[end] !== CR) end++;
    this.#at = end + 2;
    return end - start === 2 && bytes[start] === 0x4f && bytes[start + 1] === 0x4b ? 'OK' : this.#text(start, end);
  }

  #integer(): number {
    const { bytes } = this.#buffer.block;
    const start = this.#at;
    let end = bytes[start] === MINUS ? start + 1 : start;
    let value = 0;
    for (; bytes[end] !== CR; end++) value = value * 10 + (bytes[end] - ZERO);
    this.#at = end + 2;
    if (end - start > EXACT_DIGITS) return Number(this.#text(start, end));
    return bytes[start] === MINUS ? -value : value;
  }

  #blob(): string | undefined {
    const length = this.#integer();
    if (length < 0) return undefined;
    const start = this.#at;
    this.#at += length + 2;
    return this.#text(start, start + length);
  }

  #array(): Value {
    const length = this.#integer();
    if (length < 0) return false;
    // The size that it would have had if it had grown an item at a time, as it does in Redis.
    const items = allocateSlots(ceilPowerOfTwo(length));
    for (let i = 0; i < length; i++) items[i] = this.#value();
    return new Table(items);
  }

  #entries(hasValues: boolean): Table {
    const table = new Table();
    for (let count = this.#integer(); count > 0; count--) table.set(this.#value(), hasValues ? this.#value() : true);
    return table;
  }
}
