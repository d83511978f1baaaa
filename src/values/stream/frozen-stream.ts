import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import type { Freezer, FrozenRecords } from '../../structures/freezing/freezer.ts';
import { RELEASE, releasesOf, StreamLayout } from '../../structures/stream/layout.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { ConsumerGroup } from './consumer-group.ts';
import { Idempotence, type IdempotenceLimits, type Message } from './idempotence.ts';
import { PendingEntry } from './pending.ts';
import type { StreamValue } from './stream-value.ts';

/** A stream as it was at one moment. */
export interface FrozenStream
  extends Pick<StreamValue, 'length' | 'nodeCount' | 'firstId' | 'lastId' | 'maxDeletedId' | 'entriesAdded'> {
  readonly nodes: FrozenRecords<{ readonly masterId: StreamId; readonly listpack: Iterable<Slice> }>;
  readonly groups: readonly FrozenGroup[];
  readonly idempotence: FrozenIdempotence | undefined;
}

export interface FrozenIdempotence
  extends IdempotenceLimits,
    Pick<Idempotence, 'addedCount' | 'duplicateCount' | 'producerCount'> {
  readonly producers: FrozenRecords<{ readonly name: Slice; readonly messages: readonly Message[] }>;
}

export interface FrozenGroup
  extends Pick<ConsumerGroup, 'name' | 'lastId' | 'entriesRead' | 'pendingCount' | 'releasedCount'> {
  readonly pending: FrozenRecords<FrozenPending>;
  readonly releasedIds: FrozenRecords<StreamId>;
  readonly consumers: readonly FrozenConsumer[];
}

interface FrozenPending extends Pick<PendingEntry, 'id' | 'deliveredAtMs' | 'deliveryCount'> {
  /** A released entry has none. */
  readonly consumerName: Slice | undefined;
}

interface FrozenConsumer {
  readonly name: Slice;
  readonly seenAtMs: Int64;
  readonly activeAtMs: Int64;
  readonly pendingCount: number;
  readonly pendingIds: FrozenRecords<StreamId>;
}

/** Takes a moment for each group and consumer, and none for a node, a pending entry or a producer. */
export function freezeStream(stream: ReadOnly<StreamValue>, freezer: Freezer): FrozenStream {
  const { arena, pointer } = cellOf(stream);
  const layout = new StreamLayout(arena);
  const nodes = freezer.records(layout.nodes, pointer, (node) => ({
    masterId: layout.idOf(layout.nodes, node),
    listpack: freezer.listpack(layout.listpackOf(node)),
  }));
  const groups = Array.from(stream.groups(), (group) => freezeGroup(group, layout, freezer));
  const { length, nodeCount, firstId, lastId, maxDeletedId, entriesAdded } = stream;
  const header = stream.idempotence?.header;
  const idempotence = header === undefined ? undefined : freezeIdempotence(header, layout, freezer);
  return { length, nodeCount, firstId, lastId, maxDeletedId, entriesAdded, nodes, groups, idempotence };
}

function freezeIdempotence(header: Pointer, layout: StreamLayout, freezer: Freezer): FrozenIdempotence {
  const idempotence = new Idempotence(layout, header);
  const producers = freezer.records(layout.producers, header, (producer) => ({
    name: layout.producers.keyOf(producer).copy(),
    messages: Array.from(idempotence.messagesOf(producer), ({ name, id }) => ({ name: name.copy(), id })),
  }));
  const { durationSeconds, maxMessages, addedCount, duplicateCount, producerCount } = idempotence;
  return { durationSeconds, maxMessages, addedCount, duplicateCount, producerCount, producers };
}

function freezeGroup(group: ReadOnly<ConsumerGroup>, layout: StreamLayout, freezer: Freezer): FrozenGroup {
  const consumers = new Map<Pointer, FrozenConsumer>();
  const pending = freezer.records(layout.pending, group.record, (record) => {
    const { id, deliveredAtMs, deliveryCount, consumer } = new PendingEntry(layout, record);
    return { id, deliveredAtMs, deliveryCount, consumerName: consumers.get(consumer)?.name };
  });
  for (const { record, name, seenAtMs, activeAtMs, pendingCount } of group.consumers()) {
    const pendingIds = freezer.records(layout.pending, record, (entry) => {
      // An entry is in two trees, and a command may change it after finding it in either.
      pending.see(entry);
      return layout.idOf(layout.pending, entry);
    });
    consumers.set(record, { name: name.copy(), seenAtMs, activeAtMs, pendingCount, pendingIds });
  }
  const releasedIds = freezer.records(layout.releases, releasesOf(group.record), (release) =>
    layout.getId(release, RELEASE.id),
  );
  const { lastId, entriesRead, pendingCount, releasedCount } = group;
  const name = group.name.copy();
  return {
    name,
    lastId,
    entriesRead,
    pendingCount,
    pending,
    releasedCount,
    releasedIds,
    consumers: [...consumers.values()],
  };
}
