import { CommandError } from '../../../protocol/command-error.ts';
import { MAX_DIMENSIONS } from '../../vectors/vector-index.ts';
import { type ArgReader, badArguments, shown, unsupported } from '../arg-reader.ts';
import { lowerCase } from '../text/folding.ts';
import { languageNamed } from '../text/languages.ts';
import {
  type Definition,
  FIELD_FLAGS,
  FIELD_TYPES,
  type FieldFlag,
  type FieldOptions,
  type FieldType,
  INDEX_FLAGS,
  type KeyType,
  METRICS,
  VECTOR_TYPES,
  type VectorOptions,
} from './definition.ts';

export const MAX_FIELDS = 1024;
export const TOO_MANY_FIELDS = new CommandError(`Schema is limited to ${MAX_FIELDS} fields`);
const MAX_M = 512;
export const MAX_EF = 1_000_000;
const MAX_WEIGHT = 1_000_000;
const MAX_IDLE_SECONDS = 2 ** 40;
const HNSW_DEFAULTS = { m: 16, efConstruction: 200, efRuntime: 10, epsilon: 0.01 };
const PHONETIC_MATCHERS = ['dm:en', 'dm:fr', 'dm:pt', 'dm:es'];

const COMMON_FLAGS: readonly FieldFlag[] = ['SORTABLE', 'UNF', 'NOINDEX', 'INDEXMISSING'];
const FLAGS_BY_TYPE: Record<FieldType, readonly FieldFlag[]> = {
  TEXT: [...COMMON_FLAGS, 'NOSTEM', 'WITHSUFFIXTRIE', 'INDEXEMPTY'],
  TAG: [...COMMON_FLAGS, 'CASESENSITIVE', 'WITHSUFFIXTRIE', 'INDEXEMPTY'],
  NUMERIC: COMMON_FLAGS,
  GEO: COMMON_FLAGS,
  VECTOR: ['INDEXMISSING'],
};

export function emptyDefinition(name: string): Definition {
  return {
    name,
    keyType: 'HASH',
    prefixes: [''],
    filter: undefined,
    language: 'english',
    languageField: undefined,
    score: 1,
    scoreField: undefined,
    payloadField: undefined,
    indexesAll: false,
    stopWords: undefined,
    idleSeconds: undefined,
    flags: new Set(),
    fields: [],
  };
}

/** Reads the arguments of FT.CREATE. */
export function parseDefinition(reader: ArgReader): Definition {
  const definition = emptyDefinition(reader.text('index'));
  while (!reader.take('SCHEMA')) {
    if (reader.left === 0) throw new CommandError('No schema found');
    parseIndexOption(reader, definition);
  }
  if (definition.prefixes.length === 0) definition.prefixes = [''];
  definition.fields = parseFields(reader, definition.keyType);
  return definition;
}

function parseIndexOption(reader: ArgReader, definition: Definition): void {
  const flag = reader.takeOneOf(INDEX_FLAGS);
  if (flag) definition.flags.add(flag);
  else if (reader.take('ON')) definition.keyType = reader.oneOf('ON', ['HASH', 'JSON']);
  else if (reader.take('PREFIX')) definition.prefixes = reader.counted('PREFIX').rest();
  else if (reader.take('FILTER')) definition.filter = reader.text('FILTER');
  else if (reader.take('LANGUAGE')) definition.language = languageNamed(reader.text('LANGUAGE'));
  else if (reader.take('LANGUAGE_FIELD')) definition.languageField = reader.text('LANGUAGE_FIELD');
  else if (reader.take('SCORE')) definition.score = reader.double('SCORE', 0, 1);
  else if (reader.take('SCORE_FIELD')) definition.scoreField = reader.text('SCORE_FIELD');
  else if (reader.take('PAYLOAD_FIELD')) definition.payloadField = reader.text('PAYLOAD_FIELD');
  else if (reader.take('STOPWORDS')) definition.stopWords = reader.counted('STOPWORDS').rest().map(lowerCase);
  else if (reader.take('TEMPORARY')) definition.idleSeconds = reader.integer('TEMPORARY', 1, MAX_IDLE_SECONDS);
  else if (reader.take('INDEXALL'))
    definition.indexesAll = reader.oneOf('INDEXALL', ['ENABLE', 'DISABLE']) === 'ENABLE';
  else throw reader.unknown();
}

/** Reads fields up to the command's end. */
export function parseFields(reader: ArgReader, keyType: KeyType): FieldOptions[] {
  if (reader.left === 0) throw new CommandError('Fields arguments are missing');
  const fields: FieldOptions[] = [];
  while (reader.left > 0) if (fields.push(parseField(reader, keyType)) > MAX_FIELDS) throw TOO_MANY_FIELDS;
  return fields;
}

export function plainField(identifier: string, name: string, type: FieldType): FieldOptions {
  return { identifier, name, type, flags: new Set(), weight: 1, separator: '', isPhonetic: false, vector: undefined };
}

function parseField(reader: ArgReader, keyType: KeyType): FieldOptions {
  const identifier = reader.text('SCHEMA');
  const name = reader.take('AS') ? reader.text('AS') : identifier;
  if (reader.take('GEOSHAPE')) throw unsupported('The field type GEOSHAPE');
  const type = reader.takeOneOf(FIELD_TYPES);
  if (!type) throw new CommandError(`Invalid field type for field \`${shown(name)}\``);
  const field = plainField(identifier, name, type);
  if (type === 'TAG' && keyType === 'HASH') field.separator = ',';
  if (type === 'VECTOR') field.vector = parseVector(reader);
  while (parseFieldOption(reader, field));
  // A number has no other form, and JSON is sorted as it is written.
  if (field.flags.has('SORTABLE') && (type === 'NUMERIC' || keyType === 'JSON')) field.flags.add('UNF');
  return field;
}

function parseFieldOption(reader: ArgReader, field: FieldOptions): boolean {
  const flag = reader.takeOneOf(FLAGS_BY_TYPE[field.type]);
  if (flag) field.flags.add(flag);
  else if (field.type === 'TEXT' && reader.take('WEIGHT')) field.weight = reader.double('weight', 0, MAX_WEIGHT);
  else if (field.type === 'TEXT' && reader.take('PHONETIC')) {
    reader.oneOf('PHONETIC', PHONETIC_MATCHERS);
    field.isPhonetic = true;
  } else if (field.type === 'TAG' && reader.take('SEPARATOR')) {
    field.separator = reader.text('SEPARATOR');
    if (field.separator.length !== 1)
      throw new CommandError(`Tag separator must be a single character. Got \`${shown(field.separator)}\``);
  } else return false;
  return true;
}

export function flatVectors(type: VectorOptions['type'], dimensions: number, metric: VectorOptions['metric']) {
  return { algorithm: 'FLAT', type, dimensions, metric, ...HNSW_DEFAULTS } satisfies VectorOptions;
}

function parseVector(field: ArgReader): VectorOptions {
  if (field.take('SVS-VAMANA')) throw unsupported('The vector algorithm SVS-VAMANA');
  const algorithm = field.oneOf('vector similarity algorithm', ['FLAT', 'HNSW']);
  const reader = field.counted('vector similarity number of parameters');
  const isGraph = algorithm === 'HNSW';
  const options: Partial<VectorOptions> = {};
  while (reader.left > 0) {
    if (reader.take('TYPE')) options.type = reader.oneOf('TYPE', VECTOR_TYPES);
    else if (reader.take('DIM')) options.dimensions = reader.integer('DIM', 1, MAX_DIMENSIONS);
    else if (reader.take('DISTANCE_METRIC')) options.metric = reader.oneOf('DISTANCE_METRIC', METRICS);
    // These two are hints for an allocator that takes its memory in advance.
    else if (reader.takeOneOf(['INITIAL_CAP', 'BLOCK_SIZE'])) reader.integer('a capacity');
    else if (isGraph && reader.take('M')) options.m = reader.integer('M', 2, MAX_M);
    else if (isGraph && reader.take('EF_CONSTRUCTION'))
      options.efConstruction = reader.integer('EF_CONSTRUCTION', 1, MAX_EF);
    else if (isGraph && reader.take('EF_RUNTIME')) options.efRuntime = reader.integer('EF_RUNTIME', 1, MAX_EF);
    else if (isGraph && reader.take('EPSILON')) options.epsilon = reader.double('EPSILON');
    else throw reader.unknown(`algorithm ${algorithm}`);
  }
  const { type, dimensions, metric } = options;
  if (type && dimensions && metric) return { ...flatVectors(type, dimensions, metric), ...options, algorithm };
  throw badArguments(`a ${algorithm} index`, 'Missing mandatory parameter: it needs TYPE, DIM and DISTANCE_METRIC');
}

/** The arguments that `parseDefinition` makes this definition of. */
export function spellDefinition(definition: Definition): string[] {
  const { prefixes, stopWords } = definition;
  const options = {
    ON: definition.keyType,
    FILTER: definition.filter,
    LANGUAGE: definition.language,
    LANGUAGE_FIELD: definition.languageField,
    SCORE: definition.score,
    SCORE_FIELD: definition.scoreField,
    PAYLOAD_FIELD: definition.payloadField,
    TEMPORARY: definition.idleSeconds,
    INDEXALL: definition.indexesAll ? 'ENABLE' : undefined,
  };
  return [
    definition.name,
    ...spellOptions(options),
    ...counted(['PREFIX'], prefixes),
    ...(stopWords ? counted(['STOPWORDS'], stopWords) : []),
    ...definition.flags,
    'SCHEMA',
    ...definition.fields.flatMap(spellField),
  ];
}

function spellField({ identifier, name, type, flags, weight, separator, isPhonetic, vector }: FieldOptions): string[] {
  return [
    ...[identifier, 'AS', name, type],
    ...(vector ? spellVector(vector) : []),
    ...spellOptions({
      WEIGHT: type === 'TEXT' ? weight : undefined,
      PHONETIC: isPhonetic ? PHONETIC_MATCHERS[0] : undefined,
      SEPARATOR: separator || undefined,
    }),
    ...FIELD_FLAGS.filter((flag) => flags.has(flag) && FLAGS_BY_TYPE[type].includes(flag)),
  ];
}

function spellVector(vector: VectorOptions): string[] {
  const { m, efConstruction, efRuntime, epsilon } = vector;
  const graph = { M: m, EF_CONSTRUCTION: efConstruction, EF_RUNTIME: efRuntime, EPSILON: epsilon };
  const shape = { TYPE: vector.type, DIM: vector.dimensions, DISTANCE_METRIC: vector.metric };
  return counted([vector.algorithm], spellOptions(vector.algorithm === 'HNSW' ? { ...shape, ...graph } : shape));
}

function spellOptions(options: Record<string, string | number | undefined>): string[] {
  return Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [name, String(value)]));
}

function counted(head: string[], words: readonly string[]): string[] {
  return head.concat(String(words.length), words);
}
