import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { isTruthy, toNumber } from '../aggregate/value.ts';
import type { Schema } from '../schema/schema.ts';
import { findLanguage, type Language } from '../text/languages.ts';
import { Tokenizer } from '../text/tokenizer.ts';
import type { Contents } from './contents.ts';
import type { Kept } from './document-record.ts';
import { FieldValues, IndexingFailure } from './field-values.ts';
import type { StoredKey } from './stored-key.ts';
import { TermWriter } from './term-writer.ts';
import { SOUND, SUFFIX, stemKind } from './vocabulary.ts';

/** The positions between two values of one field, so that no phrase spans them. */
const VALUE_GAP = 100;
/** Bounds the memory that one document takes while it is indexed. */
const MAX_WORDS = 10_000_000;
const NOTHING: Kept = [];

/** All that is read of a key, before anything in the index changes. */
interface Reading {
  readonly fields: readonly FieldValues[];
  readonly score: number;
  readonly language: Language;
}

export function languageOf({ languageAt, definition }: Schema, source: StoredKey): Language {
  const name = languageAt && source.valueAt(languageAt, false);
  return (typeof name === 'string' && findLanguage(name)) || definition.language;
}

/** Puts documents into an index's contents. */
export class Indexer {
  /** By the number of a text field. */
  readonly weights: Float64Array;
  readonly #schema: Schema;
  readonly #contents: Contents;
  readonly #tokenizer = new Tokenizer();
  readonly #terms: TermWriter;
  // Of the text that is being divided.
  #textNumber = 0;
  #linkBits = 0;
  #position = 0;

  constructor(schema: Schema, contents: Contents) {
    this.weights = Float64Array.from(schema.textFields, ({ weight }) => weight);
    this.#schema = schema;
    this.#contents = contents;
    this.#terms = new TermWriter(contents.postings);
  }

  /**
   * Gives an open key a document in the place of `old`, which may be 0, or none if the index's filter turns it away.
   * After an IndexingFailure or an OutOfMemoryError it has none either.
   */
  replace(old: number, source: StoredKey): void {
    const contents = this.#contents;
    let reading: Reading | undefined;
    try {
      reading = this.#read(source);
    } finally {
      if (!reading && old !== 0) contents.remove(old);
    }
    if (!reading) return;
    const document = this.#addRecord(old, source.key, reading);
    try {
      this.#post(document, reading);
    } catch (error) {
      contents.remove(document);
      throw error;
    }
  }

  #read(source: StoredKey): Reading | undefined {
    const { fields, scoreAt, definition } = this.#schema;
    try {
      if (!this.#passesFilter(source)) return undefined;
      return {
        fields: fields.map((field) => new FieldValues(field, source)),
        score: (scoreAt && toNumber(source.valueAt(scoreAt, true))) ?? definition.score,
        language: languageOf(this.#schema, source),
      };
    } catch (error) {
      // A JSON path has given up.
      throw error instanceof CommandError ? new IndexingFailure(undefined, error.message) : error;
    }
  }

  #passesFilter(source: StoredKey): boolean {
    try {
      return !this.#schema.filter || isTruthy(this.#schema.filter(source));
    } catch (error) {
      // Such as a sum with a field that the document lacks.
      if (error instanceof CommandError) return false;
      throw error;
    }
  }

  #addRecord(old: number, key: Slice, { fields, score }: Reading): number {
    const { documents, vectors } = this.#contents;
    const kept = fields.map((values) => (values.numbers.length > 0 ? values.numbers : (values.sortKey ?? NOTHING)));
    const held = [...vectors].map(([position, field]) => {
      const numbers = old === 0 ? [] : documents.numbersOf(old, position);
      kept[position] = numbers;
      return { field, numbers, wanted: fields[position].vectors };
    });
    if (old !== 0) documents.remove(old);
    try {
      for (const { field, numbers, wanted } of held) field.update(numbers, wanted);
      const document = documents.add(key, kept, score);
      for (const { field, numbers } of held) field.setDocument(numbers, document);
      return document;
    } catch (error) {
      for (const { field, numbers } of held) field.remove(numbers);
      throw error;
    }
  }

  #post(document: number, { fields, language }: Reading): void {
    const { documents, postings, missing, tags, numbers, wordDetail } = this.#contents;
    this.#terms.begin();
    this.#position = 0;
    for (const values of fields) {
      const { name, type, flags, position } = values.field;
      if (values.isMissing && flags.has('INDEXMISSING'))
        postings.append(missing.findOrCreate(Slice.of(name)), document);
      if (values.isMissing || flags.has('NOINDEX')) continue;
      if (type === 'TEXT') this.#addWords(values, language);
      for (const value of values.numbers) numbers.get(position)?.add(document, value);
      const vocabulary = tags.get(position);
      const linkBits = flags.has('WITHSUFFIXTRIE') ? 1 << SUFFIX : 0;
      if (vocabulary)
        for (const tag of values.tags()) postings.append(vocabulary.add(Slice.of(tag), linkBits), document);
    }
    this.#terms.write(document, this.weights, wordDetail === 'positions');
    documents.setFrequencies(document, this.#terms.length, this.#terms.maxFrequency);
  }

  #addWords({ field, texts }: FieldValues, language: Language): void {
    const { flags, textNumber, isPhonetic } = field;
    this.#textNumber = textNumber;
    this.#linkBits =
      (flags.has('NOSTEM') ? 0 : 1 << stemKind(language)) |
      (isPhonetic ? 1 << SOUND : 0) |
      (flags.has('WITHSUFFIXTRIE') ? 1 << SUFFIX : 0);
    for (const text of texts) {
      if (text === '' && flags.has('INDEXEMPTY')) this.#addWord(new Slice());
      this.#tokenizer.forEachWord(text, language, this.#addWord);
      this.#position += VALUE_GAP;
    }
  }

  readonly #addWord = (word: Slice): void => {
    if (this.#schema.stopWords.hasBytes(word)) return;
    if (this.#terms.wordCount === MAX_WORDS)
      throw new IndexingFailure(undefined, `A document may have at most ${MAX_WORDS} words`);
    this.#terms.add(this.#contents.words.add(word, this.#linkBits), this.#textNumber, ++this.#position);
  };
}
