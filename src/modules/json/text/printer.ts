import type { Block } from '../../../protocol/block.ts';
import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { writeLatin1 } from '../../../protocol/bytes.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../../../protocol/json-punctuation.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../../structures/arena/pointer.ts';
import { bigString, Kind, kindOf, linksOf, NODE_HEAD_BYTES, nodeBytes, TREE } from '../storage/allocations.ts';
import {
  ARRAY,
  BIG_OBJECT,
  BIG_STRING,
  FALSE,
  floatAt,
  INTEGER_TEXT,
  isBig,
  JSON_NULL,
  linkAt,
  MAX_TEXT_BYTES,
  MAX_TEXT_PER_BYTE,
  OBJECT,
  SIZED_HEAD_BYTES,
  STRING,
  skip,
  TEXT_LENGTH_MASK,
  TRUE,
} from '../storage/encoding.ts';
import type { JsonNode } from '../storage/node.ts';
import { emptyScratch } from '../storage/scratch.ts';
import { arePlain, ESCAPE_LETTERS, ESCAPED_CHARACTERS, needsEscape } from './escapes.ts';
import { floatText } from './floats.ts';

/** For the brackets around a path's matches. */
const SPARE_BYTES = 1024;
const TOO_LONG = new CommandError('ERR the JSON text of the reply would be longer than 512 MB');
/** A big string is escaped so many bytes at a time. */
export const STRING_PIECE_BYTES = 16 * 1024;

/** Takes the place of a big value in the text, for whoever prints that later. */
export interface Gap {
  readonly offset: number;
  readonly tag: number;
  readonly target: Pointer;
}

/** Prints stored values as JSON without white space. */
export class Printer {
  readonly buffer = new ByteBuffer();
  readonly #arena: Arena;
  #gaps: Gap[] | undefined;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  clear(): void {
    emptyScratch(this.buffer);
  }

  value(node: JsonNode): void {
    this.#run(node.block, node.at, node.end, false);
    this.buffer.length--;
  }

  /** Prints the entries of a run, but for its big values. */
  runWithGaps({ block, start, end }: Slice, isObject: boolean): Gap[] {
    const gaps: Gap[] = [];
    this.#gaps = gaps;
    this.#run(block, start, end, isObject);
    this.#gaps = undefined;
    if (end > start) this.buffer.length--;
    return gaps;
  }

  /** White space or punctuation. */
  raw(text: string): void {
    this.#reserve(text.length);
    this.buffer.appendText(text);
  }

  quoted(string: Slice): void {
    this.raw('"');
    for (let at = string.start; at < string.end; at += STRING_PIECE_BYTES)
      this.escaped(string.block, at, Math.min(string.end, at + STRING_PIECE_BYTES));
    this.raw('"');
  }

  escaped({ bytes, view }: Block, start: number, end: number): void {
    this.#reserve(MAX_TEXT_PER_BYTE * (end - start));
    const out = this.buffer.block;
    let to = this.buffer.length;
    for (let at = start; at < end; ) {
      if (at + 4 <= end && arePlain(view.getInt32(at, true))) {
        out.view.setInt32(to, view.getInt32(at, true), true);
        at += 4;
        to += 4;
      } else if (needsEscape(bytes[at])) {
        to = writeEscape(out.bytes, to, bytes[at++]);
      } else {
        out.bytes[to++] = bytes[at++];
      }
    }
    this.buffer.length = to;
  }

  /** Puts a comma after every entry, also the last. */
  #run(block: Block, start: number, end: number, isObject: boolean): void {
    const { buffer } = this;
    const { bytes, view } = block;
    let separator = isObject ? COLON : COMMA;
    const alternation = isObject ? COLON ^ COMMA : 0;
    for (let at = start; at < end; ) {
      this.#reserve(MAX_TEXT_PER_BYTE * (end - at));
      const out = buffer.block;
      const outBytes = out.bytes;
      let to = buffer.length;
      // Short strings and numbers are stored as they print.
      for (; at < end && bytes[at] < JSON_NULL; separator ^= alternation) {
        const isString = bytes[at] < INTEGER_TEXT;
        const last = at + (isString ? bytes[at] : bytes[at] & TEXT_LENGTH_MASK);
        if (isString) outBytes[to++] = QUOTE;
        for (at++; at + 3 <= last; at += 4, to += 4) out.view.setInt32(to, view.getInt32(at, true), true);
        while (at <= last) outBytes[to++] = bytes[at++];
        if (isString) outBytes[to++] = QUOTE;
        outBytes[to++] = separator;
      }
      buffer.length = to;
      if (at === end) return;
      this.#other(block, at);
      buffer.appendByte(separator);
      separator ^= alternation;
      at = skip(bytes, at);
    }
  }

  #other(block: Block, at: number): void {
    const { buffer } = this;
    const tag = block.bytes[at];
    if (tag <= TRUE) {
      buffer.appendText(tag === TRUE ? 'true' : tag === FALSE ? 'false' : 'null');
    } else if (tag >= ARRAY) {
      buffer.appendByte(tag === OBJECT ? OPEN_BRACE : OPEN_BRACKET);
      this.#run(block, at + SIZED_HEAD_BYTES, skip(block.bytes, at), tag === OBJECT);
      this.#close(tag === OBJECT);
    } else if (tag === STRING) {
      buffer.appendByte(QUOTE);
      this.escaped(block, at + SIZED_HEAD_BYTES, skip(block.bytes, at));
      buffer.appendByte(QUOTE);
    } else if (isBig(tag)) {
      this.#big(tag, linkAt(block, at));
    } else {
      buffer.appendText(floatText(floatAt(block, at)));
    }
  }

  #big(tag: number, target: Pointer): void {
    if (this.#gaps) return void this.#gaps.push({ offset: this.buffer.length, tag, target });
    if (tag === BIG_STRING) return this.quoted(bigString(this.#arena, target, new Slice()));
    this.buffer.appendByte(tag === BIG_OBJECT ? OPEN_BRACE : OPEN_BRACKET);
    this.#tree(this.#arena.getPointer(target, TREE), tag === BIG_OBJECT);
    this.#close(tag === BIG_OBJECT);
  }

  #tree(node: Pointer, isObject: boolean): void {
    const arena = this.#arena;
    const block = arena.block(node);
    if (kindOf(arena, node) === Kind.leaf)
      this.#run(block, byteOffset(node) + NODE_HEAD_BYTES, byteOffset(node) + nodeBytes(arena, node), isObject);
    else for (const link of linksOf(arena, node)) this.#tree(block.view.getInt32(link, true) as Pointer, isObject);
  }

  #close(isObject: boolean): void {
    const { buffer } = this;
    if (buffer.block.bytes[buffer.length - 1] === COMMA) buffer.length--;
    buffer.appendByte(isObject ? CLOSE_BRACE : CLOSE_BRACKET);
  }

  #reserve(bytes: number): void {
    if (this.buffer.length > MAX_TEXT_BYTES + SPARE_BYTES) {
      this.clear();
      throw TOO_LONG;
    }
    this.buffer.reserve(bytes);
  }
}

function writeEscape(out: Uint8Array, at: number, byte: number): number {
  const index = ESCAPED_CHARACTERS.indexOf(String.fromCharCode(byte));
  out[at] = BACKSLASH;
  if (index < 0) return at + 1 + writeLatin1(out, `u${byte.toString(16).padStart(4, '0')}`, at + 1);
  out[at + 1] = ESCAPE_LETTERS.charCodeAt(index);
  return at + 2;
}
