import { addInt64, type Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { BACKWARD, FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import { PENDING, type StreamLayout } from '../../structures/stream/layout.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';

/** Stands in for the consumer of a released entry. No record can start at the last address. */
export const RELEASED = -1 as Pointer;
const NO_NAME = new Slice();

/** An entry that was delivered and not yet acknowledged. */
export class PendingEntry {
  declare readonly reads: 'id' | 'deliveredAtMs' | 'deliveryCount' | 'consumerName' | 'hasIdled' | 'isReleased';
  readonly record: Pointer;
  readonly #layout: StreamLayout;

  constructor(layout: StreamLayout, record: Pointer) {
    this.#layout = layout;
    this.record = record;
  }

  get id(): StreamId {
    return this.#layout.idOf(this.#layout.pending, this.record);
  }

  /** 0 for a released entry. */
  get deliveredAtMs(): Int64 {
    return this.isReleased ? 0 : this.#layout.arena.getInt64(this.record, PENDING.deliveredAtMs);
  }

  get deliveryCount(): Int64 {
    return this.#layout.arena.getInt64(this.record, PENDING.deliveryCount);
  }

  set deliveryCount(count: Int64) {
    this.#layout.arena.setInt64(this.record, PENDING.deliveryCount, count);
  }

  /** Whether XNACK has handed it back to its group. */
  get isReleased(): boolean {
    return this.consumer === RELEASED;
  }

  /** False for a released entry, and between `addPending` and `assignTo`. */
  get hasConsumer(): boolean {
    return this.consumer !== NULL && !this.isReleased;
  }

  get consumerName(): Slice {
    return this.isReleased ? NO_NAME : this.#layout.consumers.keyOf(this.consumer);
  }

  /** Its consumer's record. */
  get consumer(): Pointer {
    return this.#layout.arena.getPointer(this.record, PENDING.consumer);
  }

  countDelivery(): void {
    this.deliveryCount = addInt64(this.deliveryCount, 1) ?? this.deliveryCount;
  }

  /** A least time of 0 holds even if the clock went back. */
  hasIdled(minIdleMs: number, nowMs: number): boolean {
    return minIdleMs === 0 || this.isReleased || nowMs - Number(this.deliveredAtMs) >= minIdleMs;
  }

  /** Moves an entry that is not released to a consumer's list, or out of any. */
  assignTo(consumer: { readonly record: Pointer } | undefined): void {
    const { arena, pending } = this.#layout;
    const owner = consumer ? consumer.record : NULL;
    if (owner === this.consumer) return;
    if (owner !== NULL) pending.insert(owner, this.record);
    if (this.hasConsumer) pending.remove(this.consumer, this.record);
    arena.setPointer(this.record, PENDING.consumer, owner);
  }
}

export type PendingListReads =
  'pendingCount' | 'findPending' | 'pendingFrom' | 'pendingAfter' | 'pendingEntries' | 'lastPending';

/** A group or a consumer: each has a list of pending entries, in the order of their IDs. */
export class PendingList {
  readonly record: Pointer;
  protected readonly layout: StreamLayout;

  constructor(layout: StreamLayout, record: Pointer) {
    this.layout = layout;
    this.record = record;
  }

  get pendingCount(): number {
    return this.layout.pending.size(this.record);
  }

  findPending(id: StreamId): PendingEntry | undefined {
    return this.entryAt(this.layout.pending.find(this.record, this.layout.keyFor(id)));
  }

  /** The first pending entry with this ID or a greater one. */
  pendingFrom(id: StreamId): PendingEntry | undefined {
    return this.entryAt(this.layout.pending.seek(this.record, this.layout.keyFor(id), FORWARD, true));
  }

  /** The first pending entry with a greater ID. */
  pendingAfter(id: StreamId): PendingEntry | undefined {
    return this.entryAt(this.layout.pending.seek(this.record, this.layout.keyFor(id), FORWARD, false));
  }

  *pendingEntries(): Generator<PendingEntry> {
    for (let entry = this.pendingFrom(StreamId.MIN); entry; entry = this.pendingAfter(entry.id)) yield entry;
  }

  lastPending(): PendingEntry | undefined {
    return this.entryAt(this.layout.pending.first(this.record, BACKWARD));
  }

  protected entryAt(record: Pointer): PendingEntry | undefined {
    return record === NULL ? undefined : new PendingEntry(this.layout, record);
  }
}
