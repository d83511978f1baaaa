import type { Slice } from '../../../protocol/slice.ts';
import { sizeAt } from './edit-distance.ts';

const ANY_RUN = -1;
const ANY_CHARACTER = -2;

/** A pattern in which `*` stands for any characters and `?` for one, unless a backslash precedes them. */
export class Wildcard {
  /** What every match starts with. */
  readonly prefix: string;
  /** The longest run of bytes that every match contains. */
  readonly core: string;
  readonly #parts: number[] = [];

  constructor(pattern: string) {
    const runs = [''];
    for (let at = 0; at < pattern.length; at++) {
      if (pattern[at] === '*' || pattern[at] === '?') {
        this.#parts.push(pattern[at] === '*' ? ANY_RUN : ANY_CHARACTER);
        runs.push('');
        continue;
      }
      if (pattern[at] === '\\' && at + 1 < pattern.length) at++;
      this.#parts.push(pattern.charCodeAt(at));
      runs[runs.length - 1] += pattern[at];
    }
    this.prefix = runs[0];
    this.core = runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
  }

  /** The pattern that matches only this text. */
  static escape(text: string): string {
    return text.replace(/[*?\\]/g, '\\$&');
  }

  matches(word: Slice): boolean {
    const parts = this.#parts;
    // Only the last star is ever tried again, with one more character.
    let [part, afterStar, starEnd] = [0, 0, 0];
    for (let at = word.start; at < word.end; ) {
      if (parts[part] === ANY_RUN) {
        afterStar = ++part;
        starEnd = at;
        if (part === parts.length) return true;
      } else if (parts[part] === ANY_CHARACTER || parts[part] === word.block.bytes[at]) {
        at += parts[part++] === ANY_CHARACTER ? sizeAt(word, at) : 1;
      } else {
        if (afterStar === 0) return false;
        starEnd += sizeAt(word, starEnd);
        [part, at] = [afterStar, starEnd];
      }
    }
    while (parts[part] === ANY_RUN) part++;
    return part === parts.length;
  }
}
