import type { DueCheck } from '../../engine/blocking/blocking.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { EntryCursor } from '../../structures/stream/entry-cursor.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import { hasType } from '../../values/read-only.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import type { PendingEntry } from '../../values/stream/pending.ts';
import { advanceGroup } from '../../values/stream/progress.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { ConsumerTurn, hasRoomToDeliver, noKeyOrGroup, openToConsume } from './consumer-turn.ts';
import { writeEntry } from './entry-replies.ts';
import { idAt } from './id-arguments.ts';
import { findStreamKeys, keysAfterStreams, ReadRequest } from './read-request.ts';

function meaningless(symbol: string): CommandError {
  return new CommandError(
    `ERR The ${symbol} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer ` +
      `by specifying a proper ID, or use the > ID to get new messages. The ${symbol} ID would just return an empty result set.`,
  );
}

/** The ID after which to read the consumer's history, or undefined for new entries, as the greatest ID also asks. */
function historyStartAt({ args }: Call, index: number): StreamId | undefined {
  if (args.is(index, '>')) return undefined;
  if (args.is(index, '$') || args.is(index, '+')) throw meaningless(args.text(index));
  const id = idAt(args, index);
  return id.compare(StreamId.MAX) === 0 ? undefined : id;
}

function checkSource(call: Call, { groupIndex, keyCount }: ReadRequest, keyIndex: number): void {
  const { args, db } = call;
  const stream = db.read(args.at(keyIndex), StreamType);
  if (!stream?.group(args.at(groupIndex))) {
    throw noKeyOrGroup(args.at(keyIndex), args.at(groupIndex), ' in XREADGROUP with GROUP option');
  }
  historyStartAt(call, keyIndex + keyCount);
}

/** Writes the consumer's pending entries once more, and returns how many. */
function redeliver({ reply }: Call, turn: ConsumerTurn, after: StreamId, limit: number): number {
  const { stream, consumer } = turn;
  let count = 0;
  for (let entry = consumer.pendingAfter(after); entry && count < limit; entry = consumer.pendingAfter(entry.id)) {
    const cursor = stream.find(entry.id);
    if (cursor) {
      writeEntry(reply, stream, cursor);
      turn.deliverAgain(entry);
    } else {
      reply.array(2);
      reply.bulk(stream.spell(entry.id));
      reply.nullArray();
    }
    count++;
  }
  return count;
}

/** For an entry that is pending already, because the group was set back. */
function deliveredAfresh(group: ConsumerGroup, id: StreamId, nowMs: number): PendingEntry {
  const entry = group.findPending(id) as PendingEntry;
  group.markDelivered(entry, nowMs);
  entry.deliveryCount = 1;
  return entry;
}

/** With CLAIM, an entry also says for how long it was idle, and how often it was delivered before. */
function writeClaimed(
  reply: Reply,
  stream: StreamValue,
  cursor: EntryCursor,
  idleMs: number,
  deliveryCount: Int64,
): void {
  writeEntry(reply, stream, cursor, 2);
  reply.integer(idleMs);
  reply.integer(deliveryCount);
}

/** Writes and takes over the group's released and idle entries, and returns how many. */
function claim({ db, reply, time: { nowMs } }: Call, turn: ConsumerTurn, minIdleMs: number, limit: number): number {
  const { stream, group } = turn;
  let count = 0;
  for (const entry of group.claimableEntries(minIdleMs, nowMs)) {
    const cursor = stream.find(entry.id);
    if (!cursor) {
      group.passOver(entry);
      continue;
    }
    if (!hasRoomToDeliver(stream)) break;
    writeClaimed(reply, stream, cursor, Math.max(nowMs - Number(entry.deliveredAtMs), 0), entry.deliveryCount);
    group.markDelivered(entry, nowMs);
    entry.countDelivery();
    turn.take(entry);
    db.changedUnwatched(stream);
    if (++count === limit) break;
  }
  return count;
}

/** Writes up to `limit` entries that the group has not had, and returns how many. */
function deliver(
  { db, reply, time }: Call,
  turn: ConsumerTurn,
  { isNoAck, minIdleMs }: ReadRequest,
  limit: number,
): number {
  const { stream, group } = turn;
  const { lastId } = group;
  if (lastId.compare(stream.lastId) >= 0) return 0;
  let count = 0;
  for (const cursor = stream.range(lastId.successor()); count < limit && cursor.next(); count++) {
    if (!hasRoomToDeliver(stream)) break;
    const { id } = cursor;
    advanceGroup(stream, group, id);
    if (minIdleMs === undefined) writeEntry(reply, stream, cursor);
    else writeClaimed(reply, stream, cursor, 0, 0);
    if (isNoAck) continue;
    turn.take(group.addPending(id, time.nowMs, 1) ?? deliveredAfresh(group, id, time.nowMs));
  }
  if (count > 0) db.changedUnwatched(stream);
  return count;
}

/** Returns whether the key has a part in the reply. */
function serve(call: Call, request: ReadRequest, keyIndex: number): boolean {
  const { args, db, reply } = call;
  const stream = openToConsume(db, args.at(keyIndex)) as StreamValue;
  const group = stream.group(args.at(request.groupIndex)) as ConsumerGroup;
  const turn = new ConsumerTurn(call, stream, group, args.at(request.groupIndex + 1));
  const historyStart = historyStartAt(call, keyIndex + request.keyCount);
  const start = reply.position;
  reply.nestedPair();
  reply.bulk(args.at(keyIndex));
  const entriesStart = reply.position;
  const { limit, minIdleMs } = request;
  let count = 0;
  if (historyStart) count = redeliver(call, turn, historyStart, limit);
  else if (minIdleMs !== undefined) count = claim(call, turn, minIdleMs, limit);
  const newCount = historyStart ? 0 : deliver(call, turn, request, limit - count);
  count += newCount;
  turn.end(newCount > 0);
  const isServed = historyStart !== undefined || count > 0;
  if (isServed) reply.array(count, entriesStart);
  else reply.rewind(start);
  return isServed;
}

/** For a blocked CLAIM: whether a pending entry has become idle. XNACK tells of released ones itself. */
function idleCheck({ args, time }: Call, { groupIndex, minIdleMs }: ReadRequest): DueCheck | undefined {
  if (minIdleMs === undefined) return undefined;
  const groupName = args.at(groupIndex).copy();
  return (db, key) => {
    const stream = db.stored(key);
    return hasType(stream, StreamType) && stream.group(groupName)?.hasIdleEntry(minIdleMs, time.nowMs) === true;
  };
}

export const xreadgroup = command({
  name: 'xreadgroup',
  summary: "Read a group's new entries as one of its consumers, waiting if asked, or those it has not acknowledged.",
  syntax:
    'GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key [key ...] id [id ...]',
  since: '5.0.0',
  arity: -7,
  flags: ['write', 'blocking'],
  keys: keysAfterStreams(4),
  findKeys: findStreamKeys,
  run(call) {
    const { args, blocking, client, db, reply } = call;
    const request = new ReadRequest(call, 'xreadgroup');
    const { firstKey, timeoutMs } = request;
    const firstId = firstKey + request.keyCount;
    for (let index = firstKey; index < firstId; index++) checkSource(call, request, index);
    // Each stream may get a new consumer.
    db.reserve(request.keyCount * args.lengthAt(request.groupIndex + 1));

    const start = reply.position;
    let served = 0;
    for (let index = firstKey; index < firstId; index++) if (serve(call, request, index)) served++;
    if (served > 0) return reply.nestedMap(served, start);
    if (timeoutMs === undefined) return reply.nullArray();
    const keys = args.range(firstKey, firstId);
    blocking.waitForKeys(client, {
      keys,
      type: StreamType,
      timeoutMs,
      args,
      wakesOnDelete: true,
      isDue: idleCheck(call, request),
    });
  },
});
