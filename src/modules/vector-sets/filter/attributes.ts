import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { EMPTY_BLOCK } from '../../../protocol/block.ts';
import { toByteString } from '../../../protocol/bytes.ts';
import { parseDouble } from '../../../protocol/double.ts';
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
} from '../../../protocol/json-punctuation.ts';
import { Slice } from '../../../protocol/slice.ts';
import { areEqual, type List, type Operand } from './operands.ts';

const END = -1;
/** For a small string and its place in a list. */
const OPERAND_HEAP_BYTES = 40;
/** What undoing escapes may take for each byte. */
const ESCAPING_HEAP_BYTES = 32;

const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
/** Nothing can be asked of a list within a list. */
const INNER_LIST: List = { has: () => false };

/** Undoes JSON's escapes, in a string that has a character for each byte of its UTF-8. */
export function unescaped(text: string): string {
  return text.replace(/((?:\\u[\da-fA-F]{4}){1,64}(?<!\\u[dD][89abAB]..))|\\(.)/gs, (_, units?: string, letter = '') =>
    units ? toByteString(JSON.parse(`"${units}"`)) : (CONTROL_CHARACTERS[letter] ?? letter),
  );
}

/**
 * Picks members from the JSON object in an element's attributes. Those are any bytes that a client chose, and are
 * read anew for each candidate, so this passes over all that it need not understand, and stops as soon as it can.
 */
export class AttributeReader {
  readonly #names: readonly Slice[];
  readonly #heap: HeapBudget;
  readonly #token = new Slice();
  #block = EMPTY_BLOCK;
  #at = 0;
  #end = 0;

  constructor(names: readonly string[], heap: HeapBudget) {
    this.#names = names.map((name) => Slice.of(name));
    this.#heap = heap;
  }

  /** Fills in the value of each name, and returns false if one is missing, malformed or an object. */
  read(text: Slice, values: (Operand | undefined)[]): boolean {
    const names = this.#names;
    this.#block = text.block;
    this.#at = text.start;
    this.#end = text.end;
    for (let i = 0; i < names.length; i++) values[i] = undefined;
    for (let missing = names.length, opener = OPEN_BRACE; missing > 0; opener = COMMA) {
      if (!this.#takes(opener) || this.#peek() !== QUOTE || !this.#passString()) return false;
      let index = names.length - 1;
      while (index >= 0 && !names[index].equals(this.#token)) index--;
      if (!this.#takes(COLON)) return false;
      if (index < 0 || values[index] !== undefined) {
        this.#passValue();
        continue;
      }
      values[index] = this.#peek() === OPEN_BRACKET ? this.#list() : this.#item();
      if (values[index] === undefined) return false;
      missing--;
    }
    return true;
  }

  #list(): List | undefined {
    const items: Operand[] = [];
    this.#at++;
    while (!this.#takes(CLOSE_BRACKET)) {
      const item = items.length === 0 || this.#takes(COMMA) ? this.#item() : undefined;
      if (item === undefined) return undefined;
      this.#heap.borrow(OPERAND_HEAP_BYTES);
      items.push(item);
    }
    return { has: (sought) => items.some((item) => areEqual(sought, item)) };
  }

  #item(): Operand | undefined {
    const first = this.#peek();
    const token = this.#token;
    if (!this.#passValue() || first === OPEN_BRACE) return undefined;
    if (first === OPEN_BRACKET) return INNER_LIST;
    if (first === QUOTE) return this.#string();
    return parseDouble(token) ?? (token.is('true') ? 1 : token.is('false') ? 0 : token.is('null') ? null : undefined);
  }

  #string(): string {
    this.#heap.borrow(this.#token.length);
    const text = this.#token.toString();
    if (!text.includes('\\')) return text;
    this.#heap.borrow(ESCAPING_HEAP_BYTES * text.length);
    return unescaped(text);
  }

  /** Leaves a string's contents or a word in the token. Returns false if the value does not end. */
  #passValue(): boolean {
    const first = this.#peek();
    if (first === QUOTE) return this.#passString();
    if (first === OPEN_BRACKET || first === OPEN_BRACE) return this.#passContainer();
    const { bytes } = this.#block;
    const start = this.#at;
    for (; this.#at < this.#end; this.#at++) {
      const byte = bytes[this.#at];
      if (byte <= SPACE || byte === COMMA || byte === CLOSE_BRACKET || byte === CLOSE_BRACE) break;
    }
    return this.#token.point(this.#block, start, this.#at).length > 0;
  }

  #passContainer(): boolean {
    let depth = 0;
    do {
      const byte = this.#peek();
      if (byte === END) return false;
      if (byte === OPEN_BRACKET || byte === OPEN_BRACE) depth++;
      else if (byte === CLOSE_BRACKET || byte === CLOSE_BRACE) depth--;
      if (byte === QUOTE) this.#passString();
      else this.#at++;
    } while (depth > 0);
    return true;
  }

  #passString(): boolean {
    const { bytes } = this.#block;
    const start = this.#at + 1;
    let at = start;
    while (at < this.#end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.#token.point(this.#block, start, at);
    this.#at = at + 1;
    return at < this.#end;
  }

  #takes(byte: number): boolean {
    const isNext = this.#peek() === byte;
    if (isNext) this.#at++;
    return isNext;
  }

  /** Passes white space, and returns the next byte or END. */
  #peek(): number {
    const { bytes } = this.#block;
    while (this.#at < this.#end && bytes[this.#at] <= SPACE) this.#at++;
    return this.#at < this.#end ? bytes[this.#at] : END;
  }
}
