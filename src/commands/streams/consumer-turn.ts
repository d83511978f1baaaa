import type { Call } from '../../engine/dispatch/call.ts';
import type { Database } from '../../keyspace/database.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Consumer } from '../../values/stream/consumer.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import type { PendingEntry } from '../../values/stream/pending.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';

/** More than one pending entry can take, with the branches that grow for it in two trees. */
const PENDING_RESERVE_BYTES = 8192;

/** Asked before each entry of a batch, which ends early if the system refuses more memory. */
export function hasRoomToDeliver(stream: ReadOnly<StreamValue>): boolean {
  return stream.reserve(PENDING_RESERVE_BYTES);
}

/** Opens a stream for a consumer, whose commands count as reads of it although they change its group. */
export function openToConsume(db: Database, key: Slice): StreamValue | undefined {
  const stream = db.read(key, StreamType);
  return stream && db.writable(stream, StreamType);
}

export function noKeyOrGroup(key: Slice, group: Slice, context = ''): CommandError {
  return new CommandError(`NOGROUP No such key '${key}' or consumer group '${group}'${context}`);
}

/** The group that XGROUP and XINFO name after the key. */
export function namedGroup<Group>({ args }: Call, stream: { group(name: Slice): Group | undefined }): Group {
  const group = stream.group(args.at(3));
  if (group) return group;
  throw new CommandError(`NOGROUP No such consumer group '${args.at(3)}' for key name '${args.at(2)}'`);
}

/**
 * One consumer's turn at a group, in a command that reads or claims. What such a command does depends
 * on the time, so its outcome is propagated in its place.
 */
export class ConsumerTurn {
  readonly stream: StreamValue;
  readonly group: ConsumerGroup;
  readonly consumer: Consumer;
  readonly #call: Call;
  /** The consumer is new, and no effect has named it yet. */
  #isUnannounced = false;

  constructor(call: Call, stream: StreamValue, group: ConsumerGroup, name: Slice) {
    const { db, effects, time } = call;
    this.#call = call;
    this.stream = stream;
    this.group = group;
    const known = group.consumer(name);
    this.consumer = known ?? (group.createConsumer(name, time.nowMs) as Consumer);
    this.consumer.seenAtMs = time.nowMs;
    effects.none();
    if (known) return;
    this.#isUnannounced = true;
    db.changedUnwatched(stream);
    db.notify(stream, 'xgroup-createconsumer');
  }

  /** Makes a pending entry the consumer's. */
  take(entry: PendingEntry): void {
    entry.assignTo(this.consumer);
    this.consumer.activeAtMs = this.#call.time.nowMs;
    this.#isUnannounced = false;
    this.#propagateClaim(entry);
  }

  /** Counts another delivery of one of the consumer's own entries. As in Redis, that brings no save nearer. */
  deliverAgain(entry: PendingEntry): void {
    this.group.markDelivered(entry, this.#call.time.nowMs);
    entry.countDelivery();
    this.#call.db.changedUnwatched(this.stream, 0);
    this.#propagateClaim(entry);
  }

  /** Forgets a pending entry that is no longer in the stream. A replica does the same on trying to claim it. */
  drop(entry: PendingEntry): void {
    const { db, effects } = this.#call;
    if (entry.isReleased) effects.instead('XACK', db.keyOf(this.stream), this.group.name, this.stream.spell(entry.id));
    else this.#propagateClaim(entry);
    this.group.deletePending(entry);
  }

  /** Propagates what the claims have not told: a new consumer and, if it has moved, the group's position. */
  end(hasMoved: boolean): void {
    const { db, effects } = this.#call;
    const { stream, group } = this;
    if (!effects.isHeard) return;
    const key = db.keyOf(stream);
    if (this.#isUnannounced) effects.instead('XGROUP', 'CREATECONSUMER', key, group.name, this.consumer.name);
    if (!hasMoved) return;
    effects.instead('XGROUP', 'SETID', key, group.name, stream.spell(group.lastId), 'ENTRIESREAD', group.entriesRead);
  }

  #propagateClaim(entry: PendingEntry): void {
    const { db, effects } = this.#call;
    const { stream, group } = this;
    if (!effects.isHeard) return;
    effects.instead(
      ...['XCLAIM', db.keyOf(stream), group.name, entry.consumerName, 0, stream.spell(entry.id)],
      ...['TIME', entry.deliveredAtMs, 'RETRYCOUNT', entry.deliveryCount, 'FORCE', 'JUSTID', 'LASTID'],
    );
    effects.add(stream.spell(group.lastId));
  }
}
