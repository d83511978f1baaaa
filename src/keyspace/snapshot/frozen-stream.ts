import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import { ListpackReader } from '../../structures/packs/compressed-listpack.ts';
import { StreamLayout } from '../../structures/stream/layout.ts';
import type { ConsumerGroup } from '../../values/stream/consumer-group.ts';
import { PendingEntry } from '../../values/stream/pending.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';
import type { PieceWriter, SavedConsumer, SavedGroup, SavedPending, SavedStream } from './format.ts';
import { FrozenTree, type TreeWatches } from './frozen-tree.ts';
import { listpackPiece } from './pieces.ts';
import type { Pins } from './pins.ts';

/** Takes a moment for each group and consumer, and none for a node or a pending entry. */
export function freezeStream(stream: StreamValue, writer: PieceWriter, pins: Pins, watches: TreeWatches): Walk {
  const { arena, pointer } = stream.cell;
  const layout = new StreamLayout(arena);
  const nodes = new FrozenTree(layout.nodes, pointer, watches, (node) => ({
    masterId: layout.idOf(layout.nodes, node),
    pin: pins.add(listpackPiece(arena, layout.storedOf(node))),
  }));
  const groups = Array.from(stream.groups(), (group) => new FrozenGroup(group, layout, watches));
  const { length, firstId, lastId, maxDeletedId, entriesAdded, groupCount } = stream;
  const saved: SavedStream = { length, firstId, lastId, maxDeletedId, entriesAdded, groupCount, groups: () => groups };
  return (function* (): Walk {
    const reader = new ListpackReader();
    for (const { masterId, pin } of nodes.items()) {
      pins.writeNext(pin, (stored) => writer.streamNode(masterId, reader.read(stored)));
      yield;
    }
    yield* writer.streamTail(saved);
    for (const group of groups) group.abandon();
  })();
}

class FrozenGroup implements SavedGroup {
  readonly name: Slice;
  readonly lastId: SavedGroup['lastId'];
  readonly entriesRead: SavedGroup['entriesRead'];
  readonly pendingCount: number;
  readonly consumerCount: number;
  readonly #consumers = new Map<Pointer, SavedConsumer>();
  readonly #pending: FrozenTree<SavedPending>;
  readonly #owned: FrozenTree<unknown>[] = [];

  constructor(group: ConsumerGroup, layout: StreamLayout, watches: TreeWatches) {
    this.name = group.name.copy();
    this.lastId = group.lastId;
    this.entriesRead = group.entriesRead;
    this.pendingCount = group.pendingCount;
    this.consumerCount = group.consumerCount;
    this.#pending = new FrozenTree(layout.pending, group.record, watches, (record) => {
      const { id, deliveredAtMs, deliveryCount, consumer } = new PendingEntry(layout, record);
      return { id, deliveredAtMs, deliveryCount, consumerName: (this.#consumers.get(consumer) as SavedConsumer).name };
    });
    for (const { record, name, seenAtMs, activeAtMs, pendingCount } of group.consumers()) {
      const owned = new FrozenTree(layout.pending, record, watches, (entry) => {
        // An entry is in two trees, and a command may change it after finding it in either.
        this.#pending.see(entry);
        return { id: layout.idOf(layout.pending, entry) };
      });
      const pendingEntries = (): ReturnType<typeof owned.items> => owned.items();
      this.#consumers.set(record, { name: name.copy(), seenAtMs, activeAtMs, pendingCount, pendingEntries });
      this.#owned.push(owned);
    }
  }

  consumers(): Iterable<SavedConsumer> {
    return this.#consumers.values();
  }

  pendingEntries(): Iterable<SavedPending> {
    return this.#pending.items();
  }

  /** A format may have no use for the consumers' own lists. */
  abandon(): void {
    for (const owned of this.#owned) owned.abandon();
  }
}
