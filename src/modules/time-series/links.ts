import type { Database } from '../../keyspace/database.ts';
import type { Slice } from '../../protocol/slice.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import type { Sample } from './query/cursor.ts';
import type { Series } from './series.ts';
import type { Rule } from './storage/rule.ts';
import { SeriesType } from './type.ts';

// A rule names its destination, and the destination names its source. The rule holds only while both do, in one
// database and one slot. So it ends when either key is deleted, expires, is evicted or is replaced, without any work
// at that moment, and in the same way on a replica or after a restart.

export function seriesAt(db: Database, key: Slice): ReadOnly<Series> | undefined {
  const value = db.peek(key);
  return hasType(value, SeriesType) ? value : undefined;
}

function mayLink(db: Database, a: Slice, b: Slice): boolean {
  return !a.equals(b) && db.keys.sharesSlot(a, b);
}

/** The series that a rule writes to, if it holds. */
export function destinationOf(db: Database, sourceKey: Slice, rule: ReadOnly<Rule>): ReadOnly<Series> | undefined {
  const key = rule.destination;
  const destination = mayLink(db, sourceKey, key) ? seriesAt(db, key) : undefined;
  return destination?.source?.equals(sourceKey) ? destination : undefined;
}

/** The rules of a series that hold. */
export function rulesOf(db: Database, series: ReadOnly<Series>): ReadOnly<Rule>[] {
  return [...series.rules()].filter((rule) => destinationOf(db, series.name, rule));
}

/** The rule that writes to a series, if one does. */
export function ruleInto(db: Database, series: ReadOnly<Series>, key = series.name): ReadOnly<Rule> | undefined {
  const { source } = series;
  if (!source || !mayLink(db, source, key)) return undefined;
  for (const rule of seriesAt(db, source)?.rules() ?? []) if (rule.destination.equals(key)) return rule;
  return undefined;
}

/** What LATEST adds to a compaction: the open bucket of its rule, as far as it is filled. */
export function latestOf(db: Database, series: ReadOnly<Series>): Sample | undefined {
  const rule = ruleInto(db, series);
  const time = rule?.openStart;
  if (!rule || time === undefined || time <= series.lastTime) return undefined;
  // TS.DEL may have emptied the bucket.
  if ((seriesAt(db, series.source as Slice)?.lastTime ?? -1) < time) return undefined;
  return { time, value: rule.summary(series.workspace.summary).result(rule.aggregator) };
}

/** Follows a value that was copied, restored or moved. After a RENAME, the other ends of its rules learn its name. */
export function followPlacement(db: Database, value: Value, formerKey: Slice | undefined): void {
  if (value.type !== SeriesType) return;
  const series = value as Series;
  series.noteEntry();
  if (!formerKey) return;
  const key = series.name;
  series.keepRules((rule) => {
    const found = destinationOf(db, formerKey, rule);
    if (!found) return false;
    const destination = db.writable(found, SeriesType);
    destination.source = key;
    db.changedWithoutEvent(destination);
    return true;
  });
  const source = series.source && ruleInto(db, series, formerKey) && db.edit(series.source, SeriesType);
  if (!source) {
    series.source = undefined;
    return;
  }
  for (const rule of source.rules()) if (rule.destination.equals(formerKey)) rule.destination = key;
  db.changedWithoutEvent(source);
}
