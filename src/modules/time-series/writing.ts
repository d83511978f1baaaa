import type { Database } from '../../keyspace/database.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { afterAppend, afterDelete, afterPut, reserveForRules } from './downsampling.ts';
import { rulesOf } from './links.ts';
import type { DuplicatePolicy } from './options.ts';
import type { Series } from './series.ts';
import { bucketStart, earlier, later } from './storage/timestamps.ts';

const TOO_OLD = new CommandError('ERR TSDB: Timestamp is older than retention');
const DUPLICATE = new CommandError(
  'ERR TSDB: Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM',
);
const BUCKET_EXPIRED = new CommandError(
  "ERR TSDB: Can't delete an event which is older than retention time, in such case no valid way to update the downsample",
);

/** The value to keep when a second arrives for the same time. */
function resolve(policy: DuplicatePolicy, old: number, value: number): number {
  if (policy === 'first') return Number.isNaN(old) ? value : old;
  if (policy === 'last') return Number.isNaN(value) ? old : value;
  if (policy === 'block' || Number.isNaN(old) !== Number.isNaN(value)) throw DUPLICATE;
  return policy === 'sum' ? old + value : Math[policy](old, value);
}

/**
 * Adds a sample as the series' options say, and reports the change. Returns false if IGNORE has dropped it. A refusal
 * is thrown before anything changes.
 */
export function addSample(
  db: Database,
  series: Series,
  time: Int64,
  value: number,
  event: string,
  onDuplicate?: DuplicatePolicy,
): boolean {
  const { lastTime } = series;
  const policy = onDuplicate ?? series.duplicatePolicy;
  if (time < lastTime && time < series.horizon) throw TOO_OLD;
  if (policy === 'last' && time >= lastTime && series.ignores(time, value) && series.duplicatePolicy === 'last')
    return false;
  const hasRules = series.firstRule !== undefined;
  if (hasRules) reserveForRules(db, series, time > lastTime ? time : undefined);
  if (time > lastTime) {
    series.append(time, value);
    if (hasRules) afterAppend(db, series, time, value);
  } else {
    replaceSample(series, time, value, policy);
    if (hasRules) afterPut(db, series, time);
  }
  db.changed(series, event);
  return true;
}

function replaceSample(series: Series, time: Int64, value: number, policy: DuplicatePolicy): void {
  series.chunks.put(series.root, time, value, (old) => resolve(policy, old, value));
}

/** Deletes the samples between two times, both included, reports the change, and returns how many there were. */
export function deleteSamples(db: Database, series: Series, from: Int64, to: Int64): number {
  const end = earlier(to, series.lastTime);
  if (from > end) return 0;
  const { horizon } = series;
  if (rulesOf(db, series).some((rule) => later(bucketStart(rule, from), 0) < horizon)) throw BUCKET_EXPIRED;
  reserveForRules(db, series, undefined);
  const count = series.chunks.delete(series.root, from, end);
  if (count === 0) return 0;
  afterDelete(db, series, from, end);
  db.changed(series, 'ts.del', count);
  return count;
}
