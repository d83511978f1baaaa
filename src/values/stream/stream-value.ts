import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as listpack from '../../structures/packs/listpack.ts';
import { FORWARD } from '../../structures/radix-tree/radix-tree.ts';
import { IDEMPOTENCE, namesOf, STREAM } from '../../structures/stream/layout.ts';
import { addToCount, type StreamId } from '../../structures/stream/stream-id.ts';
import type { Digest } from '../digest.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { compactStream } from './compaction.ts';
import { ConsumerGroup } from './consumer-group.ts';
import { Idempotence, type IdempotenceLimits, type Message } from './idempotence.ts';
import { MessageNamer } from './message-namer.ts';
import { rewrite } from './rewrite.ts';
import { rdb } from './serialization.ts';
import { StreamEntries } from './stream-entries.ts';

/**
 * A stream's entries with its consumer groups.
 *
 * `nodeAfter`, `groupAfter`, `consumerAfter` and `pendingAfter` walk it from any ID or name. `adoptNode`,
 * `createGroup`, `createConsumer`, `addPending` and `assignTo` build one from what they gave.
 */
export class StreamValue extends StreamEntries {
  declare readonly reads:
    | 'reserve'
    | ('entriesAdded' | 'lastId' | 'firstId' | 'maxDeletedId' | 'nodeCount' | 'branchCount')
    | ('spell' | 'range' | 'reverseRange' | 'find' | 'nodeAfter' | 'groupCount')
    | ('group' | 'groupAfter' | 'groups' | 'idempotence' | 'idempotenceLimits');
  readonly encoding = 'stream';
  /** A stream outlives its last entry. */
  readonly isSpent = false;
  #namer: MessageNamer | undefined;

  get groupCount(): number {
    return this.layout.groups.size(this.groupTree);
  }

  /** `stream-node-max-entries`. */
  get maxNodeEntries(): number {
    return this.cell.store.limits.streamNodeMaxEntries;
  }

  /** Whether so many bytes can be had for the stream. */
  reserve(bytes: number): boolean {
    return this.cell.arena.reserve(bytes);
  }

  private get groupTree(): Pointer {
    return namesOf(this.cell.pointer);
  }

  group(name: Slice): ConsumerGroup | undefined {
    return this.#groupAt(this.layout.groups.find(this.groupTree, name));
  }

  /** The next group in the order of names, or the first. */
  groupAfter(name?: Slice): ConsumerGroup | undefined {
    const { groups } = this.layout;
    return this.#groupAt(name ? groups.seek(this.groupTree, name, FORWARD, false) : groups.first(this.groupTree));
  }

  *groups(): Generator<ConsumerGroup> {
    for (let group = this.groupAfter(); group; group = this.groupAfter(group.name)) yield group;
  }

  /** Returns undefined if the name is taken. */
  createGroup(name: Slice, lastId: StreamId, entriesRead: Int64): ConsumerGroup | undefined {
    const group = this.#groupAt(this.layout.groups.create(this.groupTree, name));
    if (!group) return undefined;
    group.lastId = lastId;
    group.entriesRead = entriesRead;
    return group;
  }

  destroyGroup(group: ConsumerGroup): void {
    while (group.shrink());
    this.layout.groups.remove(this.groupTree, group.record);
    this.cell.arena.free(group.record);
  }

  /** A stream has none until a producer names a message, or XCFGSET changes its limits. */
  get idempotence(): Idempotence | undefined {
    const header = this.cell.arena.getPointer(this.cell.pointer, STREAM.idempotence);
    return header === NULL ? undefined : new Idempotence(this.layout, header);
  }

  /** Its own, or else the server's. */
  get idempotenceLimits(): IdempotenceLimits {
    return this.idempotence ?? this.cell.store.limits.streamIdempotence;
  }

  /** Its `idempotence`, which is made if there is none. */
  startIdempotence(): Idempotence {
    const { arena, pointer, store } = this.cell;
    let { idempotence } = this;
    if (idempotence) return idempotence;
    idempotence = new Idempotence(this.layout, arena.allocateZeroed(IDEMPOTENCE.bytes));
    idempotence.setLimits(store.limits.streamIdempotence);
    arena.setPointer(pointer, STREAM.idempotence, idempotence.header);
    return idempotence;
  }

  get namer(): MessageNamer {
    this.#namer ??= new MessageNamer();
    return this.#namer;
  }

  /** The entry that a producer's message became, if it is still remembered. */
  findMessage(producer: Slice, name: Slice, time: { readonly nowMs: number }): StreamId | undefined {
    return this.idempotence?.find(producer, name, this.cell.store.hasher, time);
  }

  rememberMessage(producer: Slice, message: Message): void {
    const idempotence = this.startIdempotence();
    idempotence.remember(producer, message, this.cell.store.hasher);
    idempotence.addedCount = addToCount(idempotence.addedCount, 1);
  }

  initialize(): void {
    this.cell.pointer = this.cell.arena.allocateZeroed(STREAM.bytes);
  }

  copyTo(target: StreamValue): void {
    for (let node = this.nodeAfter(); node; node = this.nodeAfter(node.masterId)) {
      target.adoptNode({ masterId: node.masterId, listpack: listpack.duplicate(this.cell.arena, node.listpack) });
    }
    target.length = this.length;
    target.entriesAdded = this.entriesAdded;
    target.firstId = this.firstId;
    target.lastId = this.lastId;
    target.maxDeletedId = this.maxDeletedId;
    for (const group of this.groups()) {
      group.copyTo(target.createGroup(group.name, group.lastId, group.entriesRead) as ConsumerGroup);
    }
    const { idempotence } = this;
    if (!idempotence) return;
    target.startIdempotence().setLimits(idempotence);
    idempotence.copyTo(target.startIdempotence(), this.cell.store.hasher);
  }

  addTo(digest: Digest): void {
    for (const cursor = this.range(); cursor.next(); ) {
      const { id, node } = cursor;
      digest.mix(`${id.ms}.${id.sequence}`);
      for (let i = 0; i < node.fieldCount; i++) digest.mix(node.takeField()).mix(node.takeValue());
    }
  }

  memoryBytes(samples: number): number {
    const { arena, pointer } = this.cell;
    const { nodes, groups } = this.layout;
    let sampled = 0;
    let sampledBytes = 0;
    for (let node = nodes.first(pointer); node !== NULL; node = nodes.next(pointer, node)) {
      sampledBytes += arena.sizeOf(node) + arena.sizeOf(this.layout.listpackOf(node));
      if (++sampled === samples) break;
    }
    let bytes = STREAM.bytes + nodes.overheadBytes(pointer) + groups.overheadBytes(this.groupTree);
    for (const group of this.groups()) bytes += group.memoryBytes();
    bytes += this.idempotence?.memoryBytes() ?? 0;
    return bytes + Math.round((sampledBytes * this.nodeCount) / Math.max(sampled, 1));
  }

  compact(): Walk {
    this.cell.relocate();
    return compactStream(this.cell, this.layout);
  }

  dispose(steps: number): boolean {
    const { idempotence } = this;
    for (let step = 0; step < steps; step++) {
      const node = this.layout.nodes.first(this.cell.pointer);
      const group = this.groupAfter();
      if (node !== NULL) this.freeNode(node);
      else if (idempotence?.shrink()) continue;
      else if (!group) break;
      else if (!group.shrink()) this.destroyGroup(group);
    }
    if (this.nodeCount > 0 || this.groupCount > 0 || idempotence?.producerCount) return false;
    if (idempotence) this.cell.arena.free(idempotence.header);
    this.cell.arena.free(this.cell.pointer);
    return true;
  }

  #groupAt(record: Pointer): ConsumerGroup | undefined {
    return record === NULL ? undefined : new ConsumerGroup(this.layout, record, this.cell.pointer);
  }
}

export const StreamType: ValueType<StreamValue> = {
  id: TypeId.stream,
  name: 'stream',
  eventClass: 't',
  open: (cell) => new StreamValue(cell),
  rdb,
  rewrite,
  toPlain(stream, text) {
    const entries: { id: string; fields: string[] }[] = [];
    for (const cursor = stream.range(); cursor.next(); ) {
      const { id, node } = cursor;
      const fields = Array.from({ length: 2 * node.fieldCount }, (_, i) =>
        text(i % 2 ? node.takeValue() : node.takeField()),
      );
      entries.push({ id: id.toString(), fields });
    }
    return entries;
  },
};
