import type { ModuleInput, ModuleOutput } from '../../../codec/module-fields.ts';
import type { Int64 } from '../../../protocol/integer.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { AGGREGATORS, type Aggregator } from '../aggregators.ts';
import { SUM_SCALE, Summary } from '../query/summary.ts';
import type { Series } from '../series.ts';
import type { Rule } from '../storage/rule.ts';
import { bucketStart, minus, plus } from '../storage/timestamps.ts';
import { loadTime } from './chunk-fields.ts';

// A rule is its destination, duration, alignment, aggregator, the open bucket's start or -1, whether that bucket has
// samples (from version 9), and then the part of the summary that the aggregator needs.

const FIRST_WITHOUT_RESET_FLAG = 7;
const FIRST_WITH_SAMPLES_FLAG = 9;

export function saveRule(out: ModuleOutput, rule: ReadOnly<Rule>): void {
  const { aggregator, duration, alignment, openStart } = rule;
  const summary = rule.summary(new Summary());
  out.string(rule.destination);
  for (const field of [duration, alignment, AGGREGATORS.indexOf(aggregator) + 1, openStart ?? -1]) out.integer(field);
  out.integer(summary.hasSamplesFor(aggregator) ? 1 : 0);
  if (aggregator !== 'twa') return saveSummary(out, aggregator, summary);

  const start = openStart ?? 0;
  const timeOf = (at: number): Int64 => plus(start, BigInt(at));
  const hasLast = !Number.isNaN(summary.last);
  out.double(summary.area);
  out.integer(timeOf(summary.lastAt));
  out.double(hasLast ? summary.last : 0);
  const end = BigInt.asIntN(64, BigInt(plus(bucketStart(rule, start), duration)));
  for (const time of [start, end, timeOf(summary.areaStart), timeOf(summary.lastAt)]) out.integer(time);
  // Whether no sample precedes the bucket, how many it has, and whether they come in reverse.
  for (const field of [hasLast && summary.areaStart === 0 ? 0 : 1, summary.count, 0]) out.integer(field);
}

function saveSummary(out: ModuleOutput, aggregator: Aggregator, summary: Summary): void {
  if (aggregator === 'min' || aggregator === 'max' || aggregator === 'range') {
    out.double(summary.max);
    out.double(summary.min);
  } else if (aggregator === 'avg') {
    const hasOverflowed = !Number.isFinite(summary.sum);
    out.double(hasOverflowed ? summary.result('avg') : summary.sum);
    out.double(summary.count);
    out.integer(hasOverflowed ? 1 : 0);
  } else if (isSpread(aggregator)) {
    out.double(summary.distanceSum);
    out.double(summary.squareSum);
    out.integer(summary.count);
  } else {
    out.double(summary.hasSamplesFor(aggregator) ? summary.result(aggregator) : 0);
    if (aggregator === 'first') out.integer(summary.count === 0 ? 1 : 0);
  }
}

export function loadRule(input: ModuleInput, series: Series): void {
  const destination = input.string();
  const duration = loadTime(input);
  const alignment = loadTime(input);
  const aggregator = AGGREGATORS[input.count() - 1];
  const start = input.signed();
  input.demand(duration > 0 && aggregator && start >= -1);
  const hasSamples = (input.version < FIRST_WITH_SAMPLES_FLAG || input.count(1) === 1) && start >= 0;
  const summary = aggregator === 'twa' ? loadArea(input, start, duration) : loadSummary(input, aggregator);
  const keeps = aggregator === 'twa' ? start >= 0 : hasSamples;
  series
    .addRule(destination, { aggregator, duration, alignment })
    .open(start < 0 ? undefined : start, keeps ? summary : summary.reset());
}

function loadSummary(input: ModuleInput, aggregator: Aggregator): Summary {
  const summary = new Summary();
  const value = input.double();
  summary.count = 1;
  if (aggregator === 'min' || aggregator === 'max' || aggregator === 'range') {
    summary.max = value;
    summary.min = input.double();
  } else if (aggregator === 'avg') {
    summary.count = checkedCount(input, input.double());
    const isMean = input.count(1) === 1;
    summary.sum = isMean ? Number.POSITIVE_INFINITY : value;
    summary.scaledSum = value * SUM_SCALE * (isMean ? summary.count : 1);
  } else if (isSpread(aggregator)) {
    summary.distanceSum = value;
    summary.squareSum = input.double();
    summary.count = input.count();
  } else {
    if (aggregator === 'countnan') summary.nanCount = checkedCount(input, value);
    else if (aggregator === 'count' || aggregator === 'countall') summary.count = checkedCount(input, value);
    else summary.sum = summary.first = summary.last = value;
    const hasResetFlag = aggregator === 'first' || input.version < FIRST_WITHOUT_RESET_FLAG;
    if (hasResetFlag && input.unsigned() !== 0 && aggregator === 'first') summary.count = 0;
  }
  return summary;
}

function loadArea(input: ModuleInput, start: Int64, duration: Int64): Summary {
  const summary = new Summary();
  const area = input.double();
  const lastAt = Number(minus(input.signed(), start));
  const last = input.double();
  const [, , areaStartTime, , isFirstBucket, count] = Array.from({ length: 7 }, () => input.signed());
  if (count !== 0) {
    summary.count = checkedCount(input, Number(count));
    summary.area = area;
    summary.areaStart = Number(minus(areaStartTime, start));
    input.demand(summary.areaStart >= 0 && summary.areaStart <= lastAt && lastAt <= duration);
  }
  if (count !== 0 || (isFirstBucket === 0 && lastAt < 0 && -lastAt <= start)) summary.follow(lastAt, last);
  return summary;
}

function checkedCount(input: ModuleInput, count: number): number {
  input.demand(Number.isSafeInteger(count) && count >= 0);
  return count;
}

function isSpread(aggregator: Aggregator): boolean {
  return aggregator.startsWith('std.') || aggregator.startsWith('var.');
}
