import { NOT_FOUND } from '../hash-part.ts';
import { Table } from '../table.ts';
import { type Code, LuaFunction, type Value } from '../values.ts';
import type { LuaState } from './state.ts';

/** `next` and the function behind `ipairs`, which a `for` loop recognizes and does without calling. */
export class TableIterator extends LuaFunction {
  readonly walks: Walk;

  constructor(run: Code, walks: Walk) {
    super(run);
    this.walks = walks;
  }
}

export enum Walk {
  /** By calling the iterator. */
  Calls,
  Entries,
  Items,
}

/** How a generic `for` gets from one step to the next. */
export function chooseWalk(iterator: Value, subject: Value, control: Value): Walk {
  if (!(iterator instanceof TableIterator && subject instanceof Table)) return Walk.Calls;
  return control === (iterator.walks === Walk.Items ? 0 : undefined) ? iterator.walks : Walk.Calls;
}

/** The position of the entry after a key. Passing over a table's emptied slots counts as work. */
export function positionAfter(state: LuaState, table: Table, key: Value, hint: number): number {
  if (hint === NOT_FOUND && typeof key === 'string') state.charge(key.length);
  const position = table.positionAfter(key, hint);
  state.fuel -= ((position === NOT_FOUND ? table.array.length + table.nodes.length : position) - hint) >> 6;
  return position;
}
