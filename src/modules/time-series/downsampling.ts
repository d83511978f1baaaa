import type { Database } from '../../keyspace/database.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import { destinationOf } from './links.ts';
import { BucketReader } from './query/bucket-reader.ts';
import type { Series } from './series.ts';
import type { Rule } from './storage/rule.ts';
import { bucketStart, earlier, later, minus, plus } from './storage/timestamps.ts';
import { SeriesType } from './type.ts';

// What the changes of a series mean for its compaction rules. A rule's open bucket is summed up as samples arrive, and
// goes to the destination when a later one opens. Any other change has its bucket read again from the series.

/** A write may build two chunks, each by doubling, before it frees one. */
const CHUNKS_PER_WRITE = 4;

/** Takes the memory that a series' rules need for a change, before it is made. Most appends need none. */
export function reserveForRules(db: Database, series: Series, appendedTime: Int64 | undefined): void {
  let bytes = 0;
  for (let rule = series.firstRule; rule; rule = rule.next) {
    if (appendedTime !== undefined && rule.openStart === startOf(rule, appendedTime)) continue;
    bytes += CHUNKS_PER_WRITE * (destinationOf(db, series.name, rule)?.options.chunkBytes ?? 0);
  }
  db.reserve(bytes);
}

/** A sample was added after all others. */
export function afterAppend(db: Database, series: Series, time: Int64, value: number): void {
  const { summary } = series.workspace;
  for (let rule = series.firstRule; rule; rule = rule.next) {
    const start = startOf(rule, time);
    const { openStart = start, aggregator } = rule;
    // Deleting the last samples may have left the open bucket ahead of the series.
    if (start < openStart) {
      rewriteBucket(db, series, rule, start);
      continue;
    }
    rule.summary(summary);
    if (start > openStart) {
      const { last, lastAt } = summary;
      const since = (moment: Int64): number => Number(minus(moment, openStart));
      if (summary.hasSamplesFor(aggregator)) {
        const end = since(endOf(rule, openStart));
        const result =
          aggregator === 'twa' ? summary.averageTowards(end, since(time), value) : summary.result(aggregator);
        writeResult(db, series, rule, openStart, result);
      }
      summary.reset();
      if (aggregator === 'twa' && !Number.isNaN(last)) summary.follow(lastAt - since(start), last);
    }
    summary.add(Number(minus(time, start)), value);
    rule.open(start, summary);
  }
}

/** A sample was inserted or replaced. */
export function afterPut(db: Database, series: Series, time: Int64): void {
  for (const rule of series.rules()) refresh(db, series, rule, time, time);
}

/** The samples between two times were deleted. */
export function afterDelete(db: Database, series: Series, from: Int64, to: Int64): void {
  for (const rule of series.rules()) {
    const [first, last] = [endOf(rule, from), minus(startOf(rule, to), 1)];
    if (first <= last) eraseResults(db, series, rule, first, last);
    refresh(db, series, rule, from, to);
  }
}

/** Reads again the buckets at both ends of a change, and those whose time-weighted average leans on it. */
function refresh(db: Database, series: Series, rule: Rule, from: Int64, to: Int64): void {
  const openStart = rule.openStart ?? startOf(rule, later(series.lastTime, to));
  const times = [from, to];
  if (rule.aggregator === 'twa') times.push(...readerOf(series, 0, series.lastTime).timesAround(from, to));
  if (from <= openStart && openStart <= to) times.push(openStart);
  for (const start of new Set(times.map((time) => startOf(rule, time)))) {
    if (start < openStart) rewriteBucket(db, series, rule, start);
    else if (start === openStart) rule.open(start, readBucket(series, rule, start).summary);
  }
}

function rewriteBucket(db: Database, series: Series, rule: Rule, start: Int64): void {
  const reader = readBucket(series, rule, start);
  if (!reader.summary.hasSamplesFor(rule.aggregator)) return eraseResults(db, series, rule, start, start);
  writeResult(db, series, rule, start, reader.result(rule.aggregator, endOf(rule, start)));
}

function readBucket(series: Series, rule: Rule, start: Int64): BucketReader {
  const end = endOf(rule, start);
  const reader = readerOf(series, start, earlier(minus(end, 1), series.lastTime));
  reader.begin(start, rule.aggregator === 'twa');
  if (reader.cursor.seek(start, FORWARD)) reader.scan(end);
  return reader;
}

/** It also sees the samples past the retention that are still stored, since their buckets have counted them. */
function readerOf(series: Series, from: Int64, to: Int64): BucketReader {
  return new BucketReader(series, { from, to }, 0);
}

function writeResult(db: Database, series: Series, rule: Rule, time: Int64, value: number): void {
  const found = destinationOf(db, series.name, rule);
  if (!found || time < found.horizon) return;
  const destination = db.writable(found, SeriesType);
  if (time > destination.lastTime) destination.append(time, value);
  else destination.chunks.put(destination.root, time, value, () => value);
  db.changed(destination, 'ts.add:dest');
}

function eraseResults(db: Database, series: Series, rule: Rule, from: Int64, to: Int64): void {
  const found = destinationOf(db, series.name, rule);
  const destination = found && db.writable(found, SeriesType);
  if (destination?.chunks.delete(destination.root, from, to)) db.changed(destination, 'ts.del');
}

function startOf(rule: Rule, time: Int64): Int64 {
  return later(bucketStart(rule, time), 0);
}

function endOf(rule: Rule, time: Int64): Int64 {
  return plus(bucketStart(rule, time), rule.duration);
}
