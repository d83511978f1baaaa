import type { Config } from '../../../engine/config/config.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey, keyRange } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { type Int64, parseInt64 } from '../../../protocol/integer.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Value } from '../../../values/value.ts';
import type { Series } from '../series.ts';
import { Samples } from '../storage/samples.ts';
import { SeriesType } from '../type.ts';
import { addSample, deleteSamples } from '../writing.ts';
import { asSeries, bareRefusal, boundsAt, editSeries, refusal } from './arguments.ts';
import { createForWrite } from './create.ts';
import { parseWriteOptions, SERIES_SYNTAX, type WriteOptions } from './write-options.ts';

const NO_OPTIONS: WriteOptions = { series: {} };

function timestampAt({ args, time }: Call, index: number): Int64 {
  const timestamp = parseInt64(args.at(index)) ?? (args.is(index, '*') ? time.nowMs : undefined);
  if (timestamp === undefined) throw refusal('invalid timestamp');
  if (timestamp < 0) throw refusal('invalid timestamp, must be a nonnegative integer');
  return timestamp;
}

function sampleValue(text: Slice): number {
  const value = parseDouble(text);
  if (value !== undefined && Number.isFinite(value)) return value;
  if (text.is('nan') || text.is('-nan') || text.is('+nan')) return Number.NaN;
  throw refusal('invalid value');
}

function addedTo(value: Value | undefined): Series {
  if (value?.type !== SeriesType) throw refusal('the key is not a TSDB key');
  return value as Series;
}

const madd = command({
  name: 'ts.madd',
  summary: 'Add samples to existing time series. Each gets its own answer.',
  syntax: 'key timestamp value [key timestamp value ...]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: keyRange({ first: 1, last: -1, step: 3 }, 'RW', 'update'),
  run(call) {
    const { args, db, reply, effects } = call;
    if (args.count % 3 !== 1) throw wrongArity('ts.madd');
    // Only what was added is propagated: each time, with the place of its key.
    const added = effects.isHeard ? new Samples() : undefined;
    reply.array((args.count - 1) / 3);
    for (let i = 1; i < args.count; i += 3) {
      try {
        const value = sampleValue(args.at(i + 2));
        const time = timestampAt(call, i + 1);
        const series = addedTo(db.edit(args.at(i)));
        // Earlier samples may have used up the room that every write is given.
        if (i > 1) db.reserve(0);
        const isAdded = addSample(db, series, time, value, 'ts.add');
        if (isAdded) added?.push(time, i);
        reply.integer(isAdded ? time : series.lastTime);
      } catch (error) {
        if (!(error instanceof CommandError)) throw error;
        reply.error(error.message);
      }
    }
    if (!added?.length) return;
    effects.instead('TS.MADD');
    for (let i = 0; i < added.length; i++) {
      effects.add(args.at(added.values[i]));
      effects.add(added.timeAt(i));
      effects.add(args.at(added.values[i] + 2));
    }
  },
});

export const del = command({
  name: 'ts.del',
  summary: 'Remove the samples between two timestamps.',
  syntax: 'key from-timestamp to-timestamp',
  since: '8.0.0',
  arity: 4,
  flags: ['write'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const { from, to } = boundsAt(args, 2);
    reply.integer(deleteSamples(db, editSeries(db, args.at(1)), from, to));
  },
});

function add(call: Call, config: Config): void {
  const { args, db, reply, effects } = call;
  const value = sampleValue(args.at(3));
  const time = timestampAt(call, 2);
  const options = args.count > 4 ? parseWriteOptions(args, 4) : NO_OPTIONS;
  const { onDuplicate } = options;
  const found = db.edit(args.at(1));
  const series = found ? addedTo(found) : createForWrite(call, config, options);
  if (!addSample(db, series, time, value, 'ts.add', onDuplicate)) return reply.integer(series.lastTime);
  if (effects.isHeard && (!found || args.count > 4 || args.is(2, '*')))
    effects.instead('TS.ADD', args.at(1), time, args.at(3), ...(onDuplicate ? ['ON_DUPLICATE', onDuplicate] : []));
  reply.integer(time);
}

function increment(call: Call, config: Config, name: string, sign: 1 | -1): void {
  const { args, db, reply, effects } = call;
  const found = db.edit(args.at(1));
  if (found) asSeries(found);
  const change = parseDouble(args.at(2));
  if (change === undefined || !Number.isFinite(change)) throw refusal('invalid increase/decrease value');
  const options = args.count > 3 ? parseWriteOptions(args, 3) : NO_OPTIONS;
  const time = options.timeIndex ? timestampAt(call, options.timeIndex) : call.time.nowMs;
  const series = found ? addedTo(found) : createForWrite(call, config, options);
  if (time < series.lastTime)
    throw bareRefusal('timestamp must be equal to or higher than the maximum existing timestamp');
  if (Number.isNaN(series.lastValue)) throw refusal('cannot increment/decrement NaN value');
  if (!addSample(db, series, time, series.lastValue + sign * change, name, 'last'))
    return reply.integer(series.lastTime);
  if (effects.isHeard) effects.instead(args.at(0), args.at(1), args.at(2), 'TIMESTAMP', time);
  reply.integer(time);
}

export function addingCommands(config: Config): CommandSpec[] {
  const incrby = command({
    name: 'ts.incrby',
    summary: 'Add a sample that is so much above the last, and create the time series if need be.',
    syntax: `key increment [TIMESTAMP timestamp] ${SERIES_SYNTAX}`,
    since: '8.0.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: firstKey('RW', 'update'),
    run: (call) => increment(call, config, 'ts.incrby', 1),
  });
  const decrby = command({
    ...incrby,
    name: 'ts.decrby',
    summary: 'Add a sample that is so much below the last, and create the time series if need be.',
    syntax: `key decrement [TIMESTAMP timestamp] ${SERIES_SYNTAX}`,
    run: (call) => increment(call, config, 'ts.decrby', -1),
  });
  const addOne = command({
    ...incrby,
    name: 'ts.add',
    summary: 'Add a sample, and create the time series if need be.',
    syntax: `key timestamp value [ON_DUPLICATE policy] ${SERIES_SYNTAX}`,
    arity: -4,
    run: (call) => add(call, config),
  });
  return [addOne, madd, incrby, decrby];
}
