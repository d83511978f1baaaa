import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import type { Language } from './languages.ts';
import { Tokenizer } from './tokenizer.ts';

const HEAP_BYTES_PER_WORD = 128;

export interface Tags {
  readonly open: string;
  readonly close: string;
}

export interface Summary {
  readonly fragmentCount: number;
  readonly wordsPerFragment: number;
  readonly separator: string;
}

interface Word {
  readonly start: number;
  readonly end: number;
  readonly isMatch: boolean;
}

/** Marks the words of a query in the texts that it found, and cuts those texts down to the parts around them. */
export class Highlighter {
  readonly #tokenizer = new Tokenizer();
  readonly #matches: ReadonlySet<string>;
  readonly #heap: HeapBudget;

  constructor(matches: ReadonlySet<string>, heap: HeapBudget) {
    this.#matches = matches;
    this.#heap = heap;
  }

  render(text: string, language: Language, tags: Tags = { open: '', close: '' }, summary?: Summary): string {
    const words: Word[] = [];
    this.#tokenizer.forEachWord(text, language, (word, start, end) => {
      const isMatch = this.#matches.has(word.toString());
      this.#heap.borrow(HEAP_BYTES_PER_WORD + (isMatch ? tags.open.length + tags.close.length : 0));
      words.push({ start, end, isMatch });
    });
    if (!summary || words.length === 0) return marked(text, words, 0, text.length, tags);
    const excerptOf = (part: Word[]): string => {
      const end = part.at(-1) === words.at(-1) ? text.length : part[part.length - 1].end;
      return marked(text, part, part[0].start, end, tags).replace(/[\t-\r ]+/g, ' ');
    };
    const fragments = bestFragments(words, summary);
    if (fragments.length === 0) return excerptOf(words.slice(0, summary.fragmentCount * summary.wordsPerFragment));
    this.#heap.borrow(fragments.length * summary.separator.length);
    return fragments.map((fragment) => excerptOf(fragment) + summary.separator).join('');
  }
}

function marked(text: string, words: readonly Word[], from: number, to: number, { open, close }: Tags): string {
  let [result, at] = ['', from];
  for (const { start, end, isMatch } of words) {
    if (!isMatch) continue;
    result += text.slice(at, start) + open + text.slice(start, end) + close;
    at = end;
  }
  return result + text.slice(at, to);
}

/** The runs of words with the most matches, in the text's order. Each has its first match near its middle. */
function bestFragments(words: readonly Word[], { fragmentCount, wordsPerFragment }: Summary): Word[][] {
  const fragments: Word[][] = [];
  for (let at = 0, taken = 0; at < words.length; at = Math.max(at + 1, taken)) {
    if (!words[at].isMatch) continue;
    const first = Math.max(taken, at - (wordsPerFragment >> 1));
    taken = first + wordsPerFragment;
    fragments.push(words.slice(first, taken));
  }
  return fragments
    .map((fragment) => ({ fragment, matchCount: fragment.filter(({ isMatch }) => isMatch).length }))
    .sort((a, b) => b.matchCount - a.matchCount)
    .slice(0, fragmentCount)
    .map(({ fragment }) => fragment)
    .sort((a, b) => a[0].start - b[0].start);
}
