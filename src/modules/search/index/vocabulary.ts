import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { lowestBit } from '../../../structures/bits.ts';
import { EditDistance } from '../text/edit-distance.ts';
import { LANGUAGES, type Language, soundOf, stemOf } from '../text/languages.ts';
import type { Wildcard } from '../text/wildcard.ts';
import { ListTree } from './list-tree.ts';
import { NameTree } from './name-tree.ts';
import { GENERATION_BIT, type Postings, STATE } from './postings.ts';
import { TERM_BYTES } from './term-writer.ts';

// Only the words as they are written have posting lists. Their other forms lead to them through links, which are made
// once for each word, not for each occurrence:
//
//     | kind: 1 byte | the stem, sound or suffix | 0 | the word |
//
// A kind is the number of a bit in the word's STATE, which is set once it has its links of that kind.

export const SOUND = LANGUAGES.length + 1;
export const SUFFIX = SOUND + 1;
const MIN_STEMMED_BYTES = 4;
/** A longer word is linked from the empty suffix alone, since all of them would take space by its length squared. */
const MAX_SUFFIXED_BYTES = 64;

export function stemKind(language: Language): number {
  return LANGUAGES.indexOf(language) + 1;
}

/** Is told of a search's work, and may throw to end it. */
interface Limit {
  spend(steps: number): void;
}

/** The words of an index's text fields, or the tags of one field. */
export class Vocabulary extends ListTree {
  readonly #links: NameTree;

  constructor(postings: Postings) {
    super(postings, TERM_BYTES);
    this.#links = new NameTree(postings.arena);
  }

  override get bytes(): number {
    return this.lists.bytes + this.#links.bytes;
  }

  wordOf(term: Pointer): string {
    return this.lists.keyOf(term).toString();
  }

  /** Returns a word's record, which then has links of the kinds whose bits are given. */
  add(word: Slice, kindBits: number): Pointer {
    const { arena } = this.postings;
    const term = this.findOrCreate(word);
    const missingBits = kindBits & ~arena.getInt(term, STATE);
    if (missingBits === 0) return term;
    for (const link of linksOf(word.toString(), missingBits))
      if (this.#links.find(link) === NULL) this.#links.create(link);
    arena.setInt(term, STATE, arena.getInt(term, STATE) | missingBits);
    return term;
  }

  override delete(term: Pointer): void {
    const kindBits = this.postings.arena.getInt(term, STATE) & ~GENERATION_BIT;
    for (const link of linksOf(this.wordOf(term), kindBits)) this.#links.delete(this.#links.find(link));
    super.delete(term);
  }

  /** The words that have this stem or sound. A word is not linked from itself. */
  linkedFrom(kind: number, form: string): Pointer[] {
    return this.#links.size === 0 ? [] : [...this.#followLinks(kind, `${form}\0`)];
  }

  /** With `usesSuffixes`, only words that were added with SUFFIX are found. A word may come more than once. */
  *matching(pattern: Wildcard, usesSuffixes: boolean, limit: Limit): Generator<Pointer> {
    const { prefix, core } = pattern;
    const sources =
      usesSuffixes && core.length > prefix.length
        ? [this.#followLinks(SUFFIX, core), this.#followLinks(SUFFIX, '\0')]
        : [this.lists.startingWith(prefix)];
    for (const source of sources) {
      for (const term of source) {
        limit.spend(this.lists.keyOf(term).length * (1 + core.length));
        if (pattern.matches(this.lists.keyOf(term))) yield term;
      }
    }
  }

  *near(word: string, maxDistance: number, limit: Limit): Generator<Pointer> {
    const { lists } = this;
    const distance = new EditDistance(word, maxDistance);
    for (let term = lists.first(); term !== NULL; ) {
      limit.spend(word.length * lists.keyOf(term).length);
      if (distance.to(lists.keyOf(term)) <= maxDistance && lists.keyOf(term).length > 0) yield term;
      const { hopelessBytes } = distance;
      term = hopelessBytes === 0 ? lists.next(term) : lists.beyond(this.wordOf(term).slice(0, hopelessBytes));
    }
  }

  override *compact(): Walk {
    yield* super.compact();
    yield* this.#links.compact();
  }

  override dispose(steps: number): boolean {
    return super.dispose(steps) && this.#links.dispose(steps);
  }

  *#followLinks(kind: number, start: string): Generator<Pointer> {
    for (const link of this.#links.startingWith(String.fromCharCode(kind) + start)) {
      const key = this.#links.keyOf(link).toString();
      const term = this.lists.find(Slice.of(key.slice(key.indexOf('\0') + 1)));
      if (term !== NULL) yield term;
    }
  }
}

function linksOf(word: string, kindBits: number): Slice[] {
  const links: Slice[] = [];
  for (let rest = kindBits; rest !== 0; rest &= rest - 1) {
    const kind = lowestBit(rest);
    for (const form of formsOf(word, kind)) links.push(Slice.of(`${String.fromCharCode(kind)}${form}\0${word}`));
  }
  return links;
}

function formsOf(word: string, kind: number): string[] {
  const isOrdinary = word.length <= MAX_SUFFIXED_BYTES && !word.includes('\0');
  if (kind === SUFFIX) return isOrdinary ? Array.from(word, (_, start) => word.slice(start)) : [''];
  if (!isOrdinary || (kind !== SOUND && word.length < MIN_STEMMED_BYTES)) return [];
  const form = kind === SOUND ? soundOf(word) : stemOf(word, LANGUAGES[kind - 1]);
  return form === word || form === '' ? [] : [form];
}
