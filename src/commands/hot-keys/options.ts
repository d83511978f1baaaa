import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { SLOT_COUNT } from '../../protocol/slots.ts';
import { slotAt } from '../slot-argument.ts';

const METRICS = ['cpu', 'net'] as const;
const MAX_COUNT = 64;
const MAX_SECONDS = 1_000_000;

export type Metric = (typeof METRICS)[number];

/** What HOTKEYS START asks for. */
export class TrackingOptions {
  readonly metrics = new Set<Metric>();
  count = 10;
  durationMs = Number.POSITIVE_INFINITY;
  /** One command in so many is looked at. */
  sampleRatio = 1;
  slots: Set<number> | undefined = undefined;
}

function refusal(cause: string): CommandError {
  return new CommandError(`ERR ${cause}`);
}

/** `servedSlots` is undefined outside a cluster. */
export function trackingOptionsOf(args: Args, servedSlots: readonly number[] | undefined): TrackingOptions {
  const options = new TrackingOptions();
  const positiveAt = (index: number, max: number | bigint, cause: string): number =>
    args.integerIn(index, 1, max, refusal(cause));
  for (let i = readMetrics(args, options.metrics); i < args.count; i += 2) {
    const option = i + 1 < args.count ? args.keyword(i) : undefined;
    if (option === 'count') {
      options.count = positiveAt(i + 1, MAX_COUNT, `COUNT must be between 1 and ${MAX_COUNT}`);
    } else if (option === 'duration') {
      options.durationMs = 1000 * positiveAt(i + 1, MAX_SECONDS, `DURATION must be between 1 and ${MAX_SECONDS}`);
    } else if (option === 'sample') {
      options.sampleRatio = positiveAt(i + 1, INT64_MAX, 'SAMPLE ratio must be positive');
    } else if (option === 'slots') {
      if (!servedSlots) throw refusal('SLOTS parameter cannot be used in non-cluster mode');
      if (options.slots) throw refusal('SLOTS parameter already specified');
      const count = positiveAt(i + 1, SLOT_COUNT, `SLOTS count must be between 1 and ${SLOT_COUNT}`);
      options.slots = readSlots(args, i + 2, count, new Set(servedSlots));
      i += count;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

/** Returns the index after the metrics. A name that is unknown is passed over, since a later Redis may have it. */
function readMetrics(args: Args, metrics: Set<Metric>): number {
  if (args.count < 4 || !args.is(2, 'metrics')) throw refusal('METRICS parameter is required');
  const end = 4 + args.integerIn(3, 1, METRICS.length, refusal(`METRICS count must be > 0 and <= ${METRICS.length}`));
  if (end > args.count) throw refusal('METRICS count does not match number of metric types provided');
  for (let i = 4; i < end; i++) {
    const metric = METRICS.find((name) => args.is(i, name));
    if (metric && metrics.has(metric)) throw refusal(`METRICS ${metric.toUpperCase()} defined more than once!`);
    if (metric) metrics.add(metric);
  }
  if (metrics.size === 0) throw refusal('METRICS no valid metrics passed. Supported: CPU|NET');
  return end;
}

function readSlots(args: Args, first: number, count: number, served: ReadonlySet<number>): Set<number> {
  if (first + count > args.count) throw refusal('not enough slot numbers provided');
  const slots = new Set<number>();
  for (let i = first; i < first + count; i++) {
    const slot = slotAt(args, i);
    if (!served.has(slot)) throw refusal(`slot ${slot} not handled by this node`);
    if (slots.has(slot)) throw refusal('duplicate slot number');
    slots.add(slot);
  }
  return slots;
}
