import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { AttributeReader } from './attributes.ts';
import { isTrue, type Operand } from './operands.ts';
import { Parser } from './parser.ts';

export const MAX_FILTER_BYTES = 1024 * 1024;
/** A list of short strings is the worst case. */
const HEAP_BYTES_PER_BYTE = 24;

/** An element without attributes never passes, nor one that lacks any field that the filter names. */
export type Filter = (attributes: Slice | undefined) => boolean;

/** For use within the running command. */
export function compileFilter(text: Slice, heap: HeapBudget): Filter {
  if (text.length > MAX_FILTER_BYTES)
    throw new CommandError(`ERR FILTER expression is longer than ${MAX_FILTER_BYTES} bytes`);
  heap.borrow(HEAP_BYTES_PER_BYTE * text.length);
  const parser = new Parser(text.toString());
  const expression = parser.parse();
  const reader = new AttributeReader(parser.fields, heap);
  const values: Operand[] = [];
  return (attributes) => attributes !== undefined && reader.read(attributes, values) && isTrue(expression(values));
}
