import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { LuaError, messagePrefix } from '../errors.ts';
import { type LuaHeap, requireRoom } from '../heap.ts';
import { isDigit, isSpace, parseNumber } from '../number-text.ts';

export interface Token {
  /** A keyword or symbol as it is spelled, or one of `<name>`, `<string>`, `<number>` and `<eof>`. */
  readonly type: string;
  /** What an error message quotes. */
  readonly text: string;
  readonly value: string | number;
}

/** Bounds the time and memory of compiling one chunk. */
export const MAX_TOKENS = 1_000_000;
const TOKENS_PER_HEAP_CHECK = 2 ** 14;
const SYNTAX_NAME_CHARS = 80;

const KEYWORDS: ReadonlySet<string> = new Set(
  'and break do else elseif end false for function if in local nil not or repeat return then true until while'.split(
    ' ',
  ),
);
const NAME = /[A-Za-z_]\w*/y;
const NUMERAL = /[\d.]+(?:[eE][+-]?)?\w*/y;
const SYMBOL = /\.\.\.?|[=~<>]=|[\s\S]/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LONG_OPENING = /\[=*\[?/y;
const PLAIN_CHARS = /[^\\\r\n'"]*/y;
const DECIMAL_ESCAPE = /\d{1,3}/y;
const CR = 0x0d;
const LF = 0x0a;
const ESCAPE_LETTERS = 'abfnrtv';
const ESCAPED_BYTES = '\x07\b\f\n\r\t\v';

export class Lexer {
  token: Token;
  /** The line that reading has reached. */
  line = 1;
  /** The line of the last token consumed. */
  lastLine = 1;
  readonly #source: string;
  readonly #chunkName: string;
  readonly #heap: LuaHeap;
  #at = 0;
  #count = 0;
  #ahead: Token | undefined;

  constructor(source: string, chunkName: string, heap: LuaHeap) {
    this.#heap = heap;
    this.#source = source;
    this.#chunkName = chunkName;
    this.token = this.#scan();
  }

  get tokenCount(): number {
    return this.#count;
  }

  /** Consumes the current token and returns it. */
  next(): Token {
    const { token } = this;
    this.lastLine = this.line;
    this.token = this.#ahead ?? this.#scan();
    this.#ahead = undefined;
    return token;
  }

  peek(): Token {
    this.#ahead ??= this.#scan();
    return this.#ahead;
  }

  at(type: string): boolean {
    return this.token.type === type;
  }

  accept(type: string): boolean {
    if (!this.at(type)) return false;
    this.next();
    return true;
  }

  expect(type: string): Token {
    if (!this.at(type)) throw this.errorNear(`'${type}' expected`);
    return this.next();
  }

  expectName(): string {
    return this.expect('<name>').text;
  }

  expectClosing(type: string, opening: string, openingLine: number): void {
    if (!this.at(type) && openingLine !== this.line) {
      throw this.errorNear(`'${type}' expected (to close '${opening}' at line ${openingLine})`);
    }
    this.expect(type);
  }

  error(message: string): LuaError {
    return new LuaError(messagePrefix({ chunkName: this.#chunkName, line: this.line }, SYNTAX_NAME_CHARS) + message);
  }

  errorNear(message: string, text = this.token.text): LuaError {
    return this.error(text === '' ? message : `${message} near '${text.split('\0', 1)[0]}'`);
  }

  #scan(): Token {
    this.#countStep();
    this.#skipBlanks();
    const source = this.#source;
    if (this.#at >= source.length) return plain('<eof>');
    const char = source[this.#at];
    if (char === '"' || char === "'") return this.#quotedString(char);
    if (isDigit(source.charCodeAt(char === '.' ? this.#at + 1 : this.#at))) return this.#numeral();
    if (char === '[') {
      const opening = this.#take(LONG_OPENING);
      if (opening === '[') return plain('[');
      if (!opening.endsWith('[')) throw this.errorNear('invalid long string delimiter', opening);
      const value = this.#longText(opening, 'string');
      return { type: '<string>', text: opening + value + opening.replaceAll('[', ']'), value };
    }
    const name = this.#take(NAME);
    if (name !== '') return KEYWORDS.has(name) ? plain(name) : { type: '<name>', text: name, value: name };
    const symbol = this.#take(SYMBOL);
    if (symbol >= ' ' && symbol !== '\x7f') return plain(symbol);
    return { type: symbol, text: symbol === '\0' ? '' : `char(${symbol.charCodeAt(0)})`, value: symbol };
  }

  #countStep(): void {
    if (++this.#count % TOKENS_PER_HEAP_CHECK === 0) requireRoom(this.#heap, 0);
    if (this.#count > MAX_TOKENS) throw this.error(`chunk has more than ${MAX_TOKENS} tokens`);
  }

  #take(pattern: RegExp): string {
    const start = this.#at;
    pattern.lastIndex = start;
    if (pattern.test(this.#source)) this.#at = pattern.lastIndex;
    return this.#source.slice(start, this.#at);
  }

  #skipBlanks(): void {
    for (;;) {
      if (this.#skipLineBreak()) continue;
      if (isSpace(this.#source.charCodeAt(this.#at))) this.#at++;
      else if (this.#source.startsWith('--', this.#at)) this.#skipComment();
      else return;
    }
  }

  #skipComment(): void {
    this.#at += 2;
    const opening = this.#take(LONG_OPENING);
    if (opening.length > 1 && opening.endsWith('[')) this.#longText(opening, 'comment');
    else this.#take(REST_OF_LINE);
  }

  #skipLineBreak(): boolean {
    const char = this.#source[this.#at];
    if (char !== '\n' && char !== '\r') return false;
    this.#at += this.#source[this.#at + 1] === (char === '\n' ? '\r' : '\n') ? 2 : 1;
    this.line++;
    return true;
  }

  #numeral(): Token {
    const text = this.#take(NUMERAL);
    const value = parseNumber(text);
    if (value === undefined) throw this.errorNear('malformed number', text);
    return { type: '<number>', text, value };
  }

  #longText(opening: string, what: string): string {
    this.#skipLineBreak();
    const source = this.#source;
    const start = this.#at;
    const closingAt = source.indexOf(opening.replaceAll('[', ']'), start);
    const raw = source.slice(start, closingAt < 0 ? source.length : closingAt);
    const nestedAt = opening === '[[' ? raw.indexOf('[[') : -1;
    const end = start + (nestedAt < 0 ? raw.length : nestedAt);
    while (this.#at < end) if (!this.#skipLineBreak()) this.#at++;
    if (nestedAt >= 0) throw this.errorNear('nesting of [[...]] is deprecated', '[');
    if (closingAt < 0) throw this.errorNear(`unfinished long ${what}`, '<eof>');
    this.#at = closingAt + opening.length;
    return raw.includes('\r') ? withPlainLineBreaks(raw) : raw;
  }

  #quotedString(quote: string): Token {
    this.#at++;
    for (let value = '', pieces = 1; ; pieces++) {
      if (pieces % TOKENS_PER_HEAP_CHECK === 0) requireRoom(this.#heap, 0);
      value += this.#take(PLAIN_CHARS);
      if (this.#at >= this.#source.length) throw this.errorNear('unfinished string', '<eof>');
      const char = this.#source[this.#at++];
      if (char === quote) return { type: '<string>', text: quote + value + quote, value };
      if (char === '\n' || char === '\r') throw this.errorNear('unfinished string', quote + value);
      value += char === '\\' ? this.#escape(quote + value) : char;
    }
  }

  #escape(textSoFar: string): string {
    if (this.#skipLineBreak()) return '\n';
    const digits = this.#take(DECIMAL_ESCAPE);
    if (Number(digits) > 0xff) throw this.errorNear('escape sequence too large', textSoFar);
    if (digits !== '') return String.fromCharCode(Number(digits));
    if (this.#at >= this.#source.length) return '';
    const char = this.#source[this.#at++];
    return ESCAPE_LETTERS.includes(char) ? ESCAPED_BYTES[ESCAPE_LETTERS.indexOf(char)] : char;
  }
}

/** CR, LF, CRLF and LFCR each become LF. */
function withPlainLineBreaks(text: string): string {
  const bytes = encodeLatin1(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const isBreak = bytes[at] === CR || bytes[at] === LF;
    if (isBreak && bytes[at + 1] === CR + LF - bytes[at]) at++;
    bytes[length++] = isBreak ? LF : bytes[at];
  }
  return decodeLatin1(bytes, 0, length);
}

function plain(type: string): Token {
  return { type, text: type, value: type };
}
