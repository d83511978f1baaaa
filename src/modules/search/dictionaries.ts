import type { ModuleInput, ModuleOutput } from '../../codec/module-fields.ts';
import { type Steps, step } from '../../codec/steps.ts';
import type { HeapBudget } from '../../engine/memory/heap-budget.ts';
import type { AuxiliaryRecord } from '../../keyspace/auxiliary-record.ts';
import { readList, readText, writeList, writeText } from './schema/rdb-fields.ts';

const HEAP_BYTES_PER_WORD = 96;
const HEAP_BYTES_PER_DICTIONARY = 512;
const NO_WORDS: ReadonlySet<string> = new Set();

/** Named sets of words for FT.SPELLCHECK. They are in no key, and are saved as | name | count | word, score | ... |. */
export class Dictionaries implements AuxiliaryRecord {
  readonly name = 'scdtype00';
  readonly version = 1;
  readonly #byName = new Map<string, Set<string>>();
  readonly #heap: HeapBudget;

  constructor(heap: HeapBudget) {
    this.#heap = heap;
  }

  get hasData(): boolean {
    return this.#byName.size > 0;
  }

  wordsOf(name: string): ReadonlySet<string> {
    return this.#byName.get(name) ?? NO_WORDS;
  }

  /** Returns how many words are new. If the heap has no room for all, it throws and adds none. */
  add(name: string, words: readonly string[]): number {
    const dictionary = this.#byName.get(name) ?? new Set();
    const fresh = [...new Set(words)].filter((word) => !dictionary.has(word));
    if (fresh.length === 0) return 0;
    this.#heap.claim(heapBytesOf(fresh) + (dictionary.size === 0 ? HEAP_BYTES_PER_DICTIONARY + name.length : 0));
    for (const word of fresh) dictionary.add(word);
    this.#byName.set(name, dictionary);
    return fresh.length;
  }

  /** Returns how many of the words it had. */
  delete(name: string, words: readonly string[]): number {
    const dictionary = this.#byName.get(name);
    const deleted = words.filter((word) => dictionary?.delete(word));
    this.#heap.release(heapBytesOf(deleted));
    if (dictionary?.size === 0 && this.#byName.delete(name))
      this.#heap.release(HEAP_BYTES_PER_DICTIONARY + name.length);
    return deleted.length;
  }

  clear(): void {
    for (const [name, words] of this.#byName) this.delete(name, [...words]);
  }

  save(out: ModuleOutput): void {
    writeList(out, this.#byName, ([name, words]) => {
      writeText(out, name);
      writeList(out, words, (word) => {
        writeText(out, word);
        out.double(1);
      });
    });
  }

  *load(input: ModuleInput): Steps<() => void> {
    const readWord = (): string => {
      const word = readText(input);
      input.double();
      return word;
    };
    const loaded: [string, string[]][] = [];
    for (let left = yield* step(() => input.count()); left > 0; left--)
      loaded.push([yield* step(() => readText(input)), yield* readList(input, readWord)]);
    return () => {
      for (const [name, words] of loaded) this.add(name, words);
    };
  }

  *rewrite(): Iterable<string[]> {
    for (const [name, words] of this.#byName) for (const word of words) yield ['FT.DICTADD', name, word];
  }
}

function heapBytesOf(words: readonly string[]): number {
  return words.reduce((bytes, word) => bytes + HEAP_BYTES_PER_WORD + word.length, 0);
}
