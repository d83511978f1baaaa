import type { Call } from '../engine/dispatch/call.ts';
import type { Slice } from '../protocol/slice.ts';

/** An opened value, with the cursors of its encodings. */
const VALUE_HEAP_BYTES = 2048;

/** Opens the keys from `start` up to `end`, for a command that holds all their values at once. */
export function openTogether<T>({ args, heap }: Call, start: number, end: number, open: (key: Slice) => T): T[] {
  return args.range(start, end).map((key) => {
    heap.borrow(VALUE_HEAP_BYTES);
    return open(key);
  });
}
