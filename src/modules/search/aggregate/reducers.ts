import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Random } from '../../../structures/random.ts';
import { type ArgReader, shown } from '../arg-reader.ts';
import type { Columns, Row } from './columns.ts';
import type { Evaluator } from './expression.ts';
import { compareForSort, heapBytesOf, identityOf, isAbsent, toNumber, type Value } from './value.ts';

const MAX_SAMPLE_SIZE = 1000;

/** Sums up the rows of one group. */
export interface Accumulator {
  add(row: Row): void;
  result(): Value;
}

export type Reducer = () => Accumulator;

export interface ReducerContext {
  readonly columns: Columns;
  readonly heap: HeapBudget;
  readonly random: Random;
}

export function withoutAt(name: string): string {
  return name.startsWith('@') ? name.slice(1) : name;
}

/** The count, sum, bounds and spread of a property's numbers. */
class Moments {
  count = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;
  #mean = 0;
  #squares = 0;

  add(value: number): void {
    const offset = value - this.#mean;
    this.sum += value;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
    this.#mean += offset / ++this.count;
    this.#squares += offset * (value - this.#mean);
  }

  get deviation(): number {
    return this.count < 2 ? 0 : Math.sqrt(this.#squares / (this.count - 1));
  }
}

const MOMENTS = new Map<string, (moments: Moments) => number>([
  ['SUM', ({ count, sum }) => (count === 0 ? NaN : sum)],
  ['AVG', ({ count, sum }) => sum / count],
  ['MIN', ({ min }) => min],
  ['MAX', ({ max }) => max],
  ['STDDEV', ({ deviation }) => deviation],
]);
const OTHERS = ['COUNT_DISTINCT', 'COUNT_DISTINCTISH', 'TOLIST', 'QUANTILE', 'FIRST_VALUE', 'RANDOM_SAMPLE'];

/** Reads a reducer's arguments, all of them. */
export function parseReducer(written: string, reader: ArgReader, context: ReducerContext): Reducer {
  const name = written.toUpperCase();
  if (name !== 'COUNT' && !MOMENTS.has(name) && !OTHERS.includes(name))
    throw new CommandError(`No such reducer: ${shown(written)}`);
  if (name !== 'COUNT' && reader.left === 0) throw new CommandError(`Missing arguments for ${name}`);
  const reducer = name === 'COUNT' ? count : reducerOfProperty(name, reader, context);
  reader.expectEnd(written);
  return reducer;
}

function reducerOfProperty(name: string, reader: ArgReader, { columns, heap, random }: ReducerContext): Reducer {
  const property = (): Evaluator<Row> => columns.reader(withoutAt(reader.text(name)));
  const read = property();
  const moment = MOMENTS.get(name);
  if (moment) return () => overNumbers(read, new Moments(), moment);
  if (name === 'QUANTILE') {
    const share = reader.double(name, 0, 1);
    // The precision of Redis's estimate. This one is exact.
    if (reader.left > 0) reader.integer(name, 1);
    return () => quantile(read, share, heap);
  }
  if (name === 'RANDOM_SAMPLE') {
    const size = reader.integer(name, 0, MAX_SAMPLE_SIZE);
    return () => sample(read, size, random, heap);
  }
  if (name !== 'FIRST_VALUE') return () => distinct(read, name === 'TOLIST', heap);
  const rank = reader.take('BY') ? property() : () => 0;
  const direction = reader.takeOneOf(['ASC', 'DESC']) === 'DESC' ? -1 : 1;
  return () => first(read, rank, direction, heap);
}

function count(): Accumulator {
  let rowCount = 0;
  return { add: () => void rowCount++, result: () => rowCount };
}

function overNumbers<State extends { add(value: number): void }>(
  read: Evaluator<Row>,
  state: State,
  result: (state: State) => number,
): Accumulator {
  const add = (value: Value): void => {
    const number = toNumber(value);
    if (number !== undefined) state.add(number);
    else if (typeof value === 'object') value?.forEach(add);
  };
  return { add: (row) => add(read(row)), result: () => result(state) };
}

function quantile(read: Evaluator<Row>, share: number, heap: HeapBudget): Accumulator {
  const numbers: number[] = [];
  const add = (value: number): void => {
    heap.borrow(16);
    numbers.push(value);
  };
  const rank = (): number => Math.max(0, Math.ceil(share * numbers.length) - 1);
  return overNumbers(read, { add }, () => Float64Array.from(numbers).sort()[rank()] ?? NaN);
}

function distinct(read: Evaluator<Row>, isList: boolean, heap: HeapBudget): Accumulator {
  const values = new Map<string, Value>();
  const add = (value: Value): void => {
    const identity = identityOf(value);
    if (isAbsent(value) || values.has(identity)) return;
    heap.borrow(64 + 2 * heapBytesOf(value));
    values.set(identity, value);
  };
  return {
    add: (row) => (isList ? [read(row)].flat().forEach(add) : add(read(row))),
    result: () => (isList ? [...values.values()] : values.size),
  };
}

function first(read: Evaluator<Row>, rank: Evaluator<Row>, direction: number, heap: HeapBudget): Accumulator {
  let best: { value: Value; rank: Value } | undefined;
  return {
    add(row) {
      const ownRank = rank(row);
      if (best && compareForSort(ownRank, best.rank, direction) >= 0) return;
      best = { value: read(row), rank: ownRank };
      heap.borrow(heapBytesOf(best.value) + heapBytesOf(ownRank));
    },
    result: () => best?.value ?? null,
  };
}

function sample(read: Evaluator<Row>, size: number, random: Random, heap: HeapBudget): Accumulator {
  const values: Value[] = [];
  let seen = 0;
  return {
    add(row) {
      const value = read(row);
      if (value === undefined) return;
      const place = ++seen <= size ? seen - 1 : random.below(seen);
      if (place >= size) return;
      heap.borrow(heapBytesOf(value));
      values[place] = value;
    },
    result: () => values,
  };
}
