import type { Call } from '../../../engine/dispatch/call.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { type ArgReader, badArguments, shown } from '../arg-reader.ts';
import type { QueryOptions } from '../query/options.ts';
import type { Query } from '../query/query.ts';
import { Columns, Row } from './columns.ts';
import { compileExpression, type Evaluator } from './expression.ts';
import { parseReducer, withoutAt } from './reducers.ts';
import * as stages from './stages.ts';
import type { Printed } from './value.ts';

/** Each row passes through all of them in one chain of calls. */
const MAX_STEPS = 256;
const MAX_LISTED = 256;
const DEFAULT_SORTED_ROWS = 10;
/** A compiled expression, for each of its bytes. */
const HEAP_BYTES_PER_EXPRESSION_BYTE = 128;

/** A step whose arguments are read. What they name is looked up later, once the query and its options are known. */
export type Step = (pipeline: Pipeline) => void;

/** Reads the next step of FT.AGGREGATE, if one comes next. */
export function readStep(reader: ArgReader, steps: Step[], maxRows: number): boolean {
  const keyword = reader.takeOneOf(['LOAD', 'APPLY', 'FILTER', 'GROUPBY', 'SORTBY', 'LIMIT']);
  if (!keyword) return false;
  if (steps.length === MAX_STEPS) throw new CommandError(`An aggregation may have at most ${MAX_STEPS} steps`);
  if (keyword === 'LOAD') steps.push(readLoad(reader));
  else if (keyword === 'GROUPBY') steps.push(readGroupBy(reader));
  else if (keyword === 'SORTBY') steps.push(readSortBy(reader));
  else if (keyword === 'LIMIT') {
    const { offset, count } = readLimit(reader, maxRows);
    steps.push((pipeline) => pipeline.limit(offset, count));
  } else {
    const expression = reader.text(keyword);
    const name = keyword === 'APPLY' && reader.take('AS') ? reader.text('AS') : expression;
    steps.push((pipeline) => (keyword === 'APPLY' ? pipeline.apply(expression, name) : pipeline.filter(expression)));
  }
  return true;
}

export function readLimit(reader: ArgReader, maxRows: number): { offset: number; count: number } {
  if (reader.left < 2) throw new CommandError('LIMIT requires two arguments');
  const [offset, count] = [reader.integer('LIMIT'), reader.integer('LIMIT')];
  if (offset > maxRows || count > maxRows) throw new CommandError(`LIMIT exceeds maximum of ${maxRows}`);
  return { offset, count };
}

function readLoad(reader: ArgReader): Step {
  if (reader.take('*')) return ({ columns }) => columns.loadAll();
  const list = reader.counted('LOAD');
  return ({ columns }) => {
    while (list.left > 0) {
      const property = withoutAt(list.text('LOAD'));
      columns.load(property, list.take('AS') ? list.text('AS') : property);
    }
  };
}

function readProperties(reader: ArgReader, option: string): string[] {
  const list = reader.counted(option);
  if (list.left > MAX_LISTED) throw badArguments(option, `it takes at most ${MAX_LISTED} arguments`);
  return list.rest();
}

interface Reduction {
  readonly function: string;
  readonly arguments: ArgReader;
  readonly name: string;
}

function readGroupBy(reader: ArgReader): Step {
  const names = readProperties(reader, 'GROUPBY');
  const bare = names.find((name) => !name.startsWith('@'));
  if (bare !== undefined)
    throw badArguments('GROUPBY', `Unknown property \`${shown(bare)}\`. Did you mean \`@${shown(bare)}\`?`);
  const reductions: Reduction[] = [];
  while (reader.take('REDUCE')) {
    const name = reader.text('REDUCE');
    const list = reader.counted('REDUCE');
    const generated = `__generated_alias${name}${list.copy().rest().map(withoutAt).join(',')}`.toLowerCase();
    if (
      reductions.push({ function: name, arguments: list, name: reader.take('AS') ? reader.text('AS') : generated }) >
      MAX_LISTED
    )
      throw badArguments('GROUPBY', `it takes at most ${MAX_LISTED} reducers`);
  }
  return (pipeline) => pipeline.group(names.map(withoutAt), reductions);
}

function readSortBy(reader: ArgReader): Step {
  const keys: { name: string; direction: 1 | -1 }[] = [];
  for (const word of readProperties(reader, 'SORTBY')) {
    const last = keys.at(-1);
    if (word.startsWith('@')) keys.push({ name: word.slice(1), direction: 1 });
    else if (last && /^(asc|desc)$/i.test(word)) last.direction = word.length === 3 ? 1 : -1;
    else throw new CommandError(`MISSING ASC or DESC after sort field (${shown(word)})`);
  }
  const max = reader.take('MAX') ? reader.integer('MAX') : 0;
  return (pipeline) => pipeline.sort(keys, max);
}

/** The steps of one aggregation, joined up. */
export class Pipeline {
  columns: Columns;
  readonly #call: Call;
  readonly #query: Query;
  readonly #options: QueryOptions;
  readonly #stages: stages.Stage[] = [];
  /** The last sort since any grouping. A LIMIT that follows decides how many rows it keeps. */
  #openSort: stages.Sorting | undefined = undefined;
  /** The last LIMIT that no sort came before, and its place among the stages. */
  #looseLimit: { readonly place: number; readonly offset: number; readonly count: number } | undefined = undefined;
  #wantsScores = false;

  constructor(call: Call, query: Query, options: QueryOptions) {
    this.#call = call;
    this.#query = query;
    this.#options = options;
    this.columns = new Columns(query, options.dialect);
  }

  addScores(): void {
    this.#wantsScores = true;
    this.columns.derive('__score', (row) => row.score);
  }

  apply(expression: string, name: string): void {
    this.#stages.push(stages.applying(this.#compile(expression), this.columns.add(name)));
  }

  filter(expression: string): void {
    this.#stages.push(stages.filtering(this.#compile(expression)));
  }

  group(names: readonly string[], reductions: readonly Reduction[]): void {
    const context = { columns: this.columns, heap: this.#call.heap, random: this.#call.random };
    const keys = names.map((name) => this.columns.reader(name));
    const reducers = reductions.map((each) => parseReducer(each.function, each.arguments, context));
    this.#stages.push(stages.grouping(keys, reducers));
    this.columns = new Columns();
    for (const name of [...names, ...reductions.map((each) => each.name)]) this.columns.add(name);
    this.#openSort = undefined;
  }

  sort(keys: readonly { name: string; direction: 1 | -1 }[], max: number): void {
    const sorting = {
      keys: keys.map(({ name, direction }) => ({ read: this.columns.reader(name), direction })),
      count: max || DEFAULT_SORTED_ROWS,
    };
    this.#openSort = sorting;
    // As in Redis, a LIMIT just before a sort applies to the sorted rows.
    const limit = this.#looseLimit?.place === this.#stages.length - 1 ? this.#looseLimit : undefined;
    if (limit) this.#stages.pop();
    this.#stages.push(stages.sorting(sorting));
    if (limit) this.limit(limit.offset, limit.count);
  }

  limit(offset: number, count: number): void {
    if (this.#openSort) this.#openSort.count = offset + count;
    else this.#looseLimit = { place: this.#stages.length, offset, count };
    this.#openSort = undefined;
    this.#stages.push(stages.limiting(offset, count));
  }

  /** Returns the total that a reply starts with. */
  run(emit: (row: Printed[]) => void): number {
    const flow = { heap: this.#call.heap, limit: this.#query.limit, total: 0 };
    const output: stages.Sink = { push: (row) => emit(this.columns.print(row, flow.heap)), end() {} };
    const sink = this.#stages.reduceRight((next, stage) => stage(next, flow), output);
    this.#query.forEach(this.#wantsScores, (document, score) => {
      flow.total++;
      sink.push(new Row(document, score));
    });
    sink.end();
    return flow.total;
  }

  #compile(expression: string): Evaluator<Row> {
    this.#call.heap.borrow(Math.min(expression.length, 4096) * HEAP_BYTES_PER_EXPRESSION_BYTE);
    return compileExpression(expression, (name) => this.columns.reader(name), this.#options.parameters);
  }
}
