import { scoreOf } from '../../../commands/geo/geohash.ts';
import { parseDouble } from '../../../protocol/double.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { JsonNode } from '../../json/api.ts';
import { blobBytes, blobOf, isFiniteBlob } from '../../vectors/blobs.ts';
import { shown } from '../arg-reader.ts';
import type { Field, VectorOptions } from '../schema/definition.ts';
import { lowerCase, trimmed } from '../text/folding.ts';
import { parsePoint } from './point.ts';
import type { Allowance, StoredKey } from './stored-key.ts';

/** They are all on the heap while their document is indexed. */
const MAX_VALUES = 250_000;
/** For all fields together. Several may read one value, and a path may match it many times. */
const MAX_DOCUMENT_MB = 128;
const BYTES_PER_JSON_VALUE = 32;

/** A document has a value that does not suit its field, and so is left out of the index. */
export class IndexingFailure {
  readonly field: Field | undefined;
  readonly message: string;

  constructor(field: Field | undefined, message: string) {
    this.field = field;
    this.message = message;
  }
}

/** Bounds what is read of one document while it is indexed. It ignores the heap's state, so that all servers agree. */
export class DocumentAllowance implements Allowance {
  #bytesLeft = MAX_DOCUMENT_MB * 2 ** 20;

  borrow(bytes: number): void {
    this.#bytesLeft -= bytes;
    if (this.#bytesLeft < 0)
      throw new IndexingFailure(undefined, `A document's indexed values may take at most ${MAX_DOCUMENT_MB} MB`);
  }
}

/** What a document has for one field. A place is the number of its cell in the grid. */
export class FieldValues {
  readonly field: Field;
  readonly texts: string[] = [];
  readonly numbers: number[] = [];
  readonly vectors: Slice[] = [];
  isMissing = true;
  readonly #source: StoredKey;

  /** Throws an IndexingFailure. */
  constructor(field: Field, source: StoredKey) {
    this.field = field;
    this.#source = source;
    const { bytes, path } = field.location;
    if (path) source.json?.select(path, (node) => this.#addNode(node, true));
    else this.#addBytes(source.field(bytes));
  }

  *tags(): Generator<string> {
    const { separator, flags } = this.field;
    for (const text of this.texts) {
      for (let start = 0, end = 0; start <= text.length; start = end + 1) {
        end = separator === '' ? -1 : text.indexOf(separator, start);
        if (end < 0) end = text.length;
        const tag = separator === '' ? text : trimmed(text.slice(start, end));
        if (tag !== '' || flags.has('INDEXEMPTY')) yield flags.has('CASESENSITIVE') ? tag : lowerCase(tag);
      }
    }
  }

  /** Of a sortable text or tag. */
  get sortKey(): string | undefined {
    const { flags } = this.field;
    const [first] = this.texts;
    if (first === undefined || !flags.has('SORTABLE')) return undefined;
    return flags.has('UNF') || flags.has('CASESENSITIVE') ? first : lowerCase(first);
  }

  #addBytes(bytes: Slice | undefined): void {
    if (!bytes) return;
    this.isMissing = false;
    const { type, vector } = this.field;
    if (type === 'NUMERIC')
      this.numbers.push(parseDouble(bytes) ?? this.#fail(`Invalid numeric value: '${shown(`${bytes}`)}'`));
    else if (!vector) this.#addText(bytes);
    else if (bytes.length === blobBytes(vector)) this.#addVector(bytes.copy(), vector);
    else this.#fail(`Could not add vector with blob size ${bytes.length} (expected size ${blobBytes(vector)})`);
  }

  #addText(bytes: Slice): void {
    const text = this.#source.textOf(bytes);
    if (this.field.type !== 'GEO') this.texts.push(text);
    else this.numbers.push(scoreOf(parsePoint(text) ?? this.#fail(`Invalid geo string: '${shown(text)}'`)));
  }

  #addVector(blob: Slice, options: VectorOptions): void {
    if (!isFiniteBlob(blob, options)) this.#fail('A vector may hold only finite numbers');
    this.#source.allowance.borrow(blob.length);
    this.vectors.push(blob);
  }

  #addNode(node: JsonNode, isMatch: boolean): void {
    const { type, vector } = this.field;
    const { kind } = node;
    this.isMissing = false;
    if (this.texts.length + this.numbers.length + this.vectors.length >= MAX_VALUES)
      this.#fail(`A field may have at most ${MAX_VALUES} values`);
    if (kind === 'null') return;
    this.#source.allowance.borrow(BYTES_PER_JSON_VALUE);
    if (kind === 'array' && vector) this.#addVector(this.#blobOf(node, vector), vector);
    else if (kind === 'array' && isMatch)
      for (const entry = node.entries(); entry.next(); ) this.#addNode(entry, false);
    else if (type === 'NUMERIC' && node.isNumeric) this.numbers.push(node.number());
    else if (type === 'TAG' && kind === 'boolean') this.texts.push(String(node.isTrue));
    else if (type !== 'NUMERIC' && !vector && kind === 'string') this.#addText(node.string());
    else this.#fail(`Invalid JSON type: a ${type} field cannot hold a value of the type ${kind}`);
  }

  #blobOf(array: JsonNode, options: VectorOptions): Slice {
    const { dimensions } = options;
    if (array.count !== dimensions) this.#fail(`Invalid vector length. Expected ${dimensions}, got ${array.count}`);
    const elements: number[] = [];
    for (const entry = array.entries(); entry.next(); )
      elements.push(entry.isNumeric ? entry.number() : this.#fail('Invalid vector element'));
    return blobOf(elements, options) ?? this.#fail(`Invalid vector element for the type ${options.type}`);
  }

  #fail(message: string): never {
    throw new IndexingFailure(this.field, message);
  }
}
