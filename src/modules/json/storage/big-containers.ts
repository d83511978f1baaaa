import { Slice } from '../../../protocol/slice.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { ValueStore } from '../../../values/value-store.ts';
import { COUNT, HEADER_BYTES, INDEX, Kind } from './allocations.ts';
import { countValues } from './encoding.ts';
import { EntryTree } from './entry-tree.ts';
import type { Journal } from './journal.ts';
import * as memberIndex from './member-index.ts';
import { JsonNode } from './node.ts';

/** Makes big containers, and keeps a big object's index in step with its tree. */
export class BigContainers {
  readonly tree: EntryTree;
  readonly #store: ValueStore;
  readonly #journal: Journal;

  constructor(store: ValueStore, journal: Journal) {
    this.tree = new EntryTree(journal);
    this.#store = store;
    this.#journal = journal;
  }

  /** Returns the header. Of members with one name, the first keeps its place and takes the last one's value. */
  create(run: Slice, isObject: boolean): Pointer {
    const { arena } = this.#store;
    const width = isObject ? 2 : 1;
    const count = countValues(run.block.bytes, run.start, run.end) / width;
    const header = this.#journal.allocate(HEADER_BYTES);
    arena.setInt(header, 0, Kind.header);
    arena.setPointer(header, INDEX, NULL);
    this.tree.fill(header, width, run, count);
    if (isObject) this.#buildIndex(header, count);
    return header;
  }

  /** Call once the tree has a new last member. */
  memberAdded(header: Pointer, name: Slice): void {
    const { arena, hasher } = this.#store;
    const index = arena.getPointer(header, INDEX);
    if (memberIndex.isFull(arena, index)) this.#rebuildIndex(header);
    else memberIndex.add(this.#journal, index, hasher.hash(name), arena.getInt(header, COUNT) - 1);
  }

  /** Call before the last member takes the place of one that is deleted. They may be the same. */
  beforeRemoval(removed: JsonNode, last: JsonNode): void {
    const { arena, hasher } = this.#store;
    const { header, position } = removed;
    if (memberIndex.isSparse(arena, arena.getPointer(header, INDEX), last.position + 1)) this.#rebuildIndex(header);
    const index = arena.getPointer(header, INDEX);
    memberIndex.move(this.#journal, index, hasher.hash(removed.name()), position);
    if (last.position !== position)
      memberIndex.move(this.#journal, index, hasher.hash(last.name()), last.position, position);
  }

  #rebuildIndex(header: Pointer): void {
    const { arena } = this.#store;
    this.#journal.free(arena.getPointer(header, INDEX));
    this.#buildIndex(header, arena.getInt(header, COUNT) * memberIndex.GROWTH);
  }

  #buildIndex(header: Pointer, room: number): void {
    const { arena, hasher } = this.#store;
    const index = memberIndex.create(this.#journal, room);
    this.#journal.touch(header);
    arena.setPointer(header, INDEX, index);
    const member = new JsonNode(this.#store, header, true);
    const earlier = new JsonNode(this.#store, header, true);
    const [name, earlierName] = [new Slice(), new Slice()];
    const isRepeated = (position: number): boolean => earlier.seek(position) && earlier.name(earlierName).equals(name);
    for (let hasMore = member.next(); hasMore; ) {
      const hash = hasher.hash(member.name(name));
      const word = memberIndex.probe(arena, index, hash, isRepeated);
      if (word < 0) memberIndex.occupy(arena, index, -word, hash, member.position);
      else this.#moveOver(member, earlier);
      hasMore = word < 0 ? member.next() : member.seek(member.position);
    }
  }

  #moveOver(member: JsonNode, earlier: JsonNode): void {
    const entry = new Slice(member.block, member.entryAt, member.end).copy();
    this.#journal.freeLinked(earlier.block, earlier.entryAt, earlier.end);
    this.tree.splice(member.header, 2, member.position, 1, new Slice(), 0);
    this.tree.splice(member.header, 2, earlier.position, 1, entry, 1);
  }
}
