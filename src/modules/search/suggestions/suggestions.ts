import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { Freezer } from '../../../structures/freezing/freezer.ts';
import { FORWARD, RadixTree, TREE_BYTES } from '../../../structures/radix-tree/radix-tree.ts';
import * as byteString from '../../../structures/strings/byte-string.ts';
import type { Digest } from '../../../values/digest.ts';
import { Value } from '../../../values/value.ts';
import { keyBeyond, RECORD_SLACK_BYTES } from '../index/name-tree.ts';
import { EditDistance } from '../text/edit-distance.ts';
import { lowerCase } from '../text/folding.ts';

// The value is a radix tree of records:
//
//     | score: 8 | payload, or NULL | the length of the lower case | key: the text in lower case, 0, the text |

const SCORE = 0;
const PAYLOAD = 2;
const FOLDED_BYTES = 3;
const FIELD_BYTES = 16;
const RECORDS_PER_STEP = 64;

export interface Suggestion {
  readonly text: string;
  readonly score: number;
  /** Empty if it has none. */
  readonly payload: string;
}

/** The texts that one key offers for completion. */
export class Suggestions extends Value {
  declare readonly reads: 'scoreOf' | 'all' | 'forEachMatch';
  readonly encoding = 'raw';
  readonly #layout = new RadixTree(this.cell.arena, FIELD_BYTES);

  get length(): number {
    return this.#layout.size(this.cell.pointer);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  scoreOf(text: string): number | undefined {
    const record = this.#layout.find(this.cell.pointer, keyFor(text));
    return record === NULL ? undefined : this.cell.arena.getDouble(record, SCORE);
  }

  all(freezer: Freezer = this.cell.store.stillFreezer): Iterable<Suggestion> {
    const layout = new RadixTree(this.cell.arena, FIELD_BYTES);
    return freezer.records(layout, this.cell.pointer, (record) => this.#read(layout, record)).items();
  }

  /** Visits those that start with a prefix in any letter case, give or take so many typing errors. */
  forEachMatch(prefix: string, maxErrors: number, visit: (suggestion: Suggestion, errors: number) => void): void {
    const layout = this.#layout;
    const tree = this.cell.pointer;
    const wanted = lowerCase(prefix);
    const distance = new EditDistance(wanted, maxErrors);
    const seek = (key: Slice | undefined): Pointer => (key ? layout.seek(tree, key, FORWARD, true) : NULL);
    const folded = new Slice();
    for (let record = seek(Slice.of(maxErrors === 0 ? wanted : '')); record !== NULL; ) {
      const { block, start } = layout.keyOf(record);
      folded.point(block, start, start + this.cell.arena.getInt(record, FOLDED_BYTES));
      const errors = distance.to(folded, true);
      if (errors <= maxErrors) visit(this.#read(layout, record), errors);
      else if (maxErrors === 0) return;
      const skippedBytes = errors <= maxErrors ? 0 : distance.hopelessBytes;
      record =
        skippedBytes === 0 ? layout.next(tree, record) : seek(keyBeyond(folded.toString().slice(0, skippedBytes)));
    }
  }

  /** A text that is there already keeps its payload, unless it is given another. */
  set({ text, score, payload }: Suggestion): void {
    const { arena, pointer: tree } = this.cell;
    const key = keyFor(text);
    arena.demand(key.length + payload.length + RECORD_SLACK_BYTES);
    const record = this.#layout.find(tree, key) || this.#layout.create(tree, key);
    arena.setInt(record, FOLDED_BYTES, key.length - 1 - text.length);
    arena.setDouble(record, SCORE, Math.fround(score));
    if (payload === '') return;
    const stored = byteString.create(arena, Slice.of(payload));
    this.#freePayload(record);
    arena.setPointer(record, PAYLOAD, stored);
  }

  /** Returns whether it was there. */
  delete(text: string): boolean {
    const record = this.#layout.find(this.cell.pointer, keyFor(text));
    if (record !== NULL) this.#remove(record);
    return record !== NULL;
  }

  initialize(): void {
    this.cell.pointer = this.cell.arena.allocateZeroed(TREE_BYTES);
  }

  copyTo(target: Suggestions): void {
    for (const suggestion of this.all()) target.set(suggestion);
  }

  addTo(digest: Digest): void {
    for (const { text, score, payload } of this.all()) digest.mix(text).mix(String(score)).mix(payload);
  }

  memoryBytes(samples: number): number {
    let [count, bytes] = [0, 0];
    for (const { text, payload } of this.all()) {
      bytes += FIELD_BYTES + 2 * (text.length + 1) + payload.length;
      if (++count === samples) break;
    }
    return (
      TREE_BYTES +
      this.#layout.overheadBytes(this.cell.pointer) +
      Math.round((bytes / Math.max(1, count)) * this.length)
    );
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    const rest = this.#compactFrom(new Slice());
    return rest && this.#compactRest(rest);
  }

  dispose(steps: number): boolean {
    for (let left = steps; left > 0 && !this.isSpent; left--) this.#remove(this.#layout.first(this.cell.pointer));
    if (!this.isSpent) return false;
    this.cell.arena.free(this.cell.pointer);
    return true;
  }

  *#compactRest(start: Slice): Walk {
    for (let key = this.#compactFrom(start); key; key = this.#compactFrom(key)) yield;
  }

  /** Relocates a few records, and returns the key of the next. */
  #compactFrom(key: Slice): Slice | undefined {
    const { arena, pointer: tree } = this.cell;
    let record = this.#layout.seek(tree, key, FORWARD, true);
    for (let left = RECORDS_PER_STEP; left > 0 && record !== NULL; left--) {
      if (arena.getPointer(record, PAYLOAD) !== NULL) arena.relocateAt(record, PAYLOAD);
      record = this.#layout.next(tree, this.#layout.relocate(tree, record));
    }
    return record === NULL ? undefined : this.#layout.keyOf(record).copy();
  }

  #read(layout: RadixTree, record: Pointer): Suggestion {
    const { arena } = this.cell;
    const payload = arena.getPointer(record, PAYLOAD);
    return {
      text: layout
        .keyOf(record, new Slice())
        .toString()
        .slice(arena.getInt(record, FOLDED_BYTES) + 1),
      score: arena.getDouble(record, SCORE),
      payload: payload === NULL ? '' : byteString.read(arena, payload, new Slice()).toString(),
    };
  }

  #remove(record: Pointer): void {
    this.#layout.remove(this.cell.pointer, record);
    this.#freePayload(record);
    this.cell.arena.free(record);
  }

  #freePayload(record: Pointer): void {
    const payload = this.cell.arena.getPointer(record, PAYLOAD);
    if (payload !== NULL) this.cell.arena.free(payload);
  }
}

function keyFor(text: string): Slice {
  return Slice.of(`${lowerCase(text)}\0${text}`);
}
