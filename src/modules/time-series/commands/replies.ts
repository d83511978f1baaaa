import type { Int64 } from '../../../protocol/integer.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { Sample } from '../query/cursor.ts';
import type { RowSink } from '../query/select.ts';

/** From 1 up to here, RESP2 shows a value without an exponent. */
const MAX_PLAIN = 1e17;

/** RESP2 has it as a simple string, in which 0.5 is 5E-1. */
export function replyValue(reply: Reply, value: number): void {
  if (reply.protocol === 3) return reply.double(value);
  const size = Math.abs(value);
  if (size === 0) reply.status(Object.is(value, -0) ? '-0' : '0');
  else if (size >= 1 && size < MAX_PLAIN) reply.status(String(value));
  else reply.status(value.toExponential().replace(/e\+?/, 'E'));
}

export function replySample(reply: Reply, sample: Sample | undefined): void {
  if (sample) replyRow(reply, sample.time, [sample.value]);
  else reply.array(0);
}

function replyRow(reply: Reply, time: Int64, values: ArrayLike<number>): boolean {
  reply.array(1 + values.length);
  reply.integer(time);
  for (let i = 0; i < values.length; i++) replyValue(reply, values[i]);
  return !reply.overflowed;
}

/** An array of the rows that `select` gives and counts. Returns their number. */
export function replyRows(reply: Reply, select: (sink: RowSink) => number): number {
  const { position } = reply;
  const count = select((time, values) => replyRow(reply, time, values));
  reply.array(count, position);
  return count;
}

export function replyLabels(reply: Reply, labels: readonly (readonly [string, string | undefined])[]): void {
  reply.nestedMap(labels.length);
  for (const [name, value] of labels) {
    reply.nestedPair();
    reply.text(name);
    if (value === undefined) reply.null();
    else reply.text(value);
  }
}
