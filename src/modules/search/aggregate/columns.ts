import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { shown } from '../arg-reader.ts';
import type { Query } from '../query/query.ts';
import type { Evaluator } from './expression.ts';
import { heapBytesOf, type Printed, print, type Value } from './value.ts';

const MAX_COLUMNS = 4096;

export class Row {
  /** 0 for a group. */
  readonly document: number;
  readonly score: number;
  /** What has been computed for it, by the slots that `Columns.add` gives out. */
  readonly values: Value[];

  constructor(document: number, score: number, values: Value[] = []) {
    this.document = document;
    this.score = score;
    this.values = values;
  }
}

interface Column {
  readonly read: Evaluator<Row>;
  /** What a reply shows, if that differs. */
  readonly show?: Evaluator<Row> | undefined;
}

/**
 * The named values that rows have at some point of a pipeline. A document's fields are read only when they are
 * needed, so those of rows that are filtered out or cut off never are.
 */
export class Columns {
  /** Set by `LOAD *`. */
  hasWholeDocuments = false;
  readonly #byName = new Map<string, Column>();
  /** Undefined once the rows are groups. */
  readonly #query: Query | undefined;
  readonly #showsAllMatches: boolean;
  #slotCount = 0;

  constructor(query?: Query, dialect = 0) {
    this.#query = query;
    this.#showsAllMatches = dialect >= 3 && query?.index.schema.definition.keyType === 'JSON';
    for (const [name, distances] of query?.distances ?? []) this.derive(name, (row) => distances.get(row.document));
  }

  /** Adds a column that is stored in each row, and returns its slot. */
  add(name: string): number {
    const slot = this.#slotCount++;
    this.derive(name, (row) => row.values[slot]);
    return slot;
  }

  derive(name: string, read: Evaluator<Row>, show?: Evaluator<Row>): void {
    if (this.#byName.set(name, { read, show }).size > MAX_COLUMNS)
      throw new CommandError(`A row may have at most ${MAX_COLUMNS} properties`);
  }

  load(property: string, name = property): void {
    const query = this.#expectDocuments();
    const { schema } = query.index;
    const field = schema.field(property);
    const location = schema.resolve(property);
    if (property === '__key') return this.derive(name, (row) => query.keyOf(row.document).toString());
    const distances = query.distances.get(property);
    if (distances || !location) return this.derive(name, (row) => distances?.get(row.document));
    const read: Evaluator<Row> =
      field?.type === 'NUMERIC'
        ? (row) => query.sortValueOf(row.document, field)
        : (row) => query.open(row.document).valueAt(location, false);
    this.derive(name, read, this.#showsAllMatches ? (row) => query.open(row.document).matchesAt(location) : undefined);
  }

  loadAll(): void {
    this.#expectDocuments();
    this.hasWholeDocuments = true;
  }

  /** What reads a property. A field of the schema that was not loaded becomes a column now. */
  reader(name: string): Evaluator<Row> {
    const query = this.#query;
    const field = query?.index.schema.field(name);
    if (query && !this.#byName.has(name)) {
      if (field?.flags.has('SORTABLE') && !this.hasWholeDocuments && !this.#showsAllMatches)
        this.derive(name, (row) => query.sortValueOf(row.document, field));
      else if (field || name === '__key' || this.hasWholeDocuments) this.load(name);
    }
    const column = this.#byName.get(name);
    if (!column)
      throw new CommandError(`Property \`${shown(name)}\` not loaded nor in ${query ? 'schema' : 'pipeline'}`);
    return column.read;
  }

  /** Names and values in turn. */
  print(row: Row, heap: HeapBudget): Printed[] {
    const printed: Printed[] = [];
    let rowBytes = 0;
    const add = (name: string, value: Value): void => {
      // A long string lies outside the heap, where only the sum can tell how much there is.
      rowBytes += name.length + heapBytesOf(value);
      heap.borrow(rowBytes);
      printed.push(name, print(value));
    };
    for (const [name, { read, show = read }] of this.#byName) {
      const value = show(row);
      if (value !== undefined) add(name, value);
    }
    if (this.hasWholeDocuments) {
      this.#query?.forEachContent(row.document, this.#showsAllMatches, (name, value) => {
        if (!this.#byName.has(name.toString())) add(name.toString(), value.toString());
      });
    }
    return printed;
  }

  #expectDocuments(): Query {
    if (this.#query) return this.#query;
    throw new CommandError('LOAD cannot be applied after projectors or reducers');
  }
}
