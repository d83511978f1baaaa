import { Slice } from '../../../protocol/slice.ts';
import { characterBytes, codePointAt } from '../../../protocol/utf8.ts';

/** Measures words against one, by the characters that must be inserted, deleted or replaced. */
export class EditDistance {
  /**
   * After a word that was too far: the length in bytes of its start that already rules out any word. It is 0 if a
   * longer word with the same start may yet be near enough.
   */
  hopelessBytes = 0;
  readonly #wanted: number[] = [];
  readonly #limit: number;
  readonly #row: Int32Array;

  constructor(wanted: string, limit: number) {
    const word = Slice.of(wanted);
    for (let at = word.start; at < word.end; at += sizeAt(word, at)) this.#wanted.push(characterAt(word, at));
    this.#limit = limit;
    this.#row = new Int32Array(this.#wanted.length + 1);
  }

  /** The distance to a word, or to the nearest of its starts. Infinity if that is beyond the limit. */
  to(word: Slice, orItsStart = false): number {
    const [wanted, row] = [this.#wanted, this.#row];
    for (let i = 0; i < row.length; i++) row[i] = i;
    let distance = wanted.length;
    this.hopelessBytes = 0;
    for (let at = word.start; at < word.end && this.hopelessBytes === 0; ) {
      const character = characterAt(word, at);
      const isWellFormed = characterBytes(word.block.bytes, at, word.end) > 0;
      at += sizeAt(word, at);
      let diagonal = row[0]++;
      let least = row[0];
      for (let i = 1; i < row.length; i++) {
        const replaced = diagonal + (wanted[i - 1] === character ? 0 : 1);
        diagonal = row[i];
        row[i] = Math.min(replaced, diagonal + 1, row[i - 1] + 1);
        least = Math.min(least, row[i]);
      }
      distance = orItsStart ? Math.min(distance, row[wanted.length]) : row[wanted.length];
      // A stray byte may be the start of a whole character in the next word.
      if (least > this.#limit && isWellFormed) this.hopelessBytes = at - word.start;
    }
    return distance <= this.#limit ? distance : Infinity;
  }
}

/** A byte that is not UTF-8 counts as a character. */
export function sizeAt({ block, end }: Slice, at: number): number {
  return characterBytes(block.bytes, at, end) || 1;
}

function characterAt(word: Slice, at: number): number {
  return codePointAt(word.block.bytes, at, sizeAt(word, at));
}
