import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { countedKeys, firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Database } from '../../../keyspace/database.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { BACKWARD, type Direction, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { latestOf } from '../links.ts';
import type { Sample } from '../query/cursor.ts';
import { Merge } from '../query/merge.ts';
import { Selection } from '../query/select.ts';
import type { Series } from '../series.ts';
import { asSeries, integerAt, refusal } from './arguments.ts';
import { RangeOptions, rangeSyntax } from './range-options.ts';
import { replyRows, replySample, replyValue } from './replies.ts';

/** What a merge keeps on the heap for each series. */
const RUN_HEAP_BYTES = 64;

export function lastSampleOf(db: Database, series: ReadOnly<Series>, wantsLatest: boolean): Sample | undefined {
  const stored = series.length > 0 ? { time: series.lastTime, value: series.lastValue } : undefined;
  return (wantsLatest ? latestOf(db, series) : undefined) ?? stored;
}

export const get = command({
  name: 'ts.get',
  summary: 'Get the last sample of a time series.',
  syntax: 'key [LATEST]',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    if (args.count > 3) throw wrongArity('ts.get');
    const series = asSeries(db.read(args.at(1)));
    if (args.count === 3 && !args.is(2, 'latest')) throw refusal('wrong 3rd argument');
    replySample(reply, lastSampleOf(db, series, args.count === 3));
  },
});

function replyRange(call: Call, direction: Direction): void {
  const { args, db, reply } = call;
  const series = asSeries(db.read(args.at(1)));
  const { query, wantsLatest, aggregators } = new RangeOptions(call, { start: 2, direction });
  const latest = wantsLatest ? latestOf(db, series) : undefined;
  replyRows(reply, (sink) => new Selection(query).run(series, latest, aggregators[0], sink));
}

export const range = command({
  name: 'ts.range',
  summary: 'Get or aggregate the samples between two timestamps.',
  syntax: `key ${rangeSyntax()}`,
  since: '8.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run: (call) => replyRange(call, FORWARD),
});

export const revrange = command({
  ...range,
  name: 'ts.revrange',
  summary: 'Get or aggregate the samples between two timestamps, the last first.',
  run: (call) => replyRange(call, BACKWARD),
});

function replyColumns(call: Call, direction: Direction, name: string): void {
  const { args, db, reply, heap } = call;
  const keyCount = Number(integerAt(args, 1) ?? 0);
  if (keyCount < 1) throw refusal('numkeys must be a positive integer');
  if (keyCount + 4 > args.count) throw wrongArity(name);
  const { query, wantsLatest, aggregators } = new RangeOptions(call, { start: 2 + keyCount, direction, keyCount });
  const selection = new Selection(query);
  const merge = new Merge(direction);
  for (let i = 0; i < keyCount; i++) {
    heap.borrow(RUN_HEAP_BYTES);
    const series = asSeries(db.read(args.at(2 + i)));
    const latest = wantsLatest ? latestOf(db, series) : undefined;
    merge.add(aggregators[i]?.length ?? 1, (sink) => selection.run(series, latest, aggregators[i], sink));
  }
  const row = new Float64Array(merge.columnCount).fill(Number.NaN);
  const { position } = reply;
  const rowCount = merge.run(
    query.limit,
    (column, value) => {
      row[column] = value;
    },
    (time) => {
      reply.array(2);
      reply.integer(time);
      reply.array(row.length);
      for (const value of row) replyValue(reply, value);
      row.fill(Number.NaN);
      return !reply.overflowed;
    },
  );
  reply.array(rowCount, position);
}

export const nrange = command({
  name: 'ts.nrange',
  summary: 'Get a range of several time series, with one row for each timestamp.',
  syntax: `numkeys key [key ...] ${rangeSyntax('aggregators [aggregators ...]')}`,
  since: '8.10.0',
  arity: -5,
  flags: ['readonly'],
  keys: countedKeys(1, 'RO', 'access'),
  run: (call) => replyColumns(call, FORWARD, 'ts.nrange'),
});

export const nrevrange = command({
  ...nrange,
  name: 'ts.nrevrange',
  summary: 'Get a range of several time series, with one row for each timestamp, the last first.',
  run: (call) => replyColumns(call, BACKWARD, 'ts.nrevrange'),
});
