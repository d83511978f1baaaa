import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import type { Int64 } from '../../../protocol/integer.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { NULL } from '../../../structures/arena/pointer.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { ruleInto, rulesOf } from '../links.ts';
import { firstTimeOf } from '../query/select.ts';
import type { Series } from '../series.ts';
import type { Rule } from '../storage/rule.ts';
import { later } from '../storage/timestamps.ts';
import { asSeries } from './arguments.ts';
import { replyLabels } from './replies.ts';

/** Writes a field's name, and returns the reply for its value. */
function field(reply: Reply, name: string): Reply {
  reply.status(name);
  return reply;
}

/** The samples within the retention. */
function keptCount({ chunks, root, horizon, length }: ReadOnly<Series>): number {
  const { layout } = chunks;
  let count = length;
  let chunk = chunks.first(root);
  for (; chunk !== NULL && layout.firstTime(chunk) < horizon; chunk = chunks.next(root, chunk))
    count -= layout.lastTime(chunk) < horizon ? layout.count(chunk) : chunks.read(chunk).rank(horizon);
  return count;
}

function replyRules(reply: Reply, rules: ReadOnly<Rule>[]): void {
  reply.nestedMap(rules.length);
  for (const rule of rules) {
    if (reply.protocol === 2) reply.array(4);
    reply.bulk(rule.destination);
    if (reply.protocol === 3) reply.array(3);
    reply.integer(rule.duration);
    reply.status(rule.aggregator.toUpperCase());
    reply.integer(rule.alignment);
  }
}

function replyChunk(reply: Reply, first: Int64, last: Int64, count: number, bytes: number): void {
  reply.map(5);
  field(reply, 'startTimestamp').integer(first);
  field(reply, 'endTimestamp').integer(last);
  field(reply, 'samples').integer(count);
  field(reply, 'size').integer(bytes);
  field(reply, 'bytesPerSample').double(count === 0 ? 0 : bytes / count);
}

function replyChunks(reply: Reply, { chunks, root, length }: ReadOnly<Series>): void {
  const { layout } = chunks;
  reply.array(Math.max(1, chunks.chunkCount(root)));
  if (length === 0) replyChunk(reply, -1, -1, 0, chunks.chunkSize(root));
  for (let chunk = chunks.first(root); chunk !== NULL; chunk = chunks.next(root, chunk)) {
    const bytes = Math.max(layout.dataBytes(chunk), chunk === chunks.last(root) ? chunks.chunkSize(root) : 0);
    replyChunk(reply, layout.firstTime(chunk), layout.lastTime(chunk), layout.count(chunk), bytes);
  }
}

export const info = command({
  name: 'ts.info',
  summary: 'Describe a time series.',
  syntax: 'key [DEBUG]',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  tips: ['dont_cache'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    if (args.count > 3) throw wrongArity('ts.info');
    const series = asSeries(db.read(args.at(1)));
    const { options } = series;
    const isDebug = args.is(2, 'debug');
    reply.map(isDebug ? 16 : 14);
    field(reply, 'totalSamples').integer(keptCount(series));
    field(reply, 'memoryUsage').integer(series.memoryBytes());
    field(reply, 'firstTimestamp').integer(firstTimeOf(series));
    field(reply, 'lastTimestamp').integer(later(series.lastTime, 0));
    field(reply, 'retentionTime').integer(options.retentionMs);
    field(reply, 'chunkCount').integer(Math.max(1, series.chunks.chunkCount(series.root)));
    field(reply, 'chunkSize').integer(options.chunkBytes);
    field(reply, 'chunkType').status(options.isCompressed ? 'compressed' : 'uncompressed');
    field(reply, 'duplicatePolicy').status(options.duplicatePolicy);
    replyLabels(field(reply, 'labels'), series.labels);
    field(reply, 'sourceKey').bulkOrNull(ruleInto(db, series) && series.source);
    replyRules(field(reply, 'rules'), rulesOf(db, series));
    field(reply, 'ignoreMaxTimeDiff').integer(options.ignoredTimeMs);
    field(reply, 'ignoreMaxValDiff').double(options.ignoredValue);
    if (!isDebug) return;
    field(reply, 'keySelfName').bulk(args.at(1));
    replyChunks(field(reply, 'Chunks'), series);
  },
});
