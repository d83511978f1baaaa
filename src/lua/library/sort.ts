import { LibraryFault } from '../errors.ts';
import { callBack, type Steps } from '../runtime/calls.ts';
import { holds, less } from '../runtime/operators.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import { type LuaFunction, NO_VALUES, SUSPENDED, type Value } from '../values.ts';

/**
 * A quicksort with the median of three as its pivot. It makes the same comparisons in the same order as PUC Lua's,
 * because the sort is not stable and scripts see where equal items land.
 */
export function* sort(state: LuaState, table: Table, comparator: LuaFunction | undefined): Steps {
  /** Undefined if it was suspended: the answer then comes from `yield`. */
  const precedes = (a: Value, b: Value): boolean | undefined => {
    const outcome = comparator ? callBack(state, undefined, comparator, [a, b], holds) : less(state, a, b);
    if (outcome === SUSPENDED) return undefined;
    return state.spend(1) ? void state.suspend({ resume: () => outcome }) : outcome;
  };
  const swap = (i: number, j: number): void => {
    const held = table.get(i);
    table.set(i, table.get(j));
    table.set(j, held);
  };

  const ranges = [1, table.length()];
  while (ranges.length > 0) {
    const high = ranges.pop() as number;
    const low = ranges.pop() as number;
    if (low >= high) continue;
    if (precedes(table.get(high), table.get(low)) ?? (yield)) swap(low, high);
    if (high - low === 1) continue;
    const middle = (low + high) >>> 1;
    if (precedes(table.get(middle), table.get(low)) ?? (yield)) swap(middle, low);
    else if (precedes(table.get(high), table.get(middle)) ?? (yield)) swap(middle, high);
    if (high - low === 2) continue;

    const pivot = table.get(middle);
    swap(middle, high - 1);
    let up = low;
    for (let down = high - 1; ; swap(up, down)) {
      while (precedes(table.get(++up), pivot) ?? (yield)) if (up > high) throw invalidOrder();
      while (precedes(pivot, table.get(--down)) ?? (yield)) if (down < low) throw invalidOrder();
      if (down < up) break;
    }
    swap(high - 1, up);
    // The smaller side goes last, to be sorted first.
    if (up - low < high - up) ranges.push(up + 1, high, low, up - 1);
    else ranges.push(low, up - 1, up + 1, high);
  }
  return NO_VALUES;
}

function invalidOrder(): LibraryFault {
  return new LibraryFault('invalid order function for sorting');
}
