import { CommandError } from '../../../protocol/command-error.ts';
import type { Int64 } from '../../../protocol/integer.ts';
import { heapify, sink } from '../../../structures/binary-heap.ts';
import { type Direction, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import { Samples } from '../storage/samples.ts';
import type { RowSink } from './select.ts';

const MAX_MERGED_VALUES = 2 ** 25;
const TOO_MANY = new CommandError(
  `ERR TSDB: more than ${MAX_MERGED_VALUES} values to merge: narrow the range, or use COUNT or AGGREGATION`,
);

interface Run {
  readonly column: number;
  at: number;
  end: number;
}

/** Joins the rows of several series by time. Each series has as many columns as its rows have values. */
export class Merge {
  readonly #direction: Direction;
  /** The values of all rows, each with its row's time. */
  readonly #cells = new Samples();
  /** A binary heap, with the run whose time is next on top. */
  readonly #runs: Run[] = [];
  columnCount = 0;

  constructor(direction: Direction) {
    this.#direction = direction;
  }

  /** Takes the rows that `select` gives, in the order of the merge. */
  add(columns: number, select: (sink: RowSink) => void): void {
    const cells = this.#cells;
    const at = cells.length;
    select((time, values) => {
      if (cells.length >= MAX_MERGED_VALUES) throw TOO_MANY;
      for (let i = 0; i < columns; i++) cells.push(time, values[i]);
      return true;
    });
    if (cells.length > at) this.#runs.push({ column: this.columnCount, at, end: cells.length });
    this.columnCount += columns;
  }

  /** For each time, shows its values and then ends the row, while that returns true. Returns the number of rows. */
  run(limit: number, onValue: (column: number, value: number) => void, endRow: (time: Int64) => boolean): number {
    const cells = this.#cells;
    const runs = this.#runs;
    heapify(runs, this.#sooner);
    let rows = 0;
    for (let goesOn = true; goesOn && runs.length > 0 && rows < limit; rows++) {
      const time = cells.timeAt(runs[0].at);
      while (runs.length > 0 && cells.timeAt(runs[0].at) === time) {
        const run = runs[0];
        for (let { column } = run; run.at < run.end && cells.timeAt(run.at) === time; )
          onValue(column++, cells.values[run.at++]);
        const top = run.at < run.end ? run : (runs.pop() as Run);
        if (runs.length > 0) sink(runs, 0, top, this.#sooner);
      }
      goesOn = endRow(time);
    }
    return rows;
  }

  /** Positive if the first run's time comes sooner in the merge. */
  readonly #sooner = (a: Run, b: Run): number => {
    const timeA = this.#cells.timeAt(a.at);
    const timeB = this.#cells.timeAt(b.at);
    if (timeA === timeB) return b.column - a.column;
    return timeA < timeB === (this.#direction === FORWARD) ? 1 : -1;
  };
}
