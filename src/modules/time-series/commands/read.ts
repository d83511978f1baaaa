import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { Args } from '../../../protocol/args.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { INT64_MAX, type Int64 } from '../../../protocol/integer.ts';
import { FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import { hasType, type ReadOnly } from '../../../values/read-only.ts';
import { type RowSink, Selection } from '../query/select.ts';
import type { Series } from '../series.ts';
import { earlier, later, plus } from '../storage/timestamps.ts';
import { SeriesType } from '../type.ts';
import { bareRefusal, integerAt } from './arguments.ts';
import { replyRows } from './replies.ts';

interface ReadOptions {
  maxCount: number;
  /** 0 without BLOCK. */
  minCount: number;
  timeoutMs: number;
}

function atLeast(args: Args, index: number, min: number, reason: string): Int64 {
  const value = integerAt(args, index);
  if (value === undefined || value < min) throw bareRefusal(reason);
  return value;
}

function parseOptions(args: Args): ReadOptions {
  const options = { maxCount: Number.POSITIVE_INFINITY, minCount: 0, timeoutMs: 0 };
  for (let i = 3; i < args.count; i++) {
    if (args.is(i, 'block') && i + 2 < args.count) {
      options.timeoutMs = Number(atLeast(args, ++i, 0, 'BLOCK milliseconds must be a non-negative integer'));
      options.minCount = Number(atLeast(args, ++i, 1, 'BLOCK min_count must be a positive integer'));
    } else if (args.is(i, 'max_count') && i + 1 < args.count) {
      options.maxCount = Number(atLeast(args, ++i, 1, 'MAX_COUNT must be a positive integer'));
    } else {
      throw wrongArity('ts.read');
    }
  }
  if (options.minCount > options.maxCount) throw bareRefusal('BLOCK min_count must be <= MAX_COUNT');
  return options;
}

function startOf(args: Args, lastTime: Int64): Int64 {
  if (args.is(2, '-')) return 0;
  if (args.is(2, '+')) return later(lastTime, 0);
  return args.is(2, '$') ? plus(lastTime, 1) : atLeast(args, 2, 0, 'invalid timestamp');
}

function select(series: ReadOnly<Series> | undefined, from: Int64, limit: number, sink: RowSink): number {
  if (!series) return 0;
  return new Selection({ from, to: INT64_MAX, direction: FORWARD, limit }).run(series, undefined, [], sink);
}

export const read = command({
  name: 'ts.read',
  summary: 'Get the samples from a timestamp on, and wait for more if asked to.',
  syntax: 'key timestamp [BLOCK milliseconds min-count] [MAX_COUNT max-count]',
  since: '8.10.0',
  arity: -3,
  flags: ['readonly', 'blocking'],
  tips: ['dont_cache'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply, client, blocking }) {
    const { maxCount, minCount, timeoutMs } = parseOptions(args);
    const series = db.read(args.at(1), SeriesType);
    const from = startOf(args, series?.lastTime ?? -1);
    const wasDeleted = !series && blocking.isServing(client);
    const waits = minCount > 0 && client.canBlock && !wasDeleted;
    if (!waits || select(series, from, minCount, () => true) === minCount)
      return void replyRows(reply, (sink) => select(series, from, maxCount, sink));

    const key = args.at(1).copy();
    blocking.waitForKeys(client, {
      keys: [key],
      type: SeriesType,
      timeoutMs,
      args: Args.of([args.at(0), key, earlier(from, INT64_MAX), ...args.range(3)]),
      wakesOnDelete: true,
      onTimeout(out) {
        const value = db.holds(key) ? db.stored(key) : undefined;
        replyRows(out, (sink) => select(hasType(value, SeriesType) ? value : undefined, from, maxCount, sink));
      },
    });
  },
});
