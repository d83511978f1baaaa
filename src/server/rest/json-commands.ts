import { Block } from '../../protocol/block.ts';
import { BACKSLASH, QUOTE, SPACE } from '../../protocol/json-punctuation.ts';
import { Slice } from '../../protocol/slice.ts';
import { HttpError } from '../http-error.ts';
import { CommandBatch } from './command-batch.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const NUMBER_OR_BOOLEAN = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false)$/;

/**
 * Reads `["SET", "k", 1]`, or an array of such commands. JSON.parse would round 64-bit integers, and would build
 * an object on the heap for every few bytes of the body.
 */
export function readJsonCommands(body: Buffer, shape: 'one' | 'many'): CommandBatch {
  return new JsonCommandReader(body).read(shape);
}

class JsonCommandReader {
  readonly #body: Buffer;
  readonly #block: Block;
  readonly #word = new Slice();
  readonly #batch = new CommandBatch();
  #at: number;

  constructor(body: Buffer) {
    this.#body = body;
    this.#block = new Block(body);
    this.#at = body.toString('latin1', 0, BYTE_ORDER_MARK.length) === BYTE_ORDER_MARK ? BYTE_ORDER_MARK.length : 0;
  }

  read(shape: 'one' | 'many'): CommandBatch {
    if (shape === 'one') this.#readCommand();
    else this.#readArray('an array of commands', 'a command', this.#readCommand);
    if (this.#peek() !== '') throw this.#expected('the end of the body');
    return this.#batch;
  }

  #readArray(name: string, firstItem: string, readItem: () => void): void {
    if (!this.#take('[')) throw this.#expected(name);
    if (this.#peek() === ']') throw this.#expected(firstItem);
    do readItem();
    while (this.#take(','));
    if (!this.#take(']')) throw this.#expected("',' or ']'");
  }

  readonly #readCommand = (): void => {
    this.#readArray('a command as a JSON array', "a command's name", this.#readWord);
    this.#batch.endCommand();
  };

  readonly #readWord = (): void => this.#batch.addWord(this.#peek() === '"' ? this.#readString() : this.#readLiteral());

  #readString(): Slice {
    const body = this.#body;
    const start = this.#at;
    let isEscaped = false;
    let end = start + 1;
    for (; body[end] !== QUOTE; end++) {
      if (end >= body.length || body[end] < SPACE) throw this.#expected('a closing quote', Math.min(end, body.length));
      if (body[end] !== BACKSLASH) continue;
      isEscaped = true;
      end++;
    }
    this.#at = end + 1;
    if (!isEscaped) return this.#word.point(this.#block, start + 1, end);
    try {
      return Slice.of(Buffer.from(JSON.parse(body.toString('utf8', start, end + 1))));
    } catch {
      throw this.#expected('a string with valid escapes', start);
    }
  }

  #readLiteral(): Slice {
    const start = this.#at;
    while (this.#body[this.#at] > SPACE && !',]'.includes(String.fromCharCode(this.#body[this.#at]))) this.#at++;
    const word = this.#word.point(this.#block, start, this.#at);
    if (word.is('null')) throw new HttpError(400, 'ERR null args are not supported');
    if (!NUMBER_OR_BOOLEAN.test(word.toString())) throw this.#expected('a string, a number or a boolean', start);
    return word;
  }

  /** The next character that is not white space, or '' at the end. */
  #peek(): string {
    for (; this.#at < this.#body.length; this.#at++) {
      const char = String.fromCharCode(this.#body[this.#at]);
      if (!' \t\r\n'.includes(char)) return char;
    }
    return '';
  }

  #take(char: string): boolean {
    const isThere = this.#peek() === char;
    if (isThere) this.#at++;
    return isThere;
  }

  #expected(what: string, at = this.#at): HttpError {
    return new HttpError(400, `ERR failed to parse the request: expected ${what} at byte ${at}`);
  }
}
