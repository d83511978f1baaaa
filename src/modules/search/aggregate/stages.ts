import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { Best } from '../query/best.ts';
import type { TimeLimit } from '../query/time-limit.ts';
import { Row } from './columns.ts';
import type { Evaluator } from './expression.ts';
import type { Accumulator, Reducer } from './reducers.ts';
import { compareForSort, heapBytesOf, identityOf, isTruthy, type Value } from './value.ts';

const HEAP_BYTES_PER_ROW = 160;
const HEAP_BYTES_PER_ACCUMULATOR = 512;
const STEPS_PER_ROW = 16;

/** Takes rows one at a time. */
export interface Sink {
  push(row: Row): void;
  end(): void;
}

/** What the stages of one pipeline share. */
export interface Flow {
  readonly heap: HeapBudget;
  readonly limit: TimeLimit;
  /** The rows that there are before any LIMIT or MAX, which a reply starts with. */
  total: number;
}

/** One step of a pipeline, which is given the rest of it. */
export type Stage = (next: Sink, flow: Flow) => Sink;

function passing(next: Sink, push: (row: Row) => void): Sink {
  return { push, end: () => next.end() };
}

export function applying(evaluate: Evaluator<Row>, slot: number): Stage {
  return (next, { heap, limit }) =>
    passing(next, (row) => {
      row.values[slot] = evaluate(row);
      const bytes = heapBytesOf(row.values[slot]);
      heap.borrow(bytes);
      limit.spend(bytes);
      next.push(row);
    });
}

export function filtering(evaluate: Evaluator<Row>): Stage {
  return (next, flow) =>
    passing(next, (row) => {
      flow.limit.spend(STEPS_PER_ROW);
      if (isTruthy(evaluate(row))) next.push(row);
      else flow.total--;
    });
}

export function limiting(offset: number, count: number): Stage {
  return (next) => {
    let seen = 0;
    return passing(next, (row) => {
      if (++seen > offset && seen <= offset + count) next.push(row);
    });
  };
}

export interface SortKey {
  readonly read: Evaluator<Row>;
  direction: 1 | -1;
}

export interface Sorting {
  readonly keys: readonly SortKey[];
  /** How many of the first rows go on. */
  count: number;
}

interface Ranked {
  readonly row: Row;
  readonly values: readonly Value[];
  readonly serial: number;
}

export function sorting(settings: Sorting): Stage {
  return (next, { heap, limit }) => {
    const { keys, count } = settings;
    const best = new Best<Ranked>(count, (a, b) => {
      limit.spend(1);
      for (let i = 0; i < keys.length; i++) {
        const order = compareForSort(a.values[i], b.values[i], keys[i].direction);
        if (order !== 0) return order;
      }
      return (a.serial - b.serial) * (keys.at(-1)?.direction ?? 1);
    });
    let serial = 0;
    return {
      push(row) {
        const ranked = { row, values: keys.map(({ read }) => read(row)), serial: serial++ };
        if (!best.wouldKeep(ranked)) return;
        heap.borrow(HEAP_BYTES_PER_ROW + heapBytesOf(ranked.values));
        best.add(ranked);
      },
      end() {
        for (const { row } of best.inOrder()) next.push(row);
        next.end();
      },
    };
  };
}

interface Group {
  readonly values: readonly Value[];
  readonly accumulators: readonly Accumulator[];
}

/** A group's row has its keys, and then what each reducer gives. */
export function grouping(keys: readonly Evaluator<Row>[], reducers: readonly Reducer[]): Stage {
  return (next, flow) => {
    const groups = new Map<string, Group>();
    const addTo = (values: readonly Value[], row: Row): void => {
      flow.limit.spend(STEPS_PER_ROW * (1 + reducers.length));
      // A row with a list joins a group for each of its elements.
      const listAt = values.findIndex(Array.isArray);
      if (listAt >= 0) {
        for (const element of values[listAt] as Value[]) addTo(values.with(listAt, element), row);
        return;
      }
      const identity = identityOf(values);
      let group = groups.get(identity);
      if (!group) {
        flow.heap.borrow(HEAP_BYTES_PER_ROW + 2 * heapBytesOf(values) + reducers.length * HEAP_BYTES_PER_ACCUMULATOR);
        group = { values, accumulators: reducers.map((start) => start()) };
        groups.set(identity, group);
      }
      for (const accumulator of group.accumulators) accumulator.add(row);
    };
    return {
      push: (row) =>
        addTo(
          keys.map((read) => read(row) ?? null),
          row,
        ),
      end() {
        flow.total = groups.size;
        for (const { values, accumulators } of groups.values())
          next.push(new Row(0, 0, [...values, ...accumulators.map((each) => each.result())]));
        next.end();
      },
    };
  };
}
