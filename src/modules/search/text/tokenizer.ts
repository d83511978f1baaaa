import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { fromByteString, toByteString } from '../../../protocol/bytes.ts';
import { Slice, toLowerCase } from '../../../protocol/slice.ts';
import { isUtf8 } from '../../../protocol/utf8.ts';
import { isWordByte, lowerCase } from './folding.ts';
import type { Language } from './languages.ts';

const BACKSLASH = 0x5c;
const KEPT_BYTES = 64 * 1024;
/** The segmenter takes time for the whole of its input at each word, so it is given a long run in parts. */
const MAX_SEGMENTED_CHARS = 1024;

/** A word in lower case, borrowed, and where it stands in its text. */
export type WordVisitor = (word: Slice, start: number, end: number) => void;

let segmenter: Intl.Segmenter | undefined;

/** Divides texts into words. */
export class Tokenizer {
  readonly #word = new ByteBuffer();

  forEachWord(text: string, language: Language, visit: WordVisitor): void {
    const word = this.#word;
    word.length = 0;
    word.reserve(text.length);
    const { bytes } = word.block;
    for (let at = 0; at < text.length; at++) {
      const start = at;
      let length = 0;
      let allBits = 0;
      for (; at < text.length; at++) {
        let byte = text.charCodeAt(at);
        if (!isWordByte(byte)) {
          if (byte !== BACKSLASH || at + 1 === text.length) break;
          byte = text.charCodeAt(++at);
        }
        allBits |= byte;
        bytes[length++] = toLowerCase(byte);
      }
      if (length === 0) continue;
      word.length = length;
      if (allBits <= 0x7f) visit(word.contents(), start, at);
      else if (language === 'chinese' && isUtf8(word.contents())) segment(word.contents().toString(), start, visit);
      else visit(Slice.of(lowerCase(word.contents().toString())), start, at);
    }
    if (word.capacity > KEPT_BYTES) word.release();
  }
}

/** Finds the words in a run of Chinese, which has no spaces between them. */
export function segment(run: string, start: number, visit: WordVisitor): void {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  let at = start;
  for (const [part] of fromByteString(run).matchAll(new RegExp(`.{1,${MAX_SEGMENTED_CHARS}}`, 'gsu'))) {
    for (const { segment, isWordLike } of segmenter.segment(part)) {
      const bytes = toByteString(segment);
      if (isWordLike) visit(Slice.of(lowerCase(bytes)), at, at + bytes.length);
      at += bytes.length;
    }
  }
}
