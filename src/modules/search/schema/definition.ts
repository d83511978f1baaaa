import type { Slice } from '../../../protocol/slice.ts';
import type { JsonPath } from '../../json/api.ts';
import type { Language } from '../text/languages.ts';

// The lists of vector types and metrics are in the order of the numbers that an RDB file has for them.
export const VECTOR_TYPES = ['FLOAT32', 'FLOAT64', 'BFLOAT16', 'FLOAT16', 'INT8', 'UINT8'] as const;
export const METRICS = ['L2', 'IP', 'COSINE'] as const;
export const FIELD_TYPES = ['TEXT', 'NUMERIC', 'GEO', 'TAG', 'VECTOR'] as const;
/** In the order in which FT.INFO lists them. */
export const FIELD_FLAGS = [
  ...['CASESENSITIVE', 'SORTABLE', 'UNF', 'NOSTEM', 'NOINDEX', 'WITHSUFFIXTRIE', 'INDEXEMPTY', 'INDEXMISSING'],
] as const;
export const INDEX_FLAGS = ['NOFREQS', 'NOFIELDS', 'NOOFFSETS', 'NOHL', 'MAXTEXTFIELDS', 'SKIPINITIALSCAN'] as const;

export type VectorType = (typeof VECTOR_TYPES)[number];
export type FieldType = (typeof FIELD_TYPES)[number];
export type FieldFlag = (typeof FIELD_FLAGS)[number];
export type IndexFlag = (typeof INDEX_FLAGS)[number];
export type KeyType = 'HASH' | 'JSON';

export interface VectorOptions {
  algorithm: 'FLAT' | 'HNSW';
  type: VectorType;
  dimensions: number;
  metric: (typeof METRICS)[number];
  m: number;
  efConstruction: number;
  efRuntime: number;
  epsilon: number;
}

/** Where a document has a value: a hash's field, or a JSON path. */
export interface Location {
  readonly identifier: string;
  readonly bytes: Slice;
  readonly path: JsonPath | undefined;
}

/** A field as FT.CREATE declares it. */
export interface FieldOptions {
  readonly identifier: string;
  /** What queries call it. */
  readonly name: string;
  readonly type: FieldType;
  readonly flags: Set<FieldFlag>;
  weight: number;
  /** What a tag field is split at, if at all. */
  separator: string;
  isPhonetic: boolean;
  vector: VectorOptions | undefined;
}

export interface Field extends Readonly<FieldOptions> {
  readonly location: Location;
  /** Its place among all fields, and among the text fields. */
  readonly position: number;
  readonly textNumber: number;
}

/** What FT.CREATE declares. */
export interface Definition<F extends FieldOptions = FieldOptions> {
  readonly name: string;
  keyType: KeyType;
  prefixes: string[];
  filter: string | undefined;
  language: Language;
  languageField: string | undefined;
  score: number;
  scoreField: string | undefined;
  payloadField: string | undefined;
  indexesAll: boolean;
  /** Undefined for the usual ones. */
  stopWords: string[] | undefined;
  /** For how long a temporary index may go unused. */
  idleSeconds: number | undefined;
  readonly flags: Set<IndexFlag>;
  fields: F[];
}
