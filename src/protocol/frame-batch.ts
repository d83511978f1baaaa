import { ARG_FIELDS, type Args } from './args.ts';
import { type Block, EMPTY_BLOCK } from './block.ts';
import type { Slice } from './slice.ts';

const MAX_FRAMES = 64;
const MAX_ARGS = 512;
/** Keeps every length below the smallest `proto-max-bulk-len`. */
const MAX_LENGTH_DIGITS = 5;

const ZERO = 0x30;
const DOLLAR = 0x24;
const ASTERISK = 0x2a;
const CRLF = 0x0d0a;

/** `readHeader` packs a length with the size of its line, which takes this many bits. */
const LINE_BITS = 4;
const LINE_MASK = (1 << LINE_BITS) - 1;
const NOT_PLAIN = -1;

/**
 * Parses many requests of one block before any of them runs. It takes only plain frames: whole, not huge, and spelt
 * exactly as a RESP writer would. Anything else, errors included, is left to the `RequestParser`.
 */
export class FrameBatch {
  count = 0;
  #block = EMPTY_BLOCK;
  readonly #starts = new Int32Array(MAX_FRAMES);
  readonly #ends = new Int32Array(MAX_FRAMES);
  /** Where each frame's arguments begin in `#fields`, and after the last frame where they end. */
  readonly #firstFields = new Int32Array(MAX_FRAMES + 1);
  readonly #fields = new Int32Array(MAX_ARGS * ARG_FIELDS);

  get isFull(): boolean {
    return this.count === MAX_FRAMES;
  }

  /** Empties it, for frames of this block. */
  reset(block: Block): void {
    this.#block = block;
    this.count = 0;
  }

  /** Adds the frames of a range, up to the first that is not plain or does not fit. */
  scan(start: number, end: number): void {
    for (let at = start; at !== NOT_PLAIN && at < end && !this.isFull; ) at = this.#add(at, end);
  }

  startOf(frame: number): number {
    return this.#starts[frame];
  }

  endOf(frame: number): number {
    return this.#ends[frame];
  }

  /** A frame's first argument. */
  nameOf(frame: number, into: Slice): Slice {
    const start = this.#starts[frame];
    const first = this.#firstFields[frame];
    return into.point(this.#block, start + this.#fields[first], start + this.#fields[first + 1]);
  }

  /** Points arguments at a frame. They are valid until the next `reset`. */
  show(frame: number, args: Args): Args {
    const first = this.#firstFields[frame];
    const count = ((this.#firstFields[frame + 1] - first) / ARG_FIELDS) | 0;
    return args.borrow(this.#block, this.#starts[frame], this.#fields, first, count);
  }

  #add(start: number, end: number): number {
    const { view } = this.#block;
    const fields = this.#fields;
    const frame = this.count;
    const header = readHeader(view, start, end, ASTERISK);
    let field = this.#firstFields[frame];
    const lastField = field + (header >> LINE_BITS) * ARG_FIELDS;
    if (lastField <= field || lastField > MAX_ARGS * ARG_FIELDS) return NOT_PLAIN;
    let at = start + (header & LINE_MASK);
    for (; field < lastField; field += ARG_FIELDS) {
      const line = readHeader(view, at, end, DOLLAR);
      const body = at + (line & LINE_MASK);
      const bodyEnd = body + (line >> LINE_BITS);
      at = bodyEnd + 2;
      if (line === NOT_PLAIN || at > end || view.getUint16(bodyEnd) !== CRLF) return NOT_PLAIN;
      fields[field] = body - start;
      fields[field + 1] = bodyEnd - start;
      fields[field + 2] = 0;
    }
    this.#starts[frame] = start;
    this.#ends[frame] = at;
    this.#firstFields[frame + 1] = lastField;
    this.count = frame + 1;
    return at;
  }
}

/** Reads a line such as "$12\r\n". */
function readHeader(view: DataView, at: number, end: number, type: number): number {
  if (at + 4 > end) return NOT_PLAIN;
  const word = view.getInt32(at);
  let length = ((word >> 16) & 0xff) - ZERO;
  if (word >> 24 !== type || length < 0 || length > 9) return NOT_PLAIN;
  if ((word & 0xffff) === CRLF) return (length << LINE_BITS) | 4;
  for (let digits = 2; length > 0 && digits <= MAX_LENGTH_DIGITS && at + digits + 3 <= end; digits++) {
    const next = view.getInt32(at + digits - 1);
    const digit = ((next >> 16) & 0xff) - ZERO;
    if (digit < 0 || digit > 9) break;
    length = (length * 10 + digit) | 0;
    if ((next & 0xffff) === CRLF) return (length << LINE_BITS) | (digits + 3);
  }
  return NOT_PLAIN;
}
