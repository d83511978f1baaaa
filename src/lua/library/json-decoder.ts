import { toByteString } from '../../protocol/bytes.ts';
import { LibraryFault } from '../errors.ts';
import { isDigit, scanNumber } from '../number-text.ts';
import type { LuaState } from '../runtime/state.ts';
import { Table } from '../table.ts';
import { TableBuilder } from '../table-builder.ts';
import type { NullPointer, Value } from '../values.ts';
import { MAX_NATIVE_VALUES } from './arguments.ts';
import { ARRAY_MARK, type JsonSettings } from './json-settings.ts';
import { TextBuilder } from './text-builder.ts';

/** What a decoded value takes on the heap, roughly. */
export const DECODED_VALUE_BYTES = 128;

const PUNCTUATION: ReadonlyMap<string, string> = new Map([
  ['{', 'T_OBJ_BEGIN'],
  ['}', 'T_OBJ_END'],
  ['[', 'T_ARR_BEGIN'],
  [']', 'T_ARR_END'],
  [',', 'T_COMMA'],
  [':', 'T_COLON'],
  ['\0', 'T_END'],
]);
const ESCAPE_LETTERS = '"\\/bfnrt';
const ESCAPED_BYTES = '"\\/\b\f\n\r\t';
const PLAIN_CHARS = /[^"\\\0]*/y;
const UNICODE_ESCAPE = /\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})|\\u(?!d[89a-f])([\da-f]{4})/iy;
const NUMBER_START = /[-+\d]|inf|nan/iy;
const INVALID_NUMBER = /\+|-?(?:0[x\d]|inf|nan)/iy;

interface OpenContainer {
  readonly table: TableBuilder;
  /** The key of the value that comes next: a number in an array. */
  key: Value;
}

/** Decodes one text, with lua-cjson's leniency and error messages. It keeps its own stack, so depth is no danger. */
export class JsonDecoder {
  readonly #state: LuaState;
  readonly #settings: JsonSettings;
  readonly #text: string;
  readonly #null: NullPointer;
  #at = 0;
  /** The current token: its name or what is wrong with it, where it is, and its value if it has one. */
  #token = '';
  #tokenAt = 0;
  #value: Value;
  #arrayMetatable: Table | undefined;

  constructor(state: LuaState, settings: JsonSettings, text: string, jsonNull: NullPointer) {
    this.#state = state;
    this.#settings = settings;
    this.#text = text;
    this.#null = jsonNull;
  }

  decode(): Value {
    const text = this.#text;
    if (text.length >= 2 && (text[0] === '\0' || text[1] === '\0')) {
      throw new LibraryFault('JSON parser does not support UTF-16 or UTF-32');
    }
    this.#state.charge(text.length);
    const open: OpenContainer[] = [];
    this.#next();
    for (;;) {
      let value = this.#valueOrOpening(open);
      for (let parent = open.at(-1); value !== undefined; parent = open.at(-1)) {
        if (!parent) return this.#next() === 'T_END' ? value : this.#fail('the end');
        parent.table.set(parent.key, value);
        const isArray = typeof parent.key === 'number';
        value = this.#afterMember(parent) ? undefined : this.#marked(parent.table.finish(), isArray);
        if (value) open.pop();
      }
    }
  }

  /** The value at the current token, or undefined if that opened a container whose first value is now current. */
  #valueOrOpening(open: OpenContainer[]): Value {
    this.#state.charge(DECODED_VALUE_BYTES);
    const isArray = this.#token === 'T_ARR_BEGIN';
    if (!isArray && this.#token !== 'T_OBJ_BEGIN') return this.#value ?? this.#fail('value');
    if (open.length >= Math.min(this.#settings.decodeMaxDepth, MAX_NATIVE_VALUES - 2)) {
      throw new LibraryFault(`Found too many nested data structures (${open.length + 1}) at character ${this.#at}`);
    }
    if (this.#next() === (isArray ? 'T_ARR_END' : 'T_OBJ_END')) return this.#marked(new Table(), isArray);
    open.push({ table: new TableBuilder(this.#state.layouts), key: isArray ? 1 : this.#key() });
    return undefined;
  }

  #marked(table: Table, isArray: boolean): Table {
    if (!isArray || !this.#settings.marksArrays) return table;
    if (!this.#arrayMetatable) {
      this.#arrayMetatable = new Table().assign({ [ARRAY_MARK]: true });
      this.#arrayMetatable.freeze();
    }
    table.metatable = this.#arrayMetatable;
    return table;
  }

  /** Whether the container has another value, which is then current. */
  #afterMember(parent: OpenContainer): boolean {
    const { key } = parent;
    const isArray = typeof key === 'number';
    if (this.#next() === (isArray ? 'T_ARR_END' : 'T_OBJ_END')) return false;
    if (this.#token !== 'T_COMMA') this.#fail(`comma or ${isArray ? 'array' : 'object'} end`);
    this.#next();
    parent.key = isArray ? key + 1 : this.#key();
    return true;
  }

  #key(): Value {
    const key = this.#value;
    if (this.#token !== 'T_STRING') this.#fail('object key string');
    if (this.#next() !== 'T_COLON') this.#fail('colon');
    this.#next();
    return key;
  }

  #fail(expected: string): never {
    throw new LibraryFault(`Expected ${expected} but found ${this.#token} at character ${this.#tokenAt + 1}`);
  }

  #next(): string {
    const text = this.#text;
    let char = this.#at < text.length ? text[this.#at] : '\0';
    while (char === ' ' || char === '\n' || char === '\t' || char === '\r') char = text[++this.#at] ?? '\0';
    this.#tokenAt = this.#at;
    this.#value = undefined;
    const punctuation = char === '"' ? undefined : PUNCTUATION.get(char);
    if (punctuation) this.#at++;
    this.#token = punctuation ?? (char === '"' ? this.#string() : this.#word());
    return this.#token;
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text);
  }

  #take(length: number, token: string, value: Value): string {
    this.#at += length;
    this.#value = value;
    return token;
  }

  #word(): string {
    const text = this.#text;
    const at = this.#at;
    if (!isDigit(text.charCodeAt(at))) {
      if (text.startsWith('true', at)) return this.#take(4, 'T_BOOLEAN', true);
      if (text.startsWith('false', at)) return this.#take(5, 'T_BOOLEAN', false);
      if (text.startsWith('null', at)) return this.#take(4, 'T_NULL', this.#null);
      if (!this.#sees(NUMBER_START)) return 'invalid token';
    }
    if (!this.#settings.decodesInvalid && this.#sees(INVALID_NUMBER)) {
      return /[-\d]/.test(text[at]) ? 'invalid number' : 'invalid token';
    }
    const number = scanNumber(text, at);
    return number ? this.#take(number.end - at, 'T_NUMBER', number.value) : 'invalid number';
  }

  #string(): string {
    const text = this.#text;
    let unescaped: TextBuilder | undefined;
    for (this.#at++; ; ) {
      this.#sees(PLAIN_CHARS);
      const plain = text.slice(this.#at, PLAIN_CHARS.lastIndex);
      this.#at += plain.length;
      unescaped?.add(plain);
      if (text[this.#at] === '"') return this.#take(1, 'T_STRING', unescaped?.finish() ?? plain);
      if (!unescaped) {
        unescaped = new TextBuilder(this.#state);
        unescaped.add(plain);
      }
      const problem = text[this.#at] === '\\' ? this.#escape(unescaped) : 'unexpected end of string';
      if (!problem) continue;
      this.#tokenAt = this.#at;
      return problem;
    }
  }

  /** Returns what is wrong with the escape, if anything. */
  #escape(unescaped: TextBuilder): string | undefined {
    const letter = this.#text[this.#at + 1] ?? '\0';
    if (letter !== 'u') {
      if (!ESCAPE_LETTERS.includes(letter)) return 'invalid escape code';
      unescaped.add(ESCAPED_BYTES[ESCAPE_LETTERS.indexOf(letter)]);
      this.#at += 2;
      return undefined;
    }
    UNICODE_ESCAPE.lastIndex = this.#at;
    const match = UNICODE_ESCAPE.exec(this.#text);
    if (!match || match[0].includes('U')) return 'invalid unicode escape code';
    const units = match.slice(1).flatMap((hex) => (hex ? Number.parseInt(hex, 16) : []));
    unescaped.add(toByteString(String.fromCharCode(...units)));
    this.#at += match[0].length;
    return undefined;
  }
}
