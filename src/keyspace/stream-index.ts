import { RdbType } from '../codec/codes.ts';
import type { Arena } from '../structures/arena/arena.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import * as expiryHeap from '../structures/expiry/expiry-heap.ts';
import { STREAM, StreamLayout } from '../structures/stream/layout.ts';
import { Idempotence } from '../values/stream/idempotence.ts';
import { rdbTypeOf } from '../values/stream/rdb-type.ts';
import { TypeId } from '../values/value-type.ts';

const NOT_COUNTED = 0;

/**
 * What a database knows of its streams without a walk: how many need a newer RDB type, and which is the next to
 * forget a producer's message. Each method takes a key of any type.
 */
export class StreamIndex {
  readonly #arena: Arena;
  #ownLayout: StreamLayout | undefined;
  /** Of `Idempotence` headers. */
  #heap = NULL;
  #withProducersCount = 0;
  #withReleasesCount = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get newestRdbType(): number {
    if (this.#withReleasesCount > 0) return RdbType.streamWithReleases;
    return this.#withProducersCount > 0 ? RdbType.streamWithProducers : RdbType.streamWithCounts;
  }

  /** Takes note of a key that has arrived or changed. */
  update(entry: Pointer): void {
    const stream = this.#streamOf(entry);
    if (stream === NULL) return;
    this.#countAs(stream, rdbTypeOf(this.#arena, stream));
    const header = this.#arena.getPointer(stream, STREAM.idempotence);
    if (header === NULL) return;
    const idempotence = this.#idempotenceAt(header);
    // Coming to a stream too early does no harm, so most writes leave the heap alone.
    const plannedMs = expiryHeap.timeOf(this.#arena, this.#heap, header) ?? Infinity;
    if ((idempotence.nextExpiryMs ?? Infinity) < plannedMs) this.#schedule(idempotence);
  }

  /** Takes note of a key that is leaving. */
  delete(entry: Pointer): void {
    const stream = this.#streamOf(entry);
    if (stream === NULL) return;
    this.#countAs(stream, NOT_COUNTED);
    const header = this.#arena.getPointer(stream, STREAM.idempotence);
    if (header !== NULL) this.#heap = expiryHeap.remove(this.#arena, this.#heap, header);
  }

  /** Has the stream that is most overdue forget up to `limit` messages. Returns false if none is due. */
  expireNext(nowMs: number, limit: number): boolean {
    if ((expiryHeap.firstTime(this.#arena, this.#heap) ?? Infinity) > nowMs) return false;
    const idempotence = this.#idempotenceAt(expiryHeap.firstItem(this.#arena, this.#heap));
    idempotence.expire(nowMs, limit);
    this.#schedule(idempotence);
    return true;
  }

  /** Relocates the header that the heap points at, if the key has one. */
  follow(entry: Pointer): void {
    const arena = this.#arena;
    const stream = this.#streamOf(entry);
    const header = stream === NULL ? NULL : arena.getPointer(stream, STREAM.idempotence);
    if (header !== NULL)
      arena.setPointer(stream, STREAM.idempotence, expiryHeap.relocateItem(arena, this.#heap, header));
  }

  *compact(): Walk {
    if (this.#heap !== NULL) this.#heap = this.#arena.relocate(this.#heap);
    for (let segment = 0; expiryHeap.relocateSegment(this.#arena, this.#heap, segment); segment++) yield;
  }

  /** Frees up to `steps` pieces without touching any stream. Returns true once all are gone. */
  dispose(steps: number): boolean {
    this.#heap = expiryHeap.dispose(this.#arena, this.#heap, steps);
    return this.#heap === NULL;
  }

  #streamOf(entry: Pointer): Pointer {
    return keyEntry.type(this.#arena, entry) === TypeId.stream ? (keyEntry.value(this.#arena, entry) as Pointer) : NULL;
  }

  #countAs(stream: Pointer, rdbType: number): void {
    const before = this.#arena.getInt(stream, STREAM.countedRdbType);
    if (before === rdbType) return;
    this.#arena.setInt(stream, STREAM.countedRdbType, rdbType);
    this.#count(before, -1);
    this.#count(rdbType, 1);
  }

  #count(rdbType: number, change: number): void {
    if (rdbType === RdbType.streamWithProducers) this.#withProducersCount += change;
    if (rdbType === RdbType.streamWithReleases) this.#withReleasesCount += change;
  }

  #idempotenceAt(header: Pointer): Idempotence {
    this.#ownLayout ??= new StreamLayout(this.#arena);
    return new Idempotence(this.#ownLayout, header);
  }

  #schedule({ header, nextExpiryMs }: Idempotence): void {
    if (nextExpiryMs === undefined) this.#heap = expiryHeap.remove(this.#arena, this.#heap, header);
    else this.#heap = expiryHeap.set(this.#arena, this.#heap, header, nextExpiryMs);
  }
}
