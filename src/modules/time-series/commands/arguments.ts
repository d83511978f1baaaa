import type { Database } from '../../../keyspace/database.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError, WRONG_TYPE } from '../../../protocol/command-error.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { INT64_MAX, type Int64, parseInt64 } from '../../../protocol/integer.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { hasType, type ReadOnly } from '../../../values/read-only.ts';
import type { Value } from '../../../values/value.ts';
import { type Aggregator, aggregatorNamed } from '../aggregators.ts';
import type { Series } from '../series.ts';
import { SeriesType } from '../type.ts';

const MAX_AGGREGATORS = 16;
const SHOWN_CHARS = 64;

export function refusal(reason: string): CommandError {
  return new CommandError(`ERR TSDB: ${reason}`);
}

/** Redis sends a few errors without the usual code. */
export function bareRefusal(reason: string): CommandError {
  return new CommandError(`TSDB: ${reason}`);
}

export function unknownArgument(args: Args, index: number): CommandError {
  return refusal(`unknown argument '${args.keyword(index).slice(0, SHOWN_CHARS)}'`);
}

export function asSeries(value: ReadOnly<Value> | undefined): ReadOnly<Series> {
  if (!value) throw refusal('the key does not exist');
  if (!hasType(value, SeriesType)) throw new CommandError(`ERR ${WRONG_TYPE.message}`);
  return value;
}

export function editSeries(db: Database, key: Slice): Series {
  return asSeries(db.edit(key)) as Series;
}

/** Undefined if the argument is no integer, or is missing. */
export function integerAt(args: Args, index: number): Int64 | undefined {
  return index < args.count ? parseInt64(args.at(index)) : undefined;
}

export function doubleAt(args: Args, index: number): number | undefined {
  return index < args.count ? parseDouble(args.at(index)) : undefined;
}

/** A timestamp or a duration, which cannot be negative. */
export function timeAt(args: Args, index: number, reason: string): Int64 {
  const time = integerAt(args, index) ?? -1;
  if (time < 0) throw refusal(reason);
  return time;
}

/** Two arguments, each of which may stand for its end of all time. */
export function boundsAt(args: Args, index: number): { from: Int64; to: Int64 } {
  return {
    from: args.is(index, '-') ? 0 : timeAt(args, index, 'wrong fromTimestamp'),
    to: args.is(index + 1, '+') ? INT64_MAX : timeAt(args, index + 1, 'wrong toTimestamp'),
  };
}

export function aggregatorsAt(args: Args, index: number): Aggregator[] {
  const names = args.keyword(index).split(',', MAX_AGGREGATORS + 1);
  if (names.length > MAX_AGGREGATORS) throw refusal(`at most ${MAX_AGGREGATORS} aggregation types are allowed`);
  return names.map((name) => {
    const aggregator = aggregatorNamed(name);
    if (!aggregator) throw refusal(name === '' ? 'Empty aggregation type in list' : 'Unknown aggregation type');
    return aggregator;
  });
}

export function durationAt(args: Args, index: number): Int64 {
  const duration = integerAt(args, index);
  if (duration === undefined) throw refusal("Couldn't parse AGGREGATION");
  if (duration <= 0) throw refusal('bucketDuration must be greater than zero');
  return duration;
}
