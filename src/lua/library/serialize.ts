import { NOT_FOUND } from '../hash-part.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import type { Outcome, Value } from '../values.ts';
import { TextBuilder } from './text-builder.ts';

/** A table that is being written. */
export interface OpenTable {
  readonly table: Table;
  /** How many items it has as an array, or undefined if it is written as a map. */
  readonly length: number | undefined;
  /** How many values of it have been written. A map's keys count too. */
  written: number;
  position: number;
}

/** The highest key and the number of keys, if they all are whole numbers from 1 up. */
export function measureArray(state: LuaState, table: Table): { highest: number; count: number } | undefined {
  state.charge(table.array.length + table.nodes.length);
  let highest = 0;
  let count = 0;
  for (let at = table.advance(NOT_FOUND); at !== NOT_FOUND; at = table.advance(at), count++) {
    const key = table.keyAt(at);
    if (typeof key !== 'number' || key < 1 || Math.floor(key) !== key) return undefined;
    highest = Math.max(highest, key);
  }
  return { highest, count };
}

/**
 * Walks values depth first for an encoder. It keeps its own stack and can be suspended, since a few tables
 * that share their parts can stand for an output of any size.
 */
export abstract class Serializer {
  protected readonly state: LuaState;
  protected readonly out: TextBuilder;
  readonly #open: OpenTable[] = [];

  constructor(state: LuaState) {
    this.state = state;
    this.out = new TextBuilder(state);
  }

  /** How many tables are open. */
  protected get depth(): number {
    return this.#open.length;
  }

  /** Writes a value. For a table, it writes only the opening and calls `open`. */
  protected abstract write(value: Value, parent: OpenTable | undefined): void;
  protected abstract close(table: OpenTable): void;

  protected open(table: Table, length: number | undefined): void {
    this.#open.push({ table, length, written: 0, position: NOT_FOUND });
  }

  /** Writes the values from the `next` on, and returns the whole text. */
  run(values: readonly Value[], next = 0): Outcome {
    for (let at = next; ; ) {
      const parent = this.#open.at(-1);
      if (parent) this.#continue(parent);
      else if (at < values.length) this.write(values[at++], undefined);
      else return this.out.finish();
      if (this.state.spend(1)) return this.state.suspend({ resume: () => this.run(values, at) });
    }
  }

  #continue(parent: OpenTable): void {
    const { table, length, written } = parent;
    const atKey = length === undefined && written % 2 === 0;
    if (atKey) parent.position = table.advance(parent.position);
    if (atKey ? parent.position === NOT_FOUND : written === length) return this.close(this.#open.pop() as OpenTable);
    if (length !== undefined) this.write(table.get(written + 1), parent);
    else this.write(atKey ? table.keyAt(parent.position) : table.valueAt(parent.position), parent);
    parent.written++;
  }
}
