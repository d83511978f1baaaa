import { LuaError } from '../lua/errors.ts';
import { MAX_STRING_BYTES } from '../lua/heap.ts';
import { cString } from '../lua/library/arguments.ts';
import { describe } from '../lua/library/base.ts';
import { toText } from '../lua/number-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Field, Table } from '../lua/table.ts';
import type { Value } from '../lua/values.ts';

/** The fields by which a table stands for a reply that Lua has no type for. */
export const TAGS = {
  error: new Field('err'),
  status: new Field('ok'),
  double: new Field('double'),
  bigNumber: new Field('big_number'),
  verbatim: new Field('verbatim_string'),
  map: new Field('map'),
  set: new Field('set'),
  /** Marks an error that the statistics have seen already. */
  counted: new Field('ignore_error_stats_update'),
} as const;

export function tagged(tag: Field, value: Value): Table {
  const table = new Table(undefined, 1);
  table.setField(tag, value);
  return table;
}

/** The table for an error that a command gave, or that refused one. */
export function countedError(message: string): Table {
  const table = tagged(TAGS.error, message);
  table.setField(TAGS.counted, true);
  return table;
}

/** What the `redis` library raises when it is misused. */
export function misuse(state: LuaState, message: string): LuaError {
  return new LuaError(tagged(TAGS.error, `ERR ${message}`), state.site);
}

/** The reply for a value that a script raised and did not catch. */
export function errorMessage(raised: Value): string {
  if (!(raised instanceof Table)) return `ERR ${shortened(describe(raised))}`;
  return shortened(toText(raised.getField(TAGS.error)) ?? 'ERR unknown error');
}

/** Leaves room for the rest of the reply in one string. */
function shortened(message: string): string {
  return cString(message.slice(0, MAX_STRING_BYTES / 4));
}
