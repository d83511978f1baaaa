import { ByteBuffer, MAX_BUFFER_BYTES } from './byte-buffer.ts';
import { copyBytes, decodeLatin1 } from './bytes.ts';
import { type Int64, parseInt64 } from './integer.ts';
import { Slice } from './slice.ts';

export type RespPair = [key: RespValue, value: RespValue];

/** A reply. Strings are latin1, one character a byte, and buffers own their bytes. */
export type RespValue = (
  | { type: 'status'; value: string }
  | { type: 'error'; value: string }
  | { type: 'integer'; value: Int64 }
  | { type: 'bulk'; value: Uint8Array }
  /** RESP2 has two nulls, and `of` tells which was sent. */
  | { type: 'null'; value: null; of?: 'bulk' | 'array' }
  | { type: 'array'; value: RespValue[] }
  | { type: 'set'; value: RespValue[] }
  | { type: 'push'; value: RespValue[] }
  | { type: 'map'; value: RespPair[] }
  | { type: 'double'; value: number; text: string }
  | { type: 'boolean'; value: boolean }
  | { type: 'bignum'; value: string }
  | { type: 'verbatim'; value: Uint8Array; format: string }
) & { attributes?: RespPair[] };

/** The peer does not speak RESP. Nothing after this can be read from it. */
export class ReplySyntaxError extends Error {
  constructor(cause: string) {
    super(`Protocol error: ${cause}`);
  }
}

interface OpenAggregate {
  marker: string;
  size: number;
  items: RespValue[];
  attributes: RespPair[] | undefined;
}

const MARKERS = '+-:$*_,#(=!%~>|';
const MAX_DEPTH = 1024;
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const MAX_IDLE_CAPACITY = 1024 * 1024;
const CR = 0x0d;
const LF = 0x0a;
const DOUBLE = /^[+-]?(?:\d+(?:\.\d*)?(?:e[+-]?\d+)?|inf|nan)$/i;

/** Reads RESP2 and RESP3 replies from bytes that arrive in any pieces, looking at each byte once. */
export class ReplyParser {
  readonly #input = new ByteBuffer();
  readonly #line = new Slice();
  readonly #open: OpenAggregate[] = [];
  #offset = 0;
  /** How many bytes from the offset are known to hold no line end. */
  #searched = 0;
  /** The string whose header has been read, while its bytes are awaited. */
  #blob: { marker: string; length: number } | undefined;
  #attributes: RespPair[] | undefined;
  #fault: unknown;

  /** Adds bytes, which are copied: the caller may reuse the chunk. */
  push(chunk: Uint8Array): void {
    if (this.#offset * 2 >= this.#input.length) {
      this.#input.consume(this.#offset);
      this.#offset = 0;
      if (this.#input.length === 0 && this.#input.capacity > MAX_IDLE_CAPACITY) this.#input.release();
    }
    this.#input.appendBytes(chunk);
  }

  /** The next whole reply, if it has arrived. Throws a ReplySyntaxError on anything that is not RESP. */
  next(): RespValue | undefined {
    if (this.#fault) throw this.#fault;
    try {
      return this.#readReply();
    } catch (error) {
      this.#fault = error;
      throw error;
    }
  }

  #readReply(): RespValue | undefined {
    for (;;) {
      let value: RespValue | undefined;
      const innermost = this.#open.at(-1);
      if (innermost && innermost.items.length === innermost.size) {
        this.#open.pop();
        value = this.#close(innermost);
      } else if (this.#blob) {
        if (this.#input.length - this.#offset < this.#blob.length + 2) return undefined;
        value = this.#readBlob(this.#blob.marker, this.#blob.length);
      } else {
        const marker = this.#readLine();
        if (marker === undefined) return undefined;
        value = this.#interpretLine(marker);
      }
      if (!value) continue;
      if (this.#attributes) value.attributes = this.#attributes;
      this.#attributes = undefined;
      if (this.#open.length === 0) return value;
      this.#open[this.#open.length - 1].items.push(value);
    }
  }

  /** Points `#line` at the next whole line, and returns its type marker. */
  #readLine(): string | undefined {
    const { block, length } = this.#input;
    const start = this.#offset;
    if (start === length) return undefined;
    const marker = String.fromCharCode(block.bytes[start]);
    if (!MARKERS.includes(marker)) throw new ReplySyntaxError(`got ${JSON.stringify(marker)} as reply type byte`);
    let end = start + this.#searched;
    while (end < length && block.bytes[end] !== LF) end++;
    this.#searched = end - start;
    if (this.#searched > MAX_LINE_BYTES) throw new ReplySyntaxError('line too long');
    if (end === length) return undefined;
    if (block.bytes[end - 1] !== CR) throw new ReplySyntaxError('line does not end in CRLF');
    this.#line.point(block, start + 1, end - 1);
    this.#offset = end + 1;
    this.#searched = 0;
    return marker;
  }

  /** Returns the line's value, or nothing if the line only announces one. */
  #interpretLine(marker: string): RespValue | undefined {
    if (!'$=!*%~>|'.includes(marker)) return parseScalar(marker, this.#line);
    const length = parseInt64(this.#line);
    if (length === -1 && marker === '$') return { type: 'null', value: null, of: 'bulk' };
    if (length === -1 && marker === '*') return { type: 'null', value: null, of: 'array' };
    if (typeof length !== 'number' || length < 0 || length > MAX_BUFFER_BYTES) throw new ReplySyntaxError('bad length');
    if ('$=!'.includes(marker)) {
      this.#blob = { marker, length };
    } else {
      if (this.#open.length === MAX_DEPTH) throw new ReplySyntaxError('reply nested too deeply');
      const size = '%|'.includes(marker) ? length * 2 : length;
      this.#open.push({ marker, size, items: [], attributes: this.#attributes });
      this.#attributes = undefined;
    }
    return undefined;
  }

  #readBlob(marker: string, length: number): RespValue {
    const { bytes } = this.#input.block;
    const end = this.#offset + length;
    if (bytes[end] !== CR || bytes[end + 1] !== LF) throw new ReplySyntaxError('string does not end in CRLF');
    const value = copyBytes(bytes.subarray(this.#offset, end));
    this.#offset = end + 2;
    this.#blob = undefined;
    if (marker === '$') return { type: 'bulk', value };
    if (marker === '!') return { type: 'error', value: decodeLatin1(value) };
    if (decodeLatin1(value, 3, 4) !== ':') throw new ReplySyntaxError('verbatim string without a format');
    return { type: 'verbatim', format: decodeLatin1(value, 0, 3), value: value.subarray(4) };
  }

  /** Attributes are no value of their own: they are kept for the one that follows. */
  #close({ marker, items, attributes }: OpenAggregate): RespValue | undefined {
    this.#attributes = marker === '|' ? toPairs(items) : attributes;
    if (marker === '|') return undefined;
    if (marker === '%') return { type: 'map', value: toPairs(items) };
    if (marker === '*') return { type: 'array', value: items };
    return { type: marker === '~' ? 'set' : 'push', value: items };
  }
}

function parseScalar(marker: string, line: Slice): RespValue {
  const integer = marker === ':' ? parseInt64(line) : undefined;
  if (integer !== undefined) return { type: 'integer', value: integer };
  const text = line.toString();
  if (marker === '+') return { type: 'status', value: text };
  if (marker === '-') return { type: 'error', value: text };
  if (marker === '_' && text === '') return { type: 'null', value: null };
  if (marker === '#' && (text === 't' || text === 'f')) return { type: 'boolean', value: text === 't' };
  if (marker === '(' && /^[+-]?\d+$/.test(text)) return { type: 'bignum', value: text };
  if (marker === ',' && DOUBLE.test(text))
    return { type: 'double', value: Number(text.replace(/inf/i, 'Infinity')), text };
  throw new ReplySyntaxError(`bad value ${JSON.stringify(marker + text.slice(0, 64))}`);
}

/** Pairs up a flat list of keys and values, which is also how RESP2 sends a map. */
export function toPairs(items: readonly RespValue[]): RespPair[] {
  return Array.from({ length: items.length >> 1 }, (_, i) => [items[2 * i], items[2 * i + 1]]);
}
