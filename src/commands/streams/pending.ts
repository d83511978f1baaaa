import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { noKeyOrGroup, openToConsume } from './consumer-turn.ts';
import { endAt, idsFrom, startAt } from './id-arguments.ts';

export const xack = command({
  name: 'xack',
  summary: "Remove entries from a group's pending list.",
  syntax: 'key group id [id ...]',
  since: '5.0.0',
  arity: -4,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const stream = openToConsume(db, args.at(1));
    const group = stream?.group(args.at(2));
    if (!stream || !group) return reply.integer(0);
    const pendingBefore = group.pendingCount;
    for (const id of idsFrom(args, 3)) {
      const entry = group.findPending(id);
      if (entry) group.deletePending(entry);
    }
    const acknowledged = pendingBefore - group.pendingCount;
    db.changedUnwatched(stream, acknowledged);
    reply.integer(acknowledged);
  },
});

interface PendingQuery {
  readonly minIdleMs: number;
  readonly limit: number;
  readonly start: StreamId;
  readonly end: StreamId;
  readonly consumer: Slice | undefined;
}

function parseQuery(args: Args): PendingQuery {
  if (args.count < 6 || args.count > 9) throw SYNTAX_ERROR;
  const hasIdle = args.is(3, 'idle');
  const minIdleMs = hasIdle ? args.integer(4) : 0;
  const at = hasIdle ? 5 : 3;
  if (args.count < at + 3) throw SYNTAX_ERROR;
  const limit = args.integer(at + 2);
  const consumer = at + 3 < args.count ? args.at(at + 3) : undefined;
  return { minIdleMs, limit, start: startAt(args, at), end: endAt(args, at + 1), consumer };
}

function writeSummary(reply: Reply, stream: ReadOnly<StreamValue>, group: ReadOnly<ConsumerGroup>): void {
  reply.array(4);
  reply.integer(group.pendingCount);
  for (const edge of [group.pendingFrom(StreamId.MIN), group.lastPending()]) {
    reply.bulkOrNull(edge && stream.spell(edge.id));
  }
  if (group.pendingCount === 0) return reply.nullArray();
  const start = reply.position;
  let count = 0;
  for (const { name, pendingCount } of group.consumers()) {
    if (pendingCount === 0) continue;
    count++;
    reply.array(2);
    reply.bulk(name);
    reply.bulkInteger(pendingCount);
  }
  reply.array(count, start);
}

function writeMatches(
  { reply, time }: Call,
  stream: ReadOnly<StreamValue>,
  group: ReadOnly<ConsumerGroup>,
  query: PendingQuery,
): void {
  const list = query.consumer ? group.consumer(query.consumer) : group;
  const start = reply.position;
  let count = 0;
  for (let entry = list?.pendingFrom(query.start); entry && count < query.limit; entry = list?.pendingAfter(entry.id)) {
    if (entry.id.compare(query.end) > 0) break;
    if (!entry.hasIdled(query.minIdleMs, time.nowMs)) continue;
    reply.array(4);
    reply.bulk(stream.spell(entry.id));
    reply.bulk(entry.consumerName);
    reply.integer(entry.isReleased ? -1 : Math.max(time.nowMs - Number(entry.deliveredAtMs), 0));
    reply.integer(entry.deliveryCount);
    count++;
  }
  reply.array(count, start);
}

export const xpending = command({
  name: 'xpending',
  summary: "Sum up or list a group's entries that were delivered and not acknowledged.",
  syntax: 'key group [[IDLE min-idle-time] start end count [consumer]]',
  since: '5.0.0',
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, db, reply } = call;
    const query = args.count > 3 ? parseQuery(args) : undefined;
    const stream = db.read(args.at(1), StreamType);
    const group = stream?.group(args.at(2));
    if (!stream || !group) throw noKeyOrGroup(args.at(1), args.at(2));
    if (query) writeMatches(call, stream, group, query);
    else writeSummary(reply, stream, group);
  },
});
