import { Slice } from '../../../protocol/slice.ts';

const DEFAULT_WORDS =
  'a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to was will with';

/** The words that an index leaves out. */
export class StopWords {
  readonly #words: ReadonlySet<string>;
  /** By `outlineOf`: the word with that outline, or null if there are several. Most words need no closer look. */
  readonly #byOutline = new Map<number, Slice | null>();

  constructor(words: readonly string[] = DEFAULT_WORDS.split(' ')) {
    this.#words = new Set(words);
    for (const word of this.#words) {
      const bytes = Slice.of(word);
      this.#byOutline.set(outlineOf(bytes), this.#byOutline.has(outlineOf(bytes)) ? null : bytes);
    }
  }

  has(word: string): boolean {
    return this.#words.has(word);
  }

  hasBytes(word: Slice): boolean {
    const alike = this.#byOutline.get(outlineOf(word));
    return alike === null ? this.has(word.toString()) : alike?.equals(word) === true;
  }
}

function outlineOf(word: Slice): number {
  const { length } = word;
  return ((length & 0x3f) << 24) | (word.byteAt(0) << 16) | (word.byteAt(length >> 1) << 8) | word.byteAt(length - 1);
}
