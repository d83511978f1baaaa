import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { FORWARD, RadixTree, TREE_BYTES } from '../../../structures/radix-tree/radix-tree.ts';
import { type Label, labelBytes, packLabel } from './labels.ts';

// One radix tree has a posting for each label of each series in the arena, whichever database holds it:
//
//     | the series' root: 4 | key: name, value, the series' serial number |
//
// A series owns its postings, and moves and frees them with its other allocations. So a flush, a swap or an eviction
// needs no work here, and whoever finds a series checks that it is in the database that was meant.

const OWNER = 0;
/** A posting beyond its label's text, with its share of the branches. */
const POSTING_BYTES = 48;

/** About what the postings of some labels take. */
export function postingBytes(labels: readonly Label[]): number {
  return labelBytes(labels) + labels.length * POSTING_BYTES;
}

export class LabelIndex {
  readonly #arena: Arena;
  readonly #postings: RadixTree;
  /** NULL while no series has a label. */
  #tree = NULL;
  #lastSerial = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
    this.#postings = new RadixTree(arena, 4);
  }

  /** A number that tells a series from all others, and that stays when it moves. */
  newSerial(): number {
    return ++this.#lastSerial;
  }

  /** The caller has reserved the memory. */
  add(labels: readonly Label[], serial: number, owner: Pointer): void {
    for (const label of labels) {
      this.#tree ||= this.#arena.allocateZeroed(TREE_BYTES);
      const posting = this.#postings.create(this.#tree, keyOf(label, serial));
      if (posting !== NULL) this.#arena.setPointer(posting, OWNER, owner);
    }
  }

  remove(labels: readonly Label[], serial: number): void {
    for (const label of labels) {
      // A series may have the same label twice.
      const posting = this.#tree && this.#postings.find(this.#tree, keyOf(label, serial));
      if (posting === NULL) continue;
      this.#postings.remove(this.#tree, posting);
      this.#arena.free(posting);
      if (this.#postings.size(this.#tree) > 0) continue;
      this.#arena.free(this.#tree);
      this.#tree = NULL;
    }
  }

  /** Relocates the postings of a series, and points them at where it is now. */
  relocate(labels: readonly Label[], serial: number, owner: Pointer): void {
    for (const label of labels) {
      this.#tree = this.#arena.relocate(this.#tree);
      const posting = this.#postings.find(this.#tree, keyOf(label, serial));
      this.#arena.setPointer(this.#postings.relocate(this.#tree, posting), OWNER, owner);
    }
  }

  /** The series of each posting that starts with a packed name, or a packed label. No series may be freed meanwhile. */
  *owners(prefixes: Iterable<string>): Generator<Pointer, void> {
    if (this.#tree === NULL) return;
    const postings = this.#postings;
    for (const text of prefixes) {
      const prefix = Slice.of(text);
      let posting = postings.seek(this.#tree, prefix, FORWARD, true);
      for (; posting !== NULL; posting = postings.next(this.#tree, posting)) {
        const { block, start, length } = postings.keyOf(posting);
        if (length < prefix.length || !block.matches(start, prefix.block, prefix.start, prefix.length)) break;
        yield this.#arena.getPointer(posting, OWNER);
      }
    }
  }
}

function keyOf(label: Label, serial: number): Slice {
  return Slice.of(packLabel(label) + serial.toString(36));
}
