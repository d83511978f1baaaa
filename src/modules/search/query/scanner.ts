import { isSpace } from '../../../lua/number-text.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { parseNumber } from '../aggregate/value.ts';
import { shown } from '../arg-reader.ts';
import { isWordByte, withoutEscapes } from '../text/folding.ts';

/** Other punctuation only separates words. */
const SYNTAX = '()[]{}|"@:;-~*%';
const NUMBER = /[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)/iy;
/** A number is one word, with its sign and its point. */
const NUMERIC_WORD = /-?\d+(?:\.\d+)?(?![\w\\\x80-\xff])/y;
const NEAR_BYTES = 24;

/** A position in a query, and the ways to read what stands there. */
export class Scanner {
  readonly text: string;
  readonly dialect: number;
  at = 0;
  readonly #parameters: ReadonlyMap<string, string>;

  constructor(text: string, dialect: number, parameters: ReadonlyMap<string, string>) {
    this.text = text;
    this.dialect = dialect;
    this.#parameters = parameters;
  }

  /** The next character that means anything, which it moves to. At the end, nothing. */
  peek(): string {
    while (this.at < this.text.length && !this.#isMeaningful()) this.at++;
    return this.text.charAt(this.at);
  }

  skipSpaces(): void {
    while (isSpace(this.text.charCodeAt(this.at))) this.at++;
  }

  /** Passes some characters if they stand right here. */
  takeAdjacent(characters: string): boolean {
    if (!this.text.startsWith(characters, this.at)) return false;
    this.at += characters.length;
    return true;
  }

  /** The same after any spaces. */
  take(characters: string): boolean {
    this.skipSpaces();
    return this.takeAdjacent(characters);
  }

  expect(characters: string): void {
    if (!this.take(characters)) throw this.error();
  }

  /** Passes a whole word, in any letter case. */
  takeKeyword(keyword: string): boolean {
    this.skipSpaces();
    const end = this.at + keyword.length;
    if (this.text.slice(this.at, end).toUpperCase() !== keyword || this.isWordAt(end)) return false;
    this.at = end;
    return true;
  }

  isWordAt(at = this.at): boolean {
    return isWordByte(this.text.charCodeAt(at)) || (this.text[at] === '\\' && at + 1 < this.text.length);
  }

  get isAtNumericWord(): boolean {
    return this.#match(NUMERIC_WORD) !== undefined;
  }

  /** The word that starts right here, without its escapes. */
  name(): string {
    const start = this.at;
    while (this.isWordAt()) this.at += this.text[this.at] === '\\' ? 2 : 1;
    if (this.at === start) throw this.error();
    return withoutEscapes(this.text.slice(start, this.at));
  }

  /** The same, or a number, or a parameter's value. */
  word(): string {
    if (this.text[this.at] === '$') return this.parameter().value;
    const number = this.#match(NUMERIC_WORD);
    if (number === undefined) return this.name();
    this.at += number.length;
    return number;
  }

  /** What lies between the quotation mark that stands here and its partner, with its escapes. */
  quoted(): string {
    const end = this.#endOfQuote();
    if (end < 0) throw this.error();
    const text = this.text.slice(this.at + 1, end);
    this.at = end + 1;
    return text;
  }

  parameter(): { name: string; value: string } {
    if (this.dialect < 2) throw this.error();
    this.expect('$');
    const name = this.name();
    return { name, value: this.parameterNamed(name) };
  }

  parameterNamed(name: string): string {
    const value = this.#parameters.get(name);
    if (value === undefined) throw new CommandError(`No such parameter \`${shown(name)}\``);
    return value;
  }

  /** A number, a word or a parameter's value, after any spaces. */
  value(): string {
    this.skipSpaces();
    const number = this.#match(NUMBER);
    if (number === undefined || this.isWordAt(this.at + number.length)) return this.word();
    this.at += number.length;
    return number;
  }

  number(): number {
    const sign = this.take('-$') ? -1 : this.take('+$') ? 1 : 0;
    if (sign !== 0) this.at--;
    const start = this.at;
    const number = parseNumber(this.value());
    if (number !== undefined) return (sign || 1) * number;
    throw this.error('Syntax error', start);
  }

  error(problem = 'Syntax error', at = this.at): CommandError {
    const offset = Math.max(0, Math.min(at, this.text.length - 1));
    const near = this.text.slice(offset, offset + NEAR_BYTES);
    return new CommandError(`${problem} at offset ${offset} near ${/^[\w\x80-\xff]+/.exec(near)?.[0] ?? near}`);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text)?.[0];
  }

  #isMeaningful(): boolean {
    const character = this.text[this.at];
    if (character === '=') return this.text[this.at + 1] === '>';
    if (character === '$') return this.dialect > 1 && this.isWordAt(this.at + 1);
    // An apostrophe in or after a word opens nothing.
    if (character === "'") return this.dialect > 1 && !this.isWordAt(this.at - 1) && this.#endOfQuote() >= 0;
    return this.isWordAt() || SYNTAX.includes(character);
  }

  #endOfQuote(): number {
    const { text } = this;
    for (let at = this.at + 1; at < text.length; at += text[at] === '\\' ? 2 : 1)
      if (text[at] === text[this.at]) return at;
    return -1;
  }
}
