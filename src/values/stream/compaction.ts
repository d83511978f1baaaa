import type { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { FORWARD, type RadixTree } from '../../structures/radix-tree/radix-tree.ts';
import { namesOf, PENDING, releasesOf, STREAM, type StreamLayout } from '../../structures/stream/layout.ts';
import type { Cell } from '../cell.ts';
import { RELEASED } from './pending.ts';

/** A consumer's pending entries all point at it, so one that has more than this stays where it is. */
const MAX_MOVED_PENDING = 2048;

/** Moves all that a stream's header leads to. Between records it keeps only their keys. */
export function* compactStream(cell: Cell, layout: StreamLayout): Walk {
  const { arena, nodes, groups, consumers, pending, releases } = layout;
  for (const node of recordsOf(nodes, () => cell.pointer)) {
    const moved = nodes.relocate(cell.pointer, node);
    layout.setListpack(moved, arena.relocate(layout.listpackOf(moved)));
    yield;
  }
  for (const record of recordsOf(groups, () => namesOf(cell.pointer))) {
    const name = groups.keyOf(groups.relocate(namesOf(cell.pointer), record)).copy();
    const group = (): Pointer => groups.find(namesOf(cell.pointer), name);
    const members = (): Pointer => (group() === NULL ? NULL : namesOf(group()));
    yield;
    for (const consumer of recordsOf(consumers, members)) {
      if (pending.size(consumer) > MAX_MOVED_PENDING) consumers.relink(members(), consumer);
      else relocateConsumer(layout, members(), consumer);
      yield;
    }
    for (const entry of recordsOf(pending, group)) {
      const moved = pending.relocate(group(), entry);
      const consumer = arena.getPointer(moved, PENDING.consumer);
      if (consumer !== RELEASED) pending.relink(consumer, moved);
      layout.deliveries.relink(group(), entry, moved);
      yield;
    }
    for (const release of recordsOf(releases, () => (group() === NULL ? NULL : releasesOf(group())))) {
      releases.relocate(releasesOf(group()), release);
      yield;
    }
  }
  yield* compactProducers(layout, () => arena.getPointer(cell.pointer, STREAM.idempotence));
}

/** The header itself is moved by the database's index, which points at it. */
function* compactProducers({ producers, messages, messageAges }: StreamLayout, header: () => Pointer): Walk {
  for (const record of recordsOf(producers, header)) {
    // A producer has few enough messages to move them in one step.
    yield messages.compact(producers.relocate(header(), record), (from, to) => messageAges.relink(header(), from, to));
  }
}

function relocateConsumer({ arena, consumers, pending }: StreamLayout, tree: Pointer, consumer: Pointer): void {
  const moved = consumers.relocate(tree, consumer);
  if (moved === consumer) return;
  for (let entry = pending.first(moved); entry !== NULL; entry = pending.next(moved, entry))
    arena.setPointer(entry, PENDING.consumer, moved);
}

/** The records of a tree that may change, move or become NULL between one and the next. */
function* recordsOf(kind: RadixTree, locate: () => Pointer): Generator<Pointer> {
  let key: Slice | undefined;
  for (let tree = locate(); tree !== NULL; tree = locate()) {
    const record: Pointer = key ? kind.seek(tree, key, FORWARD, false) : kind.first(tree);
    if (record === NULL) return;
    key = kind.keyOf(record).copy();
    yield record;
  }
}
