import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { shown } from '../arg-reader.ts';
import { type Detail, type FieldMask, PostingReader } from '../index/posting-reader.ts';
import type { SearchIndex } from '../index/search-index.ts';
import { SOUND, stemKind, type Vocabulary } from '../index/vocabulary.ts';
import type { Field } from '../schema/definition.ts';
import { lowerCase } from '../text/folding.ts';
import { soundOf, stemOf } from '../text/languages.ts';
import { Wildcard } from '../text/wildcard.ts';
import { Or } from './logic-matchers.ts';
import type { Matcher, Run } from './matcher.ts';
import type { QueryOptions } from './options.ts';
import { AnyTerm, Term } from './term-matchers.ts';
import type { Scope, Spelling } from './tree.ts';

const HEAP_BYTES_PER_TERM = 384;
const HEAP_BYTES_PER_PATTERN_BYTE = 64;
/** In a list up to this long, the documents that are gone are counted. In a longer one their share is estimated. */
const MAX_COUNTED_ENTRIES = 256;

/** Finds the posting lists that a query's words and tags stand for. */
export class TermPlanner {
  /** If this is set, it gets every word that is looked for. */
  words: Set<string> | undefined = undefined;
  readonly #index: SearchIndex;
  readonly #options: QueryOptions;
  readonly #run: Run;

  constructor(index: SearchIndex, options: QueryOptions, run: Run) {
    this.#index = index;
    this.#options = options;
    this.#run = run;
  }

  text(spelling: Spelling, scope: Scope, isPhonetic: boolean | undefined): Matcher {
    const { schema, contents, synonyms } = this.#index;
    const { words } = contents;
    const fields = scope ?? schema.textFields;
    const usesSuffixes = fields.every(({ flags }) => flags.has('WITHSUFFIXTRIE'));
    const alternatives = [this.#anyWord(this.#expand(words, spelling, usesSuffixes), fields)];
    if (spelling.form === 'word' && !this.#options.isVerbatim) {
      const { text } = spelling;
      const language = this.#options.language ?? schema.definition.language;
      const stem = stemOf(text, language);
      const stemmed = fields.filter(({ flags }) => !flags.has('NOSTEM'));
      const spoken = fields.filter((field) => field.isPhonetic && isPhonetic !== false);
      if (isPhonetic && spoken.length === 0) throw new CommandError('field does not support phonetics');
      alternatives.push(
        this.#anyWord(words.linkedFrom(stemKind(language), stem), stemmed, true),
        // As in Redis, the bare stem is also found in fields that are not stemmed.
        this.#anyWord(stem === text || stemmed.length === 0 ? [] : this.#find(words, [stem]), fields),
        this.#anyWord(spoken.length === 0 ? [] : words.linkedFrom(SOUND, soundOf(text)), spoken, true),
        this.#anyWord(this.#find(words, synonyms.of(text)), fields, true),
      );
    }
    return this.anyOf(alternatives.filter((matcher) => matcher !== undefined));
  }

  tags({ position, flags }: Field, spellings: readonly Spelling[]): Matcher {
    const vocabulary = this.#index.contents.tags.get(position) as Vocabulary;
    const lists = spellings.flatMap((spelling) => {
      const text = flags.has('CASESENSITIVE') ? spelling.text : lowerCase(spelling.text);
      return this.#expand(vocabulary, { ...spelling, text }, flags.has('WITHSUFFIXTRIE'));
    });
    return this.#anyList([...new Set(lists)], 'none', undefined, false) ?? this.anyOf([]);
  }

  missing({ name }: Field): Matcher {
    const list = this.#index.contents.missing.lists.find(Slice.of(name));
    const matcher = this.#anyList(list === NULL ? [] : [list], 'none', undefined, false) ?? this.anyOf([]);
    matcher.weight = 0;
    return matcher;
  }

  anyOf(matchers: readonly Matcher[]): Matcher {
    return matchers.length === 1 ? matchers[0] : new Or(this.#run, matchers);
  }

  #find({ lists }: Vocabulary, words: Iterable<string>): Pointer[] {
    return Array.from(words, (word) => lists.find(Slice.of(word))).filter((list) => list !== NULL);
  }

  #expand(vocabulary: Vocabulary, spelling: Spelling, usesSuffixes: boolean): Pointer[] {
    const { form, text } = spelling;
    const { maxExpansions, minPrefixBytes } = this.#options;
    if (form === 'word' || form === 'exact') return this.#find(vocabulary, [text]);
    if (form !== 'fuzzy' && form !== 'wildcard' && text.length < minPrefixBytes) return [];
    this.#run.heap.borrow(text.length * HEAP_BYTES_PER_PATTERN_BYTE);
    const found =
      spelling.form === 'fuzzy'
        ? vocabulary.near(text, spelling.distance, this.#run.limit)
        : vocabulary.matching(new Wildcard(patternOf(spelling)), usesSuffixes, this.#run.limit);
    const lists = new Set<Pointer>();
    for (const list of found) {
      if (lists.add(list).size <= maxExpansions) continue;
      throw new CommandError(
        `Max prefix expansions limit was reached: \`${shown(text)}\` stands for more than ${maxExpansions} words. The setting search-max-prefix-expansions is that limit.`,
      );
    }
    this.#run.heap.borrow(lists.size * 8);
    return [...lists];
  }

  #anyWord(lists: readonly Pointer[], fields: readonly Field[], areOneWord = false): Matcher | undefined {
    if (lists.length === 0 || fields.length === 0) return undefined;
    const { schema, contents } = this.#index;
    if (this.words) for (const list of lists) this.words.add(contents.words.wordOf(list));
    let mask: FieldMask;
    if (fields !== schema.textFields && !schema.definition.flags.has('NOFIELDS')) {
      mask = new Uint8Array(schema.textFields.length);
      for (const { type, textNumber } of fields) if (type === 'TEXT') mask[textNumber] = 1;
    }
    return this.#anyList(lists, contents.wordDetail, mask?.includes(0) ? mask : undefined, areOneWord);
  }

  #anyList(lists: readonly Pointer[], detail: Detail, fields: FieldMask, areOneWord: boolean): Matcher | undefined {
    const run = this.#run;
    const { postings } = this.#index.contents;
    run.heap.borrow(lists.length * HEAP_BYTES_PER_TERM);
    let total = 0;
    const terms = lists.map((list) => {
      const term = new Term(run, new PostingReader(postings, list, detail), postings.count(list), fields);
      const count = this.#documentCount(list, detail);
      term.rarity = run.scorer.rarity(count);
      total += count;
      return term;
    });
    if (terms.length <= 1) return terms[0];
    const any = new AnyTerm(run, terms);
    if (areOneWord) any.sharedRarity = run.scorer.rarity(Math.min(total, run.documents.count));
    return any;
  }

  #documentCount(list: Pointer, detail: Detail): number {
    const { contents } = this.#index;
    const { postings, documents } = contents;
    const entryCount = postings.count(list);
    if (documents.gapCount === 0 && !postings.holdsOldNumbers(list)) return entryCount;
    if (entryCount <= MAX_COUNTED_ENTRIES) return contents.countDocuments(list, detail);
    return Math.min(documents.count, (entryCount * documents.count) / Math.max(1, documents.end - 1));
  }
}

function patternOf({ form, text }: Spelling): string {
  if (form === 'wildcard') return text;
  return `${form === 'prefix' ? '' : '*'}${Wildcard.escape(text)}${form === 'suffix' ? '' : '*'}`;
}
