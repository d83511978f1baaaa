import type { ModuleInput, ModuleOutput } from '../../../codec/module-fields.ts';
import { RdbError } from '../../../codec/rdb-error.ts';
import { type Steps, step } from '../../../codec/steps.ts';
import { Slice } from '../../../protocol/slice.ts';
import { isStatic } from '../../json/api.ts';
import { blobBytes } from '../../vectors/blobs.ts';
import { shown } from '../arg-reader.ts';
import { LANGUAGES } from '../text/languages.ts';
import { Synonyms } from '../text/synonyms.ts';
import {
  type Definition,
  FIELD_TYPES,
  type Field,
  type FieldFlag,
  type FieldOptions,
  type IndexFlag,
  METRICS,
  VECTOR_TYPES,
  type VectorOptions,
} from './definition.ts';
import { emptyDefinition, flatVectors, MAX_FIELDS, plainField } from './grammar.ts';

// One index, as Redis stores it. Its contents are not stored: they are made again from the keys.
//
//     | name | flags | fields | key type | prefixes | filter | language, score and payload fields | score | language |
//     | INDEXALL | stop words, if flagged | synonyms, if flagged | idle time | aliases |

export const OLDEST_VERSION = 22;
const WITH_INDEXALL = 24;
/** From here on a vector field has no capacity, and a graph has its epsilon. */
export const WRITTEN_VERSION = 25;
export const NEWEST_VERSION = 27;

/** An index has these bits unless it has the flag. */
const STORED_BITS: [IndexFlag, number][] = [
  ['NOOFFSETS', 0x01],
  ['NOFIELDS', 0x02],
  ['NOFREQS', 0x10],
  ['NOHL', 0x40],
];
const IndexBit = {
  stopWords: 0x08,
  numbers: 0x20,
  wide: 0x80,
  synonyms: 0x100,
  temporary: 0x200,
  phonetic: 0x400,
  skipsScan: 0x1000,
  fieldAlias: 0x4000,
  vectors: 0x8000,
  nonEmpty: 0x80000,
};
const FIELD_BITS: [FieldFlag, number][] = [
  ['SORTABLE', 0x01],
  ['NOSTEM', 0x02],
  ['NOINDEX', 0x04],
  ['UNF', 0x20],
  ['WITHSUFFIXTRIE', 0x40],
  ['INDEXEMPTY', 0x100],
  ['INDEXMISSING', 0x200],
];
const PHONETIC_BIT = 0x08;
const GEOSHAPE_BIT = 0x20;
const TagBit = { caseSensitive: 1, usual: 6 };
const Algorithm = { flat: 0, graph: 1, tiered: 2 };
/** Redis needs a wide schema for more text fields than this. */
const NARROW_TEXT_FIELDS = 32;
const NOT_TEMPORARY_MS = -1000;

export interface StoredIndex<F extends FieldOptions = FieldOptions> {
  readonly definition: Definition<F>;
  readonly synonyms: Synonyms;
  readonly aliases: Iterable<string>;
}

/** Redis stores the zero byte that ends a C string. */
export function writeText(out: ModuleOutput, text: string): void {
  out.string(Slice.of(`${text}\0`));
}

export function readText(input: ModuleInput): string {
  return input.string().toString().slice(0, -1);
}

export function writeList<Item>(out: ModuleOutput, items: Iterable<Item>, write: (item: Item) => void): void {
  const all = [...items];
  out.integer(all.length);
  for (const item of all) write(item);
}

export function* readList<Item>(input: ModuleInput, read: () => Item, max?: number): Steps<Item[]> {
  const items: Item[] = [];
  for (let left = yield* step(() => input.count(max)); left > 0; left--) items.push(yield* step(read));
  return items;
}

export function writeIndex(out: ModuleOutput, { definition, synonyms, aliases }: StoredIndex<Field>): void {
  const writeTexts = (texts: Iterable<string>): void => writeList(out, texts, (text) => writeText(out, text));
  const sortable = definition.fields.filter(({ flags }) => flags.has('SORTABLE'));
  writeText(out, definition.name);
  out.integer(indexBitsOf(definition, synonyms));
  writeList(out, definition.fields, (field) => writeField(out, field, sortable.indexOf(field)));
  writeText(out, definition.keyType);
  writeTexts(definition.prefixes);
  for (const text of [definition.filter, definition.languageField, definition.scoreField, definition.payloadField])
    writeOptional(out, text);
  out.double(definition.score);
  out.integer(LANGUAGES.indexOf(definition.language));
  out.integer(Number(definition.indexesAll));
  if (definition.stopWords) writeList(out, definition.stopWords, (word) => out.string(Slice.of(word)));
  if (synonyms.groupsByWord.size > 0)
    writeList(out, synonyms.groupsByWord, ([word, groups]) => {
      writeText(out, word);
      writeTexts(groups);
    });
  out.integer(definition.idleSeconds === undefined ? NOT_TEMPORARY_MS : definition.idleSeconds * 1000);
  writeTexts(aliases);
}

function indexBitsOf({ flags, fields, stopWords, idleSeconds }: Definition, synonyms: Synonyms): number {
  const isWide = flags.has('MAXTEXTFIELDS') || fields.filter(({ type }) => type === 'TEXT').length > NARROW_TEXT_FIELDS;
  const conditions: Record<keyof typeof IndexBit, boolean> = {
    stopWords: stopWords !== undefined,
    numbers: true,
    wide: isWide,
    synonyms: synonyms.groupsByWord.size > 0,
    temporary: idleSeconds !== undefined,
    phonetic: fields.some(({ isPhonetic }) => isPhonetic),
    skipsScan: flags.has('SKIPINITIALSCAN'),
    fieldAlias: fields.some(({ name, identifier }) => name !== identifier),
    vectors: fields.some(({ vector }) => vector),
    nonEmpty: fields.some((field) => !field.flags.has('INDEXEMPTY')),
  };
  let bits = 0;
  for (const [name, bit] of Object.entries(IndexBit)) if (conditions[name as keyof typeof IndexBit]) bits |= bit;
  for (const [flag, bit] of STORED_BITS) if (!flags.has(flag)) bits |= bit;
  return bits;
}

function writeOptional(out: ModuleOutput, text: string | undefined): void {
  out.integer(Number(text !== undefined));
  if (text !== undefined) writeText(out, text);
}

function writeField(out: ModuleOutput, field: Field, sortPosition: number): void {
  const { name, identifier, type, flags, vector, location } = field;
  writeText(out, name);
  writeOptional(out, identifier === name ? undefined : identifier);
  out.integer(1 << FIELD_TYPES.indexOf(type));
  out.integer(
    FIELD_BITS.reduce((bits, [flag, bit]) => bits | (flags.has(flag) ? bit : 0), field.isPhonetic ? PHONETIC_BIT : 0),
  );
  out.integer(sortPosition);
  if (type === 'TEXT') {
    out.integer(field.textNumber);
    out.double(field.weight);
  } else if (type === 'TAG') {
    out.integer(TagBit.usual | (flags.has('CASESENSITIVE') ? TagBit.caseSensitive : 0));
    out.string(Slice.of(field.separator || '\0'));
  } else if (vector) writeVector(out, vector, location.path !== undefined && !isStatic(location.path));
}

function writeVector(out: ModuleOutput, vector: VectorOptions, isMultiple: boolean): void {
  const isGraph = vector.algorithm === 'HNSW';
  const numbers = [
    blobBytes(vector),
    ...(isGraph ? [Algorithm.tiered, Algorithm.graph, 0] : [Algorithm.flat]),
    ...[VECTOR_TYPES.indexOf(vector.type), vector.dimensions, METRICS.indexOf(vector.metric), Number(isMultiple)],
    ...(isGraph ? [vector.m, vector.efConstruction, vector.efRuntime] : []),
  ];
  for (const number of numbers) out.integer(number);
  if (isGraph) out.double(vector.epsilon);
}

/** What it returns has the right shape, but is not checked yet. */
export function* readIndex(input: ModuleInput): Steps<StoredIndex> {
  const text = (): string => readText(input);
  const definition = emptyDefinition(yield* step(text));
  const bits = yield* step(() => input.count(2 ** 31 - 1));
  for (const [flag, bit] of STORED_BITS) if (!(bits & bit)) definition.flags.add(flag);
  if (bits & IndexBit.wide) definition.flags.add('MAXTEXTFIELDS');
  if (bits & IndexBit.skipsScan) definition.flags.add('SKIPINITIALSCAN');
  definition.fields = yield* readList(input, () => readField(input), MAX_FIELDS);
  definition.keyType = (yield* step(text)) === 'JSON' ? 'JSON' : 'HASH';
  definition.prefixes = yield* readList(input, text);
  yield () => {
    for (const option of ['filter', 'languageField', 'scoreField', 'payloadField'] as const)
      definition[option] = readOptional(input);
    definition.score = input.double();
    definition.language = LANGUAGES[input.count(LANGUAGES.length - 1)];
    definition.indexesAll = input.version >= WITH_INDEXALL && input.count() > 0;
  };
  if (bits & IndexBit.stopWords) definition.stopWords = yield* readList(input, () => input.string().toString());
  const synonyms = new Synonyms();
  for (let left = bits & IndexBit.synonyms ? yield* step(() => input.count()) : 0; left > 0; left--) {
    const word = yield* step(text);
    for (const group of yield* readList(input, text)) synonyms.add(group, word);
  }
  const idleMs = Number(yield* step(() => input.signed()));
  if (bits & IndexBit.temporary) definition.idleSeconds = Math.ceil(idleMs / 1000);
  return { definition, synonyms, aliases: yield* readList(input, text) };
}

function readOptional(input: ModuleInput): string | undefined {
  return input.count(1) === 1 ? readText(input) : undefined;
}

function readField(input: ModuleInput): FieldOptions {
  const name = readText(input);
  const identifier = readOptional(input) ?? name;
  const typeBit = input.count();
  if (typeBit === GEOSHAPE_BIT)
    throw new RdbError(`the index field '${shown(name)}' is a GEOSHAPE, which respite lacks`);
  const type = FIELD_TYPES[Math.log2(typeBit)];
  input.demand(type);
  const field = plainField(identifier, name, type);
  const bits = input.count(2 ** 31 - 1);
  for (const [flag, bit] of FIELD_BITS) if (bits & bit) field.flags.add(flag);
  input.signed();
  if (type === 'TEXT') {
    input.unsigned();
    field.weight = input.double();
    field.isPhonetic = (bits & PHONETIC_BIT) !== 0;
  } else if (type === 'TAG') {
    if (input.count() & TagBit.caseSensitive) field.flags.add('CASESENSITIVE');
    field.separator = input.string().toString().replace('\0', '');
  } else if (type === 'VECTOR') field.vector = readVector(input, name);
  return field;
}

function readVector(input: ModuleInput, name: string): VectorOptions {
  input.unsigned();
  const isGraph = input.count(Algorithm.tiered) !== Algorithm.flat;
  if (isGraph && input.count() !== Algorithm.graph)
    throw new RdbError(`the index field '${shown(name)}' uses SVS-VAMANA, which respite lacks`);
  if (isGraph) input.unsigned();
  const type = VECTOR_TYPES[input.count(VECTOR_TYPES.length - 1)];
  const vector: VectorOptions = flatVectors(type, input.count(), METRICS[input.count(METRICS.length - 1)]);
  // Whether a document may have several vectors, and in older versions a capacity and a flat index's block size.
  const skipped = input.version >= WRITTEN_VERSION ? 1 : isGraph ? 2 : 3;
  for (let i = 0; i < skipped; i++) input.unsigned();
  if (!isGraph) return vector;
  const graph = { m: input.count(), efConstruction: input.count(), efRuntime: input.count() };
  if (input.version >= WRITTEN_VERSION) vector.epsilon = input.double();
  // Whether an index on disk ranks its results again.
  if (input.version === NEWEST_VERSION) input.unsigned();
  return { ...vector, ...graph, algorithm: 'HNSW' };
}
