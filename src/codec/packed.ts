import { type Int64, joinWords, parseInt64 } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import * as elements from '../structures/packs/listpack-element.ts';
import { withUsualTrailers } from './narrow-trailers.ts';
import { demand } from './rdb-error.ts';

// The encodings that keep many elements in one string. Nothing in them is believed unchecked.

const TERMINATOR = 0xff;
const UNKNOWN_COUNT = 0xffff;
const LISTPACK_HEADER_BYTES = 6;
const ZIPLIST_HEADER_BYTES = 10;
const INTSET_HEADER_BYTES = 8;
/** In a ziplist or zipmap, says that a length takes four more bytes. */
const LONG_LENGTH = 254;
/** The bytes of a ziplist's integer, by its tag. */
const ZIPLIST_WIDTHS: Readonly<Record<number, number>> = { 192: 2, 208: 4, 224: 8, 240: 3, 254: 1 };

/** A listpack from outside. Opening it checks its structure, after which it can be walked. */
export class CheckedListpack {
  count = 0;
  /** Whether every element has the form that respite would give it, on which searching relies. */
  isCanonical = true;
  readonly #pack = new Slice();
  readonly #elements = [new Slice(), new Slice()];
  #at = 0;

  get isAtEnd(): boolean {
    return this.#at === this.#pack.end - 1;
  }

  /** If the listpack has Redis 8.8's narrow trailers, the slice is pointed at a copy that has the usual ones. */
  open(listpack: Slice): this {
    const { block, start, end, length } = listpack;
    const { bytes, view } = block;
    const last = end - 1;
    const isFramed = length > LISTPACK_HEADER_BYTES && view.getUint32(start, true) === length;
    demand(isFramed && bytes[last] === TERMINATOR, 'corrupt listpack');
    this.count = 0;
    this.isCanonical = true;
    for (let at = start + LISTPACK_HEADER_BYTES; at < last; this.count++) {
      const size = elements.checkedSizeAt(block, at, last);
      if (size <= 0) {
        const copy = withUsualTrailers(listpack, LISTPACK_HEADER_BYTES);
        return this.open(listpack.point(copy.block, copy.start, copy.end));
      }
      const element = elements.isIntegerAt(block, at) ? undefined : elements.readAt(block, at, this.#elements[0]);
      if (element && parseInt64(element) !== undefined) this.isCanonical = false;
      if (elements.encodedSize(element ?? elements.integerAt(block, at)) !== size) this.isCanonical = false;
      at += size;
    }
    const stored = view.getUint16(start + 4, true);
    demand(stored === UNKNOWN_COUNT || stored === this.count, 'corrupt listpack');
    return this.reopen(this.#pack.point(block, start, end));
  }

  /** Starts at the first element of a listpack that is known to be well formed. */
  reopen({ block, start, end }: Slice): this {
    this.#pack.point(block, start, end);
    this.#at = start + LISTPACK_HEADER_BYTES;
    return this;
  }

  /** Valid until its slot is used again. */
  next(slot: 0 | 1 = 0): Slice {
    return elements.readAt(this.#pack.block, this.#advance(), this.#elements[slot]);
  }

  nextInteger(): Int64 {
    const at = this.#advance();
    demand(elements.isIntegerAt(this.#pack.block, at), 'listpack element is no integer');
    return elements.integerAt(this.#pack.block, at);
  }

  #advance(): number {
    demand(!this.isAtEnd, 'listpack ends too soon');
    const at = this.#at;
    this.#at += elements.sizeAt(this.#pack.block, at);
    return at;
  }
}

/** Walks the bytes before a terminator. */
class Walk {
  at: number;
  readonly #packed: Slice;
  readonly #reason: string;

  constructor(packed: Slice, headerBytes: number, reason: string) {
    demand(packed.length > headerBytes && packed.byteAt(packed.length - 1) === TERMINATOR, reason);
    this.at = packed.start + headerBytes;
    this.#packed = packed;
    this.#reason = reason;
  }

  get isAtEnd(): boolean {
    return this.at === this.#packed.end - 1;
  }

  skip(count: number): number {
    this.at += count;
    demand(this.at < this.#packed.end, this.#reason);
    return this.at - count;
  }

  byte(): number {
    return this.#packed.block.bytes[this.skip(1)];
  }

  length(): number {
    const first = this.byte();
    demand(first !== TERMINATOR, this.#reason);
    return first < LONG_LENGTH ? first : this.#packed.block.view.getUint32(this.skip(4), true);
  }

  string(length: number): Slice {
    return new Slice(this.#packed.block, this.skip(length), this.at);
  }
}

/** | total bytes: 4 | last entry: 4 | count: 2 | entries, each starting with the size of the one before | 0xff | */
export function ziplistElements(ziplist: Slice): Slice[] {
  const reason = 'corrupt ziplist';
  const { block, start } = ziplist;
  const walk = new Walk(ziplist, ZIPLIST_HEADER_BYTES, reason);
  const found: Slice[] = [];
  let previous = walk.at;
  while (!walk.isAtEnd) {
    const entry = walk.at;
    demand(walk.length() === entry - previous, reason);
    previous = entry;
    const tag = walk.byte();
    if (tag < 0x40) found.push(walk.string(tag));
    else if (tag < 0x80) found.push(walk.string(((tag & 0x3f) << 8) | walk.byte()));
    else if (tag < 0xc0) found.push(walk.string(block.view.getUint32(walk.skip(4))));
    else if (tag > 0xf0 && tag < 0xfe) found.push(Slice.of(String(tag - 0xf1)));
    else {
      const width = ZIPLIST_WIDTHS[tag];
      demand(width, reason);
      found.push(Slice.of(String(integerOf(ziplist, walk.skip(width), width))));
    }
  }
  const count = block.view.getUint16(start + 8, true);
  demand(block.view.getUint32(start, true) === ziplist.length, reason);
  demand(found.length === 0 || block.view.getUint32(start + 4, true) === previous - start, reason);
  demand(count === UNKNOWN_COUNT || count === found.length, reason);
  return found;
}

/** | count | length, field, length, spare bytes, value and those bytes | ... | 0xff | */
export function zipmapElements(zipmap: Slice): Slice[] {
  const walk = new Walk(zipmap, 1, 'corrupt zipmap');
  const found: Slice[] = [];
  while (!walk.isAtEnd) {
    found.push(walk.string(walk.length()));
    const length = walk.length();
    const spareBytes = walk.byte();
    found.push(walk.string(length));
    walk.skip(spareBytes);
  }
  demand(zipmap.byteAt(0) >= LONG_LENGTH || zipmap.byteAt(0) * 2 === found.length, 'corrupt zipmap');
  return found;
}

/** Checks an intset, shows its members, and returns how many they are. */
export function walkIntset(intset: Slice, visit?: (member: Int64) => void): number {
  const { block, start, end, length } = intset;
  demand(length >= INTSET_HEADER_BYTES, 'corrupt intset');
  const width = block.view.getUint32(start, true);
  const count = block.view.getUint32(start + 4, true);
  demand(
    (width === 2 || width === 4 || width === 8) && INTSET_HEADER_BYTES + width * count === length,
    'corrupt intset',
  );
  let previous: Int64 = Number.NEGATIVE_INFINITY;
  for (let at = start + INTSET_HEADER_BYTES; at < end; at += width) {
    const member = integerOf(intset, at, width);
    demand(member > previous, 'intset out of order');
    visit?.(member);
    previous = member;
  }
  return count;
}

export function inPairs(elements: readonly Slice[], visit: (first: Slice, second: Slice) => void): void {
  demand(elements.length % 2 === 0, 'odd number of elements in a list of pairs');
  for (let i = 0; i < elements.length; i += 2) visit(elements[i], elements[i + 1]);
}

function integerOf({ block: { view } }: Slice, at: number, width: number): Int64 {
  if (width === 1) return view.getInt8(at);
  if (width === 2) return view.getInt16(at, true);
  if (width === 3) return (view.getInt8(at + 2) << 16) | view.getUint16(at, true);
  return width === 4 ? view.getInt32(at, true) : joinWords(view.getInt32(at + 4, true), view.getInt32(at, true));
}
