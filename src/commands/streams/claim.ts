import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX, type Int64 } from '../../protocol/integer.ts';
import { Reply } from '../../protocol/reply.ts';
import type { EntryCursor } from '../../structures/stream/entry-cursor.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import type { PendingEntry } from '../../values/stream/pending.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';
import { ConsumerTurn, hasRoomToDeliver, noKeyOrGroup, openToConsume } from './consumer-turn.ts';
import { writeEntry } from './entry-replies.ts';
import { idAt, parseId, startAt } from './id-arguments.ts';

const BAD_IDLE_TIME = new CommandError('ERR Invalid min-idle-time argument for XCLAIM');
const BAD_AUTO_IDLE_TIME = new CommandError('ERR Invalid min-idle-time argument for XAUTOCLAIM');
const BAD_COUNT = new CommandError('ERR COUNT must be > 0');

const FIRST_ID = 5;
const DEFAULT_COUNT = 100;
const MAX_COUNT = INT64_MAX / 16n;
/** XAUTOCLAIM looks at this many pending entries for each that it may claim. */
const ATTEMPTS_PER_CLAIM = 10;

class ClaimTerms {
  readonly minIdleMs: number;
  deliveredAtMs: number;
  /** Negative unless the count is to be set. */
  deliveryCount: Int64 = -1;
  isForced = false;
  isJustId = false;
  lastId = StreamId.MIN;

  constructor({ args, time }: Call, badIdleTime: CommandError) {
    this.minIdleMs = Math.max(args.integer(4, badIdleTime), 0);
    this.deliveredAtMs = time.nowMs;
  }
}

function takeClaimOptions({ args, time }: Call, terms: ClaimTerms, first: number): void {
  for (let i = first; i < args.count; i++) {
    const option = args.keyword(i);
    const hasValue = i + 1 < args.count;
    const value = (): Int64 =>
      args.int64(++i, new CommandError(`ERR Invalid ${option.toUpperCase()} option argument for XCLAIM`));
    if (option === 'force') terms.isForced = true;
    else if (option === 'justid') terms.isJustId = true;
    else if (option === 'idle' && hasValue) terms.deliveredAtMs = time.nowMs - Number(value());
    else if (option === 'time' && hasValue) terms.deliveredAtMs = Number(value());
    else if (option === 'retrycount' && hasValue) terms.deliveryCount = value();
    else if (option === 'lastid' && hasValue) terms.lastId = idAt(args, ++i);
    else throw new CommandError(`ERR Unrecognized XCLAIM option '${args.at(i)}'`);
  }
  // A client's clock may be off, which is no reason to refuse it.
  if (terms.deliveredAtMs < 0 || terms.deliveredAtMs > time.nowMs) terms.deliveredAtMs = time.nowMs;
}

function openGroup({ args, db }: Call): { stream: StreamValue; group: ConsumerGroup } {
  const stream = openToConsume(db, args.at(1));
  const group = stream?.group(args.at(2));
  if (!stream || !group) throw noKeyOrGroup(args.at(1), args.at(2));
  return { stream, group };
}

/** Claims an entry that has been idle for long enough, or drops one that was deleted. */
function settle(
  call: Call,
  turn: ConsumerTurn,
  entry: PendingEntry,
  terms: ClaimTerms,
): 'claimed' | 'dropped' | 'kept' {
  const exists = turn.stream.find(entry.id) !== undefined;
  if (exists && entry.hasConsumer && !entry.hasIdled(terms.minIdleMs, call.time.nowMs)) return 'kept';
  call.db.changedUnwatched(turn.stream);
  if (!exists) {
    turn.drop(entry);
    return 'dropped';
  }
  turn.group.markDelivered(entry, terms.deliveredAtMs);
  if (terms.deliveryCount >= 0) entry.deliveryCount = terms.deliveryCount;
  else if (!terms.isJustId) entry.countDelivery();
  turn.take(entry);
  return 'claimed';
}

function writeClaimed(reply: Reply, stream: StreamValue, id: StreamId, { isJustId }: ClaimTerms): void {
  if (isJustId) reply.bulk(stream.spell(id));
  else writeEntry(reply, stream, stream.find(id) as EntryCursor);
}

export const xclaim = command({
  name: 'xclaim',
  summary: 'Give pending entries to another consumer of the group.',
  syntax:
    'key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] ' +
    '[FORCE] [JUSTID] [LASTID lastid]',
  since: '5.0.0',
  arity: -6,
  flags: ['write', 'fast'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, reply, time } = call;
    const { stream, group } = openGroup(call);
    const terms = new ClaimTerms(call, BAD_IDLE_TIME);
    let idsEnd = FIRST_ID;
    while (idsEnd < args.count && parseId(args.at(idsEnd))) idsEnd++;
    takeClaimOptions(call, terms, idsEnd);

    const turn = new ConsumerTurn(call, stream, group, args.at(3));
    let hasUntoldMove = terms.lastId.compare(group.lastId) > 0;
    if (hasUntoldMove) group.lastId = terms.lastId;
    const start = reply.position;
    let claimedCount = 0;
    for (let i = FIRST_ID; i < idsEnd; i++) {
      const id = idAt(args, i);
      const forced = terms.isForced && stream.find(id) ? group.addPending(id, time.nowMs, 1) : undefined;
      const entry = forced ?? group.findPending(id);
      const outcome = entry ? settle(call, turn, entry, terms) : 'kept';
      if (outcome !== 'kept') hasUntoldMove = false;
      if (outcome !== 'claimed') continue;
      writeClaimed(reply, stream, id, terms);
      claimedCount++;
    }
    if (hasUntoldMove) db.changedUnwatched(stream);
    turn.end(hasUntoldMove);
    reply.array(claimedCount, start);
  },
});

export const xautoclaim = command({
  ...xclaim,
  name: 'xautoclaim',
  summary: "Scan a group's pending entries, and give the idle ones to a consumer.",
  syntax: 'key group consumer min-idle-time start [COUNT count] [JUSTID]',
  since: '6.2.0',
  keys: firstKey('RW', 'delete'),
  run(call) {
    const { args, db, reply } = call;
    const terms = new ClaimTerms(call, BAD_AUTO_IDLE_TIME);
    const start = startAt(args, 5);
    let limit = DEFAULT_COUNT;
    for (let i = 6; i < args.count; i++) {
      if (args.is(i, 'count') && i + 1 < args.count) limit = args.integerIn(++i, 1, MAX_COUNT, BAD_COUNT);
      else if (args.is(i, 'justid')) terms.isJustId = true;
      else throw SYNTAX_ERROR;
    }
    const { stream, group } = openGroup(call);
    db.reserve(args.lengthAt(3));

    const turn = new ConsumerTurn(call, stream, group, args.at(3));
    const replyStart = reply.position;
    const droppedIds = new Reply();
    const counts = { claimed: 0, dropped: 0, kept: 0 };
    let entry = group.pendingFrom(start);
    for (let attempt = 0; entry && attempt < limit * ATTEMPTS_PER_CLAIM && hasRoomToDeliver(stream); attempt++) {
      const { id } = entry;
      const outcome = settle(call, turn, entry, terms);
      counts[outcome]++;
      if (outcome === 'claimed') writeClaimed(reply, stream, id, terms);
      else if (outcome === 'dropped') droppedIds.bulk(stream.spell(id));
      entry = group.pendingAfter(id);
      if (counts.claimed + counts.dropped === limit) break;
    }
    turn.end(false);
    reply.array(counts.claimed, replyStart);
    reply.insertText(`${entry?.id ?? StreamId.MIN}`, replyStart);
    reply.array(3, replyStart);
    reply.array(counts.dropped);
    reply.encoded(droppedIds.buffer.contents());
  },
});
