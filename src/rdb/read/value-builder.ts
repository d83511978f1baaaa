import { CommandError } from '../../protocol/command-error.ts';
import { type Int64, parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import type { BloomShape } from '../../structures/bloom-chain.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { BloomType } from '../../values/bloom-filter.ts';
import { HashType } from '../../values/hash/hash.ts';
import { ListType, TAIL } from '../../values/list-value.ts';
import { SetType } from '../../values/set/set-value.ts';
import { SortedSetType } from '../../values/sorted-set/sorted-set-value.ts';
import type { Consumer, ConsumerGroup } from '../../values/stream/consumer-group.ts';
import { countUpTo } from '../../values/stream/progress.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { type Cell, TypeId } from '../../values/value.ts';
import { demand, RdbError } from '../rdb-error.ts';
import { Adoption } from './adoption.ts';
import type { StreamState, ValueSink } from './sink.ts';

/** Fills the empty value in a cell, in the encoding that the current settings call for. */
export class ValueBuilder implements ValueSink {
  readonly #cell: Cell;
  readonly #adoption: Adoption;
  #expected = 0;
  #layerCount = 0;
  #group: ConsumerGroup | undefined;
  #consumer: Consumer | undefined;

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#adoption = new Adoption(cell.store);
  }

  /** Makes the last checks, and is ready for the cell's next value. */
  finish(): void {
    const cell = this.#cell;
    if (cell.typeId === TypeId.bloom)
      demand(this.#layerCount === cell.view(BloomType).layerCount, 'corrupt Bloom filter');
    this.#expected = this.#layerCount = 0;
  }

  expect(count: number): void {
    this.#expected = count;
    if (this.#cell.typeId === TypeId.zset) this.#cell.view(SortedSetType).expect(count);
  }

  adoptListpack(bytes: Slice, count: number): boolean {
    const cell = this.#cell;
    const { arena, typeId } = cell;
    if (typeId === TypeId.list) {
      cell.view(ListType).appendNode(allocationBytes.create(arena, bytes));
      return true;
    }
    if (!this.#adoption.admits(typeId, bytes, count)) return false;
    if (typeId === TypeId.set) cell.view(SetType).expectListpack();
    this.#replaceContents(leanPack.fromListpack(arena, bytes));
    return true;
  }

  adoptIntset(bytes: Slice, count: number): boolean {
    if (count > this.#cell.store.limits.setMaxIntsetEntries) return false;
    this.#replaceContents(allocationBytes.create(this.#cell.arena, bytes));
    return true;
  }

  listElement(element: Slice): void {
    this.#cell.view(ListType).push(TAIL, element);
  }

  setMember(member: Slice): void {
    const set = this.#cell.view(SetType);
    if (this.#expected > 0) set.expect(this.#expected, member);
    this.#expected = 0;
    demand(set.add(member), 'duplicate set member');
  }

  scoredMember(member: Slice, score: number): void {
    const sortedSet = this.#cell.view(SortedSetType);
    demand(!sortedSet.find(member), 'duplicate sorted set member');
    sortedSet.add(member, score);
  }

  hashField(field: Slice, value: Slice, expiresAtMs: number | undefined): void {
    const hash = this.#cell.view(HashType);
    if (this.#expected > 0) hash.expect(this.#expected);
    this.#expected = 0;
    demand(hash.set(field, value), 'duplicate hash field');
    if (expiresAtMs !== undefined) hash.setExpiry(field, expiresAtMs);
  }

  streamNode(masterId: StreamId, bytes: Slice): void {
    this.#cell.view(StreamType).adoptNode({ masterId, listpack: allocationBytes.create(this.#cell.arena, bytes) });
  }

  streamState(state: StreamState): void {
    Object.assign(this.#cell.view(StreamType), state).recordFirstId();
  }

  consumerGroup(name: Slice, lastId: StreamId, entriesRead: Int64 | undefined): void {
    const stream = this.#cell.view(StreamType);
    this.#group = stream.createGroup(name, lastId, entriesRead ?? countUpTo(stream, lastId));
    demand(this.#group, 'duplicate consumer group');
  }

  pendingEntry(id: StreamId, deliveredAtMs: Int64, deliveryCount: Int64): void {
    demand(this.#group?.addPending(id, deliveredAtMs, deliveryCount), 'duplicate pending stream entry');
  }

  consumer(name: Slice, seenAtMs: Int64, activeAtMs: Int64): void {
    this.#consumer = this.#group?.createConsumer(name, seenAtMs);
    demand(this.#consumer, 'duplicate stream consumer');
    this.#consumer.activeAtMs = activeAtMs;
  }

  ownedEntry(id: StreamId): void {
    const entry = this.#group?.findPending(id);
    demand(entry && !entry.hasConsumer, 'consumer owns an entry that is not pending, or is already owned');
    entry.assignTo(this.#consumer);
  }

  /** Takes the AUX field that may follow a stream: a time for each consumer, in the order of groups and names. */
  activeTimes(text: string): void {
    const times = text.split(' ');
    let index = 0;
    for (const group of this.#cell.view(StreamType).groups()) {
      for (const consumer of group.consumers()) {
        const timeMs = parseInt64(Slice.of(times[index++] ?? ''));
        demand(timeMs !== undefined, 'invalid active time of a stream consumer');
        consumer.activeAtMs = timeMs;
      }
    }
  }

  bloomFilter(shape: BloomShape, itemCount: number): void {
    try {
      this.#cell.view(BloomType).reserve(shape, itemCount);
    } catch (error) {
      throw error instanceof CommandError ? new RdbError('Bloom filter of an impossible size') : error;
    }
  }

  bloomLayer(bits: Slice): void {
    const filter = this.#cell.view(BloomType);
    const layer = this.#layerCount < filter.layerCount ? filter.bitsOf(this.#layerCount++) : undefined;
    demand(layer?.length === bits.length, 'corrupt Bloom filter');
    bits.copyTo(layer.block, layer.start);
  }

  /** For an empty value that is one allocation. */
  #replaceContents(adopted: Pointer): void {
    const cell = this.#cell;
    cell.arena.free(cell.pointer);
    cell.pointer = adopted;
  }
}
