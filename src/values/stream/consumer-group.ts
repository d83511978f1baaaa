import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import { CONSUMER, GROUP, namesOf, PENDING } from '../../structures/stream/layout.ts';
import { ID_BYTES, StreamId } from '../../structures/stream/stream-id.ts';
import { type PendingEntry, PendingList, type PendingListReads } from './pending.ts';

/** The count of entries read, where deletions or an arbitrary ID have made it unknown. */
export const UNKNOWN_COUNT = -1;
/** The active time of a consumer that was never given an entry. */
export const NEVER = -1;

const PENDING_RECORD_BYTES = PENDING.bytes + ID_BYTES + 4;

export class Consumer extends PendingList {
  declare readonly reads: PendingListReads | 'record' | 'name' | 'seenAtMs' | 'activeAtMs';

  /** Valid until the next consumer's name is read. */
  get name(): Slice {
    return this.layout.consumers.keyOf(this.record);
  }

  /** When it last tried to read or claim. */
  get seenAtMs(): Int64 {
    return this.layout.arena.getInt64(this.record, CONSUMER.seenAtMs);
  }

  set seenAtMs(timeMs: Int64) {
    this.layout.arena.setInt64(this.record, CONSUMER.seenAtMs, timeMs);
  }

  /** When it last succeeded, or NEVER. */
  get activeAtMs(): Int64 {
    return this.layout.arena.getInt64(this.record, CONSUMER.activeAtMs);
  }

  set activeAtMs(timeMs: Int64) {
    this.layout.arena.setInt64(this.record, CONSUMER.activeAtMs, timeMs);
  }
}

export class ConsumerGroup extends PendingList {
  declare readonly reads:
    | PendingListReads
    | ('record' | 'name' | 'lastId' | 'entriesRead')
    | ('consumerCount' | 'consumer' | 'consumerAfter' | 'consumers');

  /** Valid until the next group's name is read. */
  get name(): Slice {
    return this.layout.groups.keyOf(this.record);
  }

  /** The last ID that was delivered. */
  get lastId(): StreamId {
    return this.layout.getId(this.record, GROUP.lastId);
  }

  set lastId(id: StreamId) {
    this.layout.setId(this.record, GROUP.lastId, id);
  }

  /** How many entries the stream has had up to `lastId`, or UNKNOWN_COUNT. */
  get entriesRead(): Int64 {
    return this.layout.arena.getInt64(this.record, GROUP.entriesRead);
  }

  set entriesRead(count: Int64) {
    this.layout.arena.setInt64(this.record, GROUP.entriesRead, count);
  }

  get consumerCount(): number {
    return this.layout.consumers.size(namesOf(this.record));
  }

  consumer(name: Slice): Consumer | undefined {
    return this.#consumerAt(this.layout.consumers.find(namesOf(this.record), name));
  }

  /** The next consumer in the order of names, or the first. */
  consumerAfter(name?: Slice): Consumer | undefined {
    const { consumers } = this.layout;
    const tree = namesOf(this.record);
    return this.#consumerAt(name ? consumers.seek(tree, name, FORWARD, false) : consumers.first(tree));
  }

  *consumers(): Generator<Consumer> {
    for (let consumer = this.consumerAfter(); consumer; consumer = this.consumerAfter(consumer.name)) yield consumer;
  }

  /** Returns undefined if the name is taken. */
  createConsumer(name: Slice, seenAtMs: Int64): Consumer | undefined {
    const consumer = this.#consumerAt(this.layout.consumers.create(namesOf(this.record), name));
    if (!consumer) return undefined;
    consumer.seenAtMs = seenAtMs;
    consumer.activeAtMs = NEVER;
    return consumer;
  }

  /** Its pending entries go with it. */
  deleteConsumer(consumer: Consumer): void {
    for (let entry = consumer.lastPending(); entry; entry = consumer.lastPending()) this.deletePending(entry);
    this.layout.consumers.remove(namesOf(this.record), consumer.record);
    this.layout.arena.free(consumer.record);
  }

  /** A new entry, which has yet to be assigned to a consumer; undefined if the ID is pending already. */
  addPending(id: StreamId, deliveredAtMs: Int64, deliveryCount: Int64): PendingEntry | undefined {
    const entry = this.entryAt(this.layout.pending.create(this.record, this.layout.keyFor(id)));
    if (!entry) return undefined;
    entry.deliveredAtMs = deliveredAtMs;
    entry.deliveryCount = deliveryCount;
    return entry;
  }

  deletePending(entry: PendingEntry): void {
    entry.assignTo(undefined);
    this.layout.pending.remove(this.record, entry.record);
    this.layout.arena.free(entry.record);
  }

  /** Deletes one pending entry or else one consumer, and returns false if there was neither. */
  shrink(): boolean {
    const entry = this.lastPending();
    const consumer = entry ? undefined : this.consumerAfter();
    if (entry) this.deletePending(entry);
    if (consumer) this.deleteConsumer(consumer);
    return entry !== undefined || consumer !== undefined;
  }

  /** Fills a new group with this one's consumers and pending entries. */
  copyTo(target: ConsumerGroup): void {
    for (const consumer of this.consumers()) {
      const twin = target.createConsumer(consumer.name, consumer.seenAtMs) as Consumer;
      twin.activeAtMs = consumer.activeAtMs;
      for (let entry = consumer.pendingFrom(StreamId.MIN); entry; entry = consumer.pendingAfter(entry.id)) {
        target.addPending(entry.id, entry.deliveredAtMs, entry.deliveryCount)?.assignTo(twin);
      }
    }
  }

  memoryBytes(): number {
    const { arena, consumers, pending } = this.layout;
    let bytes = arena.sizeOf(this.record) + consumers.overheadBytes(namesOf(this.record));
    for (const { record } of this.consumers()) bytes += arena.sizeOf(record) + pending.overheadBytes(record);
    return bytes + pending.overheadBytes(this.record) + this.pendingCount * PENDING_RECORD_BYTES;
  }

  #consumerAt(record: Pointer): Consumer | undefined {
    return record === NULL ? undefined : new Consumer(this.layout, record);
  }
}
