import { NOT_FOUND } from '../lua/hash-part.ts';
import { cString } from '../lua/library/arguments.ts';
import { toLong } from '../lua/number-text.ts';
import { Table } from '../lua/table.ts';
import type { Value } from '../lua/values.ts';
import { CommandError } from '../protocol/command-error.ts';
import type { Protocol, Reply } from '../protocol/reply.ts';
import { TAGS } from './reply-tables.ts';

/** About where Redis runs out of Lua stack. */
const MAX_DEPTH = 7990;
/** As many as one table can hold. Tables that share their parts could stand for any number. */
const MAX_ELEMENTS = 2 ** 25;
const TOO_MANY_ELEMENTS = new CommandError(`ERR the script's reply has more than ${MAX_ELEMENTS} elements`);

/** An aggregate whose header has been written. */
interface OpenAggregate {
  readonly table: Table;
  readonly kind: 'array' | 'map' | 'set';
  /** Its elements, counting both keys and values of a map. */
  readonly size: number;
  written: number;
  position: number;
}

/** Writes a script's result. No metamethod runs. `protocol` is the one that the script chose with `setresp`. */
export function writeResult(reply: Reply, result: Value, protocol: Protocol): void {
  const outermost = writeValue(reply, result, protocol);
  if (!outermost) return;
  const open = [outermost];
  for (let elements = 0; open.length > 0 && !reply.overflowed; ) {
    const parent = open[open.length - 1];
    if (parent.written === parent.size) {
      open.pop();
      continue;
    }
    if (++elements > MAX_ELEMENTS) throw TOO_MANY_ELEMENTS;
    const element = nextElement(parent);
    if (open.length === MAX_DEPTH) {
      reply.error('ERR reached lua stack limit');
      continue;
    }
    const child = writeValue(reply, element, protocol);
    if (child) open.push(child);
  }
}

function nextElement(parent: OpenAggregate): Value {
  const { table, kind } = parent;
  const index = parent.written++;
  if (kind === 'array') return table.get(index + 1);
  if (kind === 'map' && index % 2 === 1) return table.valueAt(parent.position);
  parent.position = table.advance(parent.position);
  return table.keyAt(parent.position);
}

function writeValue(reply: Reply, value: Value, protocol: Protocol): OpenAggregate | void {
  if (typeof value === 'string') return reply.text(value);
  if (typeof value === 'number') return reply.integer(Math.abs(value) < 2 ** 53 ? Math.trunc(value) : toLong(value));
  if (value instanceof Table) return value.nodes.length > 0 ? writeTagged(reply, value) : openArray(reply, value);
  if (typeof value === 'boolean' && protocol === 3) return reply.boolean(value);
  return value === true ? reply.integer(1) : reply.null();
}

function writeTagged(reply: Reply, table: Table): OpenAggregate | void {
  const error = table.getField(TAGS.error);
  if (typeof error === 'string') return writeError(reply, cString(error), table);
  const status = table.getField(TAGS.status);
  if (typeof status === 'string') return reply.status(cString(status));
  const double = table.getField(TAGS.double);
  if (typeof double === 'number') return reply.double(double);
  const bigNumber = table.getField(TAGS.bigNumber);
  if (typeof bigNumber === 'string') return reply.bigNumber(bigNumber);
  const verbatim = table.getField(TAGS.verbatim);
  if (verbatim instanceof Table) {
    const [format, text] = [verbatim.get('format'), verbatim.get('string')];
    if (typeof format === 'string' && typeof text === 'string') {
      return reply.verbatim(text, cString(format).slice(0, 3).padEnd(3));
    }
  }
  const map = table.getField(TAGS.map);
  if (map instanceof Table) return openEntries(reply, map, 'map');
  const set = table.getField(TAGS.set);
  return set instanceof Table ? openEntries(reply, set, 'set') : openArray(reply, table);
}

/** Writes an error that a script returned or raised. */
export function writeError(reply: Reply, message: string, source: Value): void {
  if (isCounted(source)) reply.relayedError(message);
  else reply.error(message);
}

export function isCounted(error: Value): boolean {
  return error instanceof Table && error.getField(TAGS.counted) === true;
}

/** An array ends at its first nil. */
function openArray(reply: Reply, table: Table): OpenAggregate {
  let size = 0;
  while (table.get(size + 1) !== undefined) size++;
  reply.array(size);
  return { table, kind: 'array', size, written: 0, position: NOT_FOUND };
}

function openEntries(reply: Reply, table: Table, kind: 'map' | 'set'): OpenAggregate {
  const count = table.countEntries();
  if (kind === 'map') reply.map(count);
  else reply.set(count);
  return { table, kind, size: kind === 'map' ? count * 2 : count, written: 0, position: NOT_FOUND };
}
