import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import type { Freezer, FrozenRecords } from '../../structures/freezing/freezer.ts';
import { StreamLayout } from '../../structures/stream/layout.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { ConsumerGroup } from './consumer-group.ts';
import { PendingEntry } from './pending.ts';
import type { StreamValue } from './stream-value.ts';

/** A stream as it was at one moment. */
export interface FrozenStream
  extends Pick<StreamValue, 'length' | 'nodeCount' | 'firstId' | 'lastId' | 'maxDeletedId' | 'entriesAdded'> {
  readonly nodes: FrozenRecords<{ readonly masterId: StreamId; readonly listpack: Iterable<Slice> }>;
  readonly groups: readonly FrozenGroup[];
}

export interface FrozenGroup extends Pick<ConsumerGroup, 'name' | 'lastId' | 'entriesRead' | 'pendingCount'> {
  readonly pending: FrozenRecords<Pick<PendingEntry, 'id' | 'deliveredAtMs' | 'deliveryCount' | 'consumerName'>>;
  readonly consumers: readonly FrozenConsumer[];
}

interface FrozenConsumer {
  readonly name: Slice;
  readonly seenAtMs: Int64;
  readonly activeAtMs: Int64;
  readonly pendingCount: number;
  readonly pendingIds: FrozenRecords<StreamId>;
}

/** Takes a moment for each group and consumer, and none for a node or a pending entry. */
export function freezeStream(stream: ReadOnly<StreamValue>, freezer: Freezer): FrozenStream {
  const { arena, pointer } = cellOf(stream);
  const layout = new StreamLayout(arena);
  const nodes = freezer.records(layout.nodes, pointer, (node) => ({
    masterId: layout.idOf(layout.nodes, node),
    listpack: freezer.listpack(layout.listpackOf(node)),
  }));
  const groups = Array.from(stream.groups(), (group) => freezeGroup(group, layout, freezer));
  const { length, nodeCount, firstId, lastId, maxDeletedId, entriesAdded } = stream;
  return { length, nodeCount, firstId, lastId, maxDeletedId, entriesAdded, nodes, groups };
}

function freezeGroup(group: ReadOnly<ConsumerGroup>, layout: StreamLayout, freezer: Freezer): FrozenGroup {
  const consumers = new Map<Pointer, FrozenConsumer>();
  const pending = freezer.records(layout.pending, group.record, (record) => {
    const { id, deliveredAtMs, deliveryCount, consumer } = new PendingEntry(layout, record);
    return { id, deliveredAtMs, deliveryCount, consumerName: (consumers.get(consumer) as FrozenConsumer).name };
  });
  for (const { record, name, seenAtMs, activeAtMs, pendingCount } of group.consumers()) {
    const pendingIds = freezer.records(layout.pending, record, (entry) => {
      // An entry is in two trees, and a command may change it after finding it in either.
      pending.see(entry);
      return layout.idOf(layout.pending, entry);
    });
    consumers.set(record, { name: name.copy(), seenAtMs, activeAtMs, pendingCount, pendingIds });
  }
  const { lastId, entriesRead, pendingCount } = group;
  return { name: group.name.copy(), lastId, entriesRead, pendingCount, pending, consumers: [...consumers.values()] };
}
