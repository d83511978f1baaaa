import type { Slice } from '../../protocol/slice.ts';

/** Set in a letter, this bit makes it lower case. */
const CASE_BITS = 0x20202020;
const GOLDEN_RATIO = 0x9e3779b1 | 0;
/** The two ends of a name up to this length are all of it. */
const SHORT_NAME_BYTES = 8;

interface Entry<T> {
  readonly name: string;
  readonly item: T;
  /** Its first and last four bytes, and the case bits of the letters among them. */
  readonly head: number;
  readonly tail: number;
  readonly headCase: number;
  readonly tailCase: number;
  next: Entry<T> | undefined;
}

/** Finds things by a name that arrives as bytes in any letter case, comparing four of them at a time. */
export class NameIndex<T> {
  readonly #buckets: (Entry<T> | undefined)[];
  readonly #shift: number;

  /** The bucket count is a power of two. */
  constructor(bucketCount: number) {
    this.#buckets = new Array(bucketCount).fill(undefined);
    this.#shift = Math.clz32(bucketCount - 1);
  }

  get(name: Slice): T | undefined {
    const { block, start, end } = name;
    const length = end - start;
    const head = length >= 4 ? block.view.getInt32(start, true) : shortWord(name);
    const tail = length > 4 ? block.view.getInt32(end - 4, true) : head;
    for (let entry = this.#buckets[this.#bucketOf(head, tail)]; entry !== undefined; entry = entry.next) {
      if ((head | entry.headCase) !== entry.head || (tail | entry.tailCase) !== entry.tail) continue;
      if (length <= SHORT_NAME_BYTES ? length === entry.name.length : name.is(entry.name)) return entry.item;
    }
    return undefined;
  }

  /** Takes the name in lower case. */
  set(name: string, item: T): void {
    const [head, headCase] = wordsOf(name.slice(0, 4));
    const [tail, tailCase] = wordsOf(name.slice(-4));
    const bucket = this.#bucketOf(head, tail);
    this.#buckets[bucket] = { name, item, head, tail, headCase, tailCase, next: this.#buckets[bucket] };
  }

  delete(name: string): void {
    const bucket = this.#bucketOf(wordsOf(name.slice(0, 4))[0], wordsOf(name.slice(-4))[0]);
    let entry = this.#buckets[bucket];
    this.#buckets[bucket] = undefined;
    for (; entry !== undefined; entry = entry.next) if (entry.name !== name) this.set(entry.name, entry.item);
  }

  #bucketOf(head: number, tail: number): number {
    return Math.imul(Math.imul(head | CASE_BITS, GOLDEN_RATIO) ^ (tail | CASE_BITS), GOLDEN_RATIO) >>> this.#shift;
  }
}

/** Fewer than four bytes, padded with zeros. */
function shortWord({ block: { view }, start, end }: Slice): number {
  if (end - start === 3) return view.getUint16(start, true) | (view.getUint8(start + 2) << 16);
  return end - start === 2 ? view.getUint16(start, true) : end > start ? view.getUint8(start) : 0;
}

/** Up to four characters as a word, and the case bits of its letters. */
function wordsOf(text: string): [word: number, caseBits: number] {
  let word = 0;
  let caseBits = 0;
  for (let i = 0; i < text.length; i++) {
    word |= text.charCodeAt(i) << (i * 8);
    if (text[i] >= 'a' && text[i] <= 'z') caseBits |= CASE_BITS & (0xff << (i * 8));
  }
  return [word, caseBits];
}
