import { LibraryFault } from '../errors.ts';
import type { LuaState } from '../runtime/state.ts';
import { TableBuilder } from '../table-builder.ts';
import type { Value } from '../values.ts';
import { requireValueRoom } from './arguments.ts';
import { unpackFloat, unpackInteger } from './binary-numbers.ts';
import { DECODED_VALUE_BYTES } from './json-decoder.ts';

/** A table that still lacks values. A map's keys count as values. */
class OpenContainer extends TableBuilder {
  readonly isMap: boolean;
  readonly size: number;
  filled = 0;
  key: Value = undefined;
  parent: OpenContainer | undefined = undefined;

  constructor(state: LuaState, isMap: boolean, count: number) {
    super(state.layouts, count);
    this.isMap = isMap;
    this.size = isMap ? count * 2 : count;
  }

  add(value: Value): void {
    if (this.isMap && this.filled % 2 === 0) this.key = value;
    else this.set(this.isMap ? this.key : this.filled + 1, value);
    this.filled++;
  }
}

/** Reads MessagePack values one after another. It keeps its own stack, so depth is no danger. */
export class MsgpackDecoder {
  at: number;
  readonly #state: LuaState;
  readonly #bytes: string;

  constructor(state: LuaState, bytes: string, at: number) {
    this.#state = state;
    this.#bytes = bytes;
    this.at = at;
  }

  next(): Value {
    let open: OpenContainer | undefined;
    for (let depth = 0; ; ) {
      let item: Value | OpenContainer;
      if (open && open.filled === open.size) {
        item = open.finish();
        open = open.parent;
        depth--;
      } else item = this.#item();
      if (item instanceof OpenContainer) {
        requireValueRoom(2 * ++depth, 'in function mp_decode_to_lua_array');
        item.parent = open;
        open = item;
      } else if (open) open.add(item);
      else return item;
    }
  }

  #item(): Value | OpenContainer {
    this.#state.charge(DECODED_VALUE_BYTES);
    const marker = this.#bytes.charCodeAt(this.#take(1));
    if (marker < 0x80) return marker;
    if (marker < 0xa0) return new OpenContainer(this.#state, marker < 0x90, marker & 0x0f);
    if (marker < 0xc0) return this.#string(marker & 0x1f);
    if (marker >= 0xe0) return marker - 0x100;
    if (marker >= 0xdc) return new OpenContainer(this.#state, marker >= 0xde, this.#integer(2 << (marker & 1), false));
    if (marker >= 0xd9) return this.#string(this.#integer(1 << (marker - 0xd9), false));
    if (marker >= 0xcc && marker <= 0xd3) return this.#integer(1 << (marker & 3), marker >= 0xd0);
    if (marker === 0xca || marker === 0xcb) {
      const size = 4 << (marker & 1);
      return unpackFloat(this.#bytes, this.#take(size), size);
    }
    if (marker === 0xc2 || marker === 0xc3) return marker === 0xc3;
    if (marker === 0xc0) return undefined;
    throw new LibraryFault('Bad data format in input.');
  }

  /** Passes over some bytes, and returns where they start. */
  #take(size: number): number {
    if (this.at + size > this.#bytes.length) throw new LibraryFault('Missing bytes in input.');
    this.at += size;
    return this.at - size;
  }

  #integer(size: number, signed: boolean): number {
    return unpackInteger(this.#bytes, this.#take(size), size, signed);
  }

  #string(length: number): string {
    this.#state.charge(length);
    return this.#bytes.slice(this.#take(length), this.at);
  }
}
