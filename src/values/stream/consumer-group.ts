import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { BACKWARD, FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import {
  GROUP,
  namesOf,
  PENDING,
  RELEASE,
  releasesOf,
  STREAM,
  type StreamLayout,
} from '../../structures/stream/layout.ts';
import { ID_BYTES, StreamId } from '../../structures/stream/stream-id.ts';
import { Consumer, NEVER } from './consumer.ts';
import { type PendingEntry, PendingList, type PendingListReads, RELEASED } from './pending.ts';

/** The count of entries read, where deletions or an arbitrary ID have made it unknown. */
export const UNKNOWN_COUNT = -1;

const PENDING_RECORD_BYTES = PENDING.bytes + ID_BYTES + 4;
const RELEASE_RECORD_BYTES = RELEASE.bytes + ID_BYTES + 8;

export class ConsumerGroup extends PendingList {
  declare readonly reads:
    | PendingListReads
    | ('record' | 'name' | 'lastId' | 'entriesRead')
    | ('consumerCount' | 'consumer' | 'consumerAfter' | 'consumers')
    | ('releasedCount' | 'releasedEntries' | 'hasIdleEntry');
  readonly #stream: Pointer;

  constructor(layout: StreamLayout, record: Pointer, stream: Pointer) {
    super(layout, record);
    this.#stream = stream;
  }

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
    this.#enqueue(entry, deliveredAtMs);
    entry.deliveryCount = deliveryCount;
    return entry;
  }

  /** Sets an entry's delivery time. A released entry must be assigned to a consumer next. */
  markDelivered(entry: PendingEntry, atMs: Int64): void {
    this.#dequeue(entry);
    this.#enqueue(entry, atMs);
  }

  get releasedCount(): number {
    return this.layout.releases.size(releasesOf(this.record));
  }

  /** Takes an entry from its consumer, and puts it behind those that were released before. */
  release(entry: PendingEntry): void {
    const { layout } = this;
    const { arena, releases } = layout;
    const last = releases.first(releasesOf(this.record), BACKWARD);
    const serial = last === NULL ? 0 : Number(layout.idOf(releases, last).sequence) + 1;
    const release = releases.create(releasesOf(this.record), layout.keyFor(new StreamId(0, serial)));
    layout.setId(release, RELEASE.id, entry.id);
    this.#dequeue(entry);
    entry.assignTo(undefined);
    arena.setPointer(entry.record, PENDING.consumer, RELEASED);
    arena.setInt64(entry.record, PENDING.deliveredAtMs, serial);
    this.#countReleased(1);
  }

  /** In the order of their release. The one that was given last may be delivered or deleted. */
  *releasedEntries(): Generator<PendingEntry> {
    const { layout } = this;
    const tree = releasesOf(this.record);
    for (let release = layout.releases.first(tree); release !== NULL; ) {
      const id = layout.getId(release, RELEASE.id);
      release = layout.releases.next(tree, release);
      yield this.findPending(id) as PendingEntry;
    }
  }

  /** The released entries, then those that have been idle for long enough, longest first. Each may be delivered. */
  *claimableEntries(minIdleMs: number, nowMs: number): Generator<PendingEntry> {
    const { layout } = this;
    const { deliveries } = layout;
    let next = deliveries.oldest(this.record);
    // What is delivered meanwhile joins the order behind this one.
    const last = deliveries.last(this.record);
    if (this.releasedCount > 0) yield* this.releasedEntries();
    while (next !== NULL) {
      // Going through the tree lets a snapshot save the entry first.
      const entry = this.findPending(layout.idOf(layout.pending, next)) as PendingEntry;
      if (!entry.hasIdled(minIdleMs, nowMs)) return;
      next = next === last ? NULL : deliveries.next(next);
      yield entry;
    }
  }

  /** Whether `claimableEntries` would give one that has a consumer. */
  hasIdleEntry(minIdleMs: number, nowMs: number): boolean {
    return this.entryAt(this.layout.deliveries.oldest(this.record))?.hasIdled(minIdleMs, nowMs) ?? false;
  }

  /** Keeps an entry that has left the stream from being offered as idle again and again. It stays pending. */
  passOver(entry: PendingEntry): void {
    this.layout.deliveries.remove(this.record, entry.record);
  }

  deletePending(entry: PendingEntry): void {
    this.#dequeue(entry);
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
    }
    for (const entry of this.pendingEntries()) {
      const twin = target.addPending(entry.id, entry.deliveredAtMs, entry.deliveryCount) as PendingEntry;
      if (entry.hasConsumer) twin.assignTo(target.consumer(entry.consumerName));
    }
    for (const { id } of this.releasedEntries()) target.release(target.findPending(id) as PendingEntry);
  }

  memoryBytes(): number {
    const { arena, consumers, pending, releases } = this.layout;
    let bytes = arena.sizeOf(this.record) + consumers.overheadBytes(namesOf(this.record));
    for (const { record } of this.consumers()) bytes += arena.sizeOf(record) + pending.overheadBytes(record);
    bytes += releases.overheadBytes(releasesOf(this.record)) + this.releasedCount * RELEASE_RECORD_BYTES;
    return bytes + pending.overheadBytes(this.record) + this.pendingCount * PENDING_RECORD_BYTES;
  }

  #enqueue({ record }: PendingEntry, deliveredAtMs: Int64): void {
    this.layout.arena.setInt64(record, PENDING.deliveredAtMs, deliveredAtMs);
    this.layout.deliveries.add(this.record, record);
  }

  /** Takes an entry out of the order of deliveries, or of releases. */
  #dequeue({ record, isReleased }: PendingEntry): void {
    const { layout } = this;
    const { arena, releases } = layout;
    if (!isReleased) return layout.deliveries.remove(this.record, record);
    const serial = arena.getInt64(record, PENDING.deliveredAtMs);
    const release = releases.find(releasesOf(this.record), layout.keyFor(new StreamId(0, serial)));
    releases.remove(releasesOf(this.record), release);
    arena.free(release);
    arena.setPointer(record, PENDING.consumer, NULL);
    this.#countReleased(-1);
  }

  #countReleased(change: number): void {
    const { arena } = this.layout;
    arena.setInt(this.#stream, STREAM.releasedCount, arena.getInt(this.#stream, STREAM.releasedCount) + change);
  }

  #consumerAt(record: Pointer): Consumer | undefined {
    return record === NULL ? undefined : new Consumer(this.layout, record);
  }
}
