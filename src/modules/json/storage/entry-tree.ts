import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { roundedSize } from '../../../structures/arena/size-classes.ts';
import {
  CHILD_BYTES,
  CHILD_LINK,
  COUNT,
  entryCount,
  Kind,
  kindOf,
  NODE_HEAD_BYTES,
  nodeBytes,
  setNodeHead,
  TREE,
} from './allocations.ts';
import { skipMany } from './encoding.ts';
import type { Journal } from './journal.ts';
import { emptyScratch } from './scratch.ts';

// A node holds no more than this, unless its one entry is longer.
const MAX_ENTRIES = 64;
const MAX_NODE_BYTES = 1024;
/** A node that shrinks below this share of both limits is joined with a neighbour. */
const SPARSE_SHARE = 1 / 4;

/** Values in an entry: an array's element, or an object's name and value. */
export type EntryWidth = 1 | 2;

/**
 * Edits the B-tree of a big container, which finds an entry by its position. Leaves and branches are both rows of
 * entries, so one routine rewrites, cuts and joins either. It moves bytes only, and frees nothing that they point to.
 */
export class EntryTree {
  readonly #journal: Journal;
  readonly #arena: Arena;
  /** The way down to a leaf: each node, and the offset in it of the entry that leads on. */
  readonly #nodes: Pointer[] = [];
  readonly #offsets: number[] = [];
  readonly #joined = new ByteBuffer();
  /** Branch entries for the nodes that were just cut. */
  readonly #children = new ByteBuffer();
  readonly #nothing = new Slice();
  #header = NULL;
  #width: EntryWidth = 1;
  /** The edit is at the container's end, where the next is likely too, so nodes are filled instead of halved. */
  #isAppend = false;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#arena = journal.arena;
  }

  /** Gives a header that has no tree yet these entries, of which there is at least one. */
  fill(header: Pointer, width: EntryWidth, run: Slice, count: number): void {
    this.#header = header;
    this.#width = width;
    this.#isAppend = true;
    this.#arena.setInt(header, COUNT, count);
    this.#plant(Kind.leaf, run, count);
    this.#emptyBuffers();
  }

  /** Puts `count` entries in the place of `removeCount`. The run must not lie in this tree. */
  splice(header: Pointer, width: EntryWidth, position: number, removeCount: number, run: Slice, count: number): void {
    const arena = this.#arena;
    this.#header = header;
    this.#width = width;
    this.#isAppend = position === arena.getInt(header, COUNT);
    for (let left = removeCount, isLast = false; !isLast; ) {
      const place = this.#descend(position);
      const level = this.#offsets.length;
      const leaf = this.#nodes[level];
      const removed = Math.min(left, entryCount(arena, leaf) - place);
      left -= removed;
      isLast = left === 0;
      const growth = (isLast ? count : 0) - removed;
      if (growth !== 0) this.#addToCounts(growth);
      const { bytes } = arena.block(leaf);
      const start = byteOffset(leaf);
      const from = skipMany(bytes, start + NODE_HEAD_BYTES, place * width);
      const to = skipMany(bytes, from, removed * width);
      this.#rewrite(level, from - start, to - start, isLast ? run : this.#nothing, growth);
      this.#dropLoneBranches();
    }
    this.#emptyBuffers();
  }

  #emptyBuffers(): void {
    emptyScratch(this.#joined);
    emptyScratch(this.#children);
  }

  /** Notes the way to a position, and returns its place in its leaf. */
  #descend(position: number): number {
    const arena = this.#arena;
    let node = arena.getPointer(this.#header, TREE);
    let place = position;
    let level = 0;
    for (; kindOf(arena, node) === Kind.branch; level++) {
      const last = nodeBytes(arena, node) - CHILD_BYTES;
      let offset = NODE_HEAD_BYTES;
      for (; offset < last && place >= arena.getInt(node, offset >> 2); offset += CHILD_BYTES)
        place -= arena.getInt(node, offset >> 2);
      this.#nodes[level] = node;
      this.#offsets[level] = offset;
      node = arena.getPointer(node, (offset + CHILD_LINK) >> 2);
    }
    this.#nodes[level] = node;
    this.#offsets.length = level;
    return place;
  }

  #addToCounts(growth: number): void {
    const arena = this.#arena;
    this.#set(this.#header, COUNT, arena.getInt(this.#header, COUNT) + growth);
    for (let level = 0; level < this.#offsets.length; level++) {
      const word = this.#offsets[level] >> 2;
      this.#set(this.#nodes[level], word, arena.getInt(this.#nodes[level], word) + growth);
    }
  }

  /** Replaces a range of one node's bytes, which gives it `growth` more entries. */
  #rewrite(level: number, from: number, to: number, run: Slice, growth: number): void {
    const arena = this.#arena;
    const node = this.#nodes[level];
    const kind = kindOf(arena, node);
    const oldBytes = nodeBytes(arena, node);
    const bytes = oldBytes - (to - from) + run.length;
    const entries = entryCount(arena, node) + growth;
    const fits = entries <= MAX_ENTRIES && (bytes <= MAX_NODE_BYTES || entries === 1);
    const isSparse = bytes < oldBytes && entries < MAX_ENTRIES * SPARSE_SHARE && bytes < MAX_NODE_BYTES * SPARSE_SHARE;
    if (!fits || (isSparse && level > 0)) return this.#recut(level, from, to, run, entries, isSparse);

    const moves = roundedSize(bytes) !== arena.sizeOf(node);
    const target = moves ? this.#journal.allocateReplacement(bytes) : node;
    if (moves) arena.copy(node, target, from);
    else this.#journal.touch(node);
    const start = byteOffset(node);
    arena.block(node).copy(start + to, start + oldBytes, arena.block(target), byteOffset(target) + from + run.length);
    run.copyTo(arena.block(target), byteOffset(target) + from);
    setNodeHead(arena, target, kind, entries, bytes);
    if (!moves) return;
    this.#journal.free(node);
    if (level === 0) this.#set(this.#header, TREE, target);
    else this.#set(this.#nodes[level - 1], (this.#offsets[level - 1] + CHILD_LINK) >> 2, target);
  }

  /** The same, for a node that gives way to any number of others, and may take a neighbour with it. */
  #recut(level: number, from: number, to: number, run: Slice, entries: number, joinsNeighbour: boolean): void {
    const arena = this.#arena;
    const node = this.#nodes[level];
    const kind = kindOf(arena, node);
    const parent = level > 0 ? this.#nodes[level - 1] : NULL;
    const offset = level > 0 ? this.#offsets[level - 1] : 0;
    const joins = joinsNeighbour && entryCount(arena, parent) > 1;
    const first = joins && offset > NODE_HEAD_BYTES ? offset - CHILD_BYTES : offset;
    const replaced = joins ? 2 : 1;
    const neighbour = joins
      ? arena.getPointer(parent, ((first < offset ? first : first + CHILD_BYTES) + CHILD_LINK) >> 2)
      : NULL;

    this.#joined.length = 0;
    if (joins && first < offset) this.#join(neighbour);
    this.#join(node, NODE_HEAD_BYTES, from);
    this.#joined.append(run);
    this.#join(node, to);
    if (joins && first === offset) this.#join(neighbour);
    const count = entries + (joins ? entryCount(arena, neighbour) : 0);
    if (joins) this.#journal.free(neighbour);
    this.#journal.free(node);

    if (level === 0) return this.#plant(kind, this.#joined.contents(), count);
    const pieces = this.#cut(kind, this.#joined.contents(), count);
    this.#rewrite(level - 1, first, first + replaced * CHILD_BYTES, this.#children.contents(), pieces - replaced);
  }

  #join(node: Pointer, from = NODE_HEAD_BYTES, to = nodeBytes(this.#arena, node)): void {
    this.#joined.appendRange(this.#arena.block(node), byteOffset(node) + from, byteOffset(node) + to);
  }

  /** Makes these entries the whole of their level, under as many new levels as that takes. */
  #plant(kind: number, run: Slice, count: number): void {
    for (let pieces = this.#cut(kind, run, count); pieces > 1; ) {
      this.#joined.length = 0;
      this.#joined.append(this.#children.contents());
      pieces = this.#cut(Kind.branch, this.#joined.contents(), pieces);
    }
    this.#set(this.#header, TREE, this.#children.block.view.getInt32(CHILD_LINK, true));
  }

  /** Deals entries out to new nodes, lists those in `#children`, and returns their number. */
  #cut(kind: number, { block, start, end }: Slice, count: number): number {
    const arena = this.#arena;
    const children = this.#children;
    const fewest = Math.ceil(Math.max(count / MAX_ENTRIES, (end - start) / (MAX_NODE_BYTES - NODE_HEAD_BYTES)));
    const share = this.#isAppend ? MAX_ENTRIES : Math.ceil(count / fewest);
    children.length = 0;
    for (let from = start, to = start; from < end; from = to) {
      let entries = 0;
      let entriesUnder = 0;
      for (; to < end && entries < share; entries++) {
        const next = kind === Kind.leaf ? skipMany(block.bytes, to, this.#width) : to + CHILD_BYTES;
        if (entries > 0 && NODE_HEAD_BYTES + next - from > MAX_NODE_BYTES) break;
        entriesUnder += kind === Kind.leaf ? 1 : block.view.getInt32(to, true);
        to = next;
      }
      const bytes = NODE_HEAD_BYTES + to - from;
      const node = this.#isAppend ? this.#journal.allocate(bytes) : this.#journal.allocateReplacement(bytes);
      setNodeHead(arena, node, kind, entries, bytes);
      block.copy(from, to, arena.block(node), byteOffset(node) + NODE_HEAD_BYTES);
      children.reserve(CHILD_BYTES);
      children.block.view.setInt32(children.length, entriesUnder, true);
      children.block.view.setInt32(children.length + CHILD_LINK, node, true);
      children.length += CHILD_BYTES;
    }
    return children.length / CHILD_BYTES;
  }

  #dropLoneBranches(): void {
    const arena = this.#arena;
    for (;;) {
      const top = arena.getPointer(this.#header, TREE);
      if (kindOf(arena, top) !== Kind.branch || entryCount(arena, top) > 1) return;
      this.#set(this.#header, TREE, arena.getPointer(top, (NODE_HEAD_BYTES + CHILD_LINK) >> 2));
      this.#journal.free(top);
    }
  }

  #set(allocation: Pointer, word: number, value: number): void {
    this.#journal.touch(allocation);
    this.#arena.setInt(allocation, word, value);
  }
}
