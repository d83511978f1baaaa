import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as listpack from '../../structures/packs/listpack.ts';
import { compact } from '../../structures/packs/listpack-element.ts';
import { expandAt } from '../../structures/quicklist/compression.ts';
import { closeGap } from '../../structures/quicklist/ends.ts';
import { ListCursor } from '../../structures/quicklist/list-cursor.ts';
import * as edits from '../../structures/quicklist/listpack-edits.ts';
import { fits } from '../../structures/quicklist/node-limits.ts';
import { type NodeSummary, summarizeNodes } from '../../structures/quicklist/node-summary.ts';
import * as nodes from '../../structures/quicklist/nodes.ts';
import { HEAD, opposite, type Side, TAIL } from '../../structures/quicklist/nodes.ts';
import { QuicklistEditor } from '../../structures/quicklist/quicklist-editor.ts';
import type { Cell } from '../cell.ts';
import type { Digest } from '../digest.ts';
import { Value } from '../value.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { rdb, rewrite } from './serialization.ts';

export { HEAD, opposite, type Side, TAIL };

const LISTPACK = 0;
const QUICKLIST = 1;

export function listLength(arena: Arena, encoding: number, list: Pointer): number {
  return encoding === LISTPACK ? listpack.count(arena, list) : nodes.length(arena, list);
}

/** A list. Indexes count from 0 and must exist. An element that is written must not be borrowed from the same list. */
export class ListValue extends Value {
  declare readonly reads: 'isPacked' | 'summarizeNodes' | 'seek' | 'seekEnd' | 'forEach' | 'findEach';
  readonly #arena: Arena;
  readonly #editor: QuicklistEditor;
  readonly #cursor: ListCursor;

  constructor(cell: Cell) {
    super(cell);
    this.#arena = cell.arena;
    this.#editor = new QuicklistEditor(cell.arena, cell.store.limits);
    this.#cursor = new ListCursor(cell.arena);
  }

  get encoding(): string {
    return this.isPacked ? 'listpack' : 'quicklist';
  }

  get length(): number {
    return listLength(this.#arena, this.cell.encoding, this.cell.pointer);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  /** Whether it is one listpack. */
  get isPacked(): boolean {
    return this.cell.encoding === LISTPACK;
  }

  /** For DEBUG OBJECT, of a list that is not packed. */
  summarizeNodes(): NodeSummary {
    return summarizeNodes(this.#arena, this.cell.pointer);
  }

  /** The list's one cursor, put on an element. It is valid until the list is next asked or changed. */
  seek(index: number): ListCursor {
    const { pointer } = this.cell;
    return this.isPacked ? this.#cursor.seekInListpack(pointer, index) : this.#cursor.seekInQuicklist(pointer, index);
  }

  seekEnd(side: Side): ListCursor {
    if (!this.isPacked) return this.#cursor.seekEndOfQuicklist(this.cell.pointer, side);
    return this.seek(side === HEAD ? 0 : this.length - 1);
  }

  /** Visits every element in order. The list must not be asked or changed meanwhile. */
  forEach(visit: (element: Slice) => void): void {
    if (this.isSpent) return;
    const cursor = this.seek(0);
    for (let left = this.length; left > 0; left--, cursor.step(TAIL)) visit(cursor.read());
  }

  /** Among the `limit` elements at one end, shows the index of each that equals this one, while `visit` returns true. */
  findEach(element: Slice, from: Side, limit: number, visit: (index: number) => boolean): void {
    const { length } = this;
    const needle = compact(element);
    const cursor = this.seekEnd(from);
    for (let passed = 0; passed < Math.min(limit, length); passed++, cursor.step(opposite(from)))
      if (cursor.equals(needle) && !visit(from === HEAD ? passed : length - 1 - passed)) return;
  }

  /** Chooses the encoding ahead of adding so many elements, as Redis does. */
  expect(count: number, totalBytes: number): void {
    if (!this.isPacked) return;
    const { cell } = this;
    const bytes = listpack.byteLength(this.#arena, cell.pointer) + totalBytes;
    if (!fits(cell.store.limits, bytes, this.length + count)) this.#becomeQuicklist();
  }

  push(side: Side, element: Slice): void {
    this.expect(1, element.length);
    this.pushExpected(side, element);
  }

  /** Pushes one of the elements that `expect` was told of. */
  pushExpected(side: Side, element: Slice): void {
    const { cell } = this;
    if (this.isPacked) cell.pointer = edits.push(this.#arena, cell.pointer, side, element);
    else this.#editor.push(cell.pointer, side, element);
  }

  /** Takes over a well-formed listpack that is not empty, as the list's last elements. */
  appendNode(pack: Pointer): void {
    const { cell } = this;
    const arena = this.#arena;
    const isWhole = this.isPacked && this.isSpent;
    if (isWhole && fits(cell.store.limits, listpack.byteLength(arena, pack), listpack.count(arena, pack))) {
      arena.free(cell.pointer);
      cell.pointer = pack;
      return;
    }
    if (this.isPacked) this.#becomeQuicklist();
    this.#editor.appendNode(cell.pointer, pack);
  }

  /** Inserts on one side of the element at `index`. */
  insert(index: number, side: Side, element: Slice): void {
    const { cell } = this;
    const cursor = this.#seekToWrite(index, element);
    if (this.isPacked) cell.pointer = edits.insert(this.#arena, cell.pointer, cursor.position, side, element);
    else this.#editor.insert(cell.pointer, cursor, side, element);
  }

  replace(index: number, element: Slice): void {
    const { cell } = this;
    const cursor = this.#seekToWrite(index, element);
    if (this.isPacked) cell.pointer = listpack.replace(this.#arena, cell.pointer, cursor.position, element);
    else this.#editor.replace(cell.pointer, cursor, element);
    this.#shrink();
  }

  /** Removes elements from both ends, together no more than there are. */
  trim(headCount: number, tailCount: number): void {
    // Each cut expands its own node first, but the second must not be refused memory after the first is made.
    if (headCount > 0 && tailCount > 0 && !this.isPacked) expandAt(this.#arena, this.cell.pointer, TAIL, tailCount);
    if (headCount > 0) this.#drop(HEAD, headCount);
    if (tailCount > 0) this.#drop(TAIL, tailCount);
    this.#shrink();
  }

  /** Removes from one end at least one element, and no more than there are. */
  pop(side: Side, count: number): void {
    this.#drop(side, count);
    this.#shrink();
  }

  /** Moves the element at one end to an end of the same list. */
  rotate(from: Side, to: Side): void {
    const element = this.seekEnd(from).read().copy();
    this.#arena.demand(element.length);
    this.#drop(from, 1);
    this.push(to, element);
    this.#shrink();
  }

  /** Removes up to `limit` elements that equal this one, those nearest to one end first, and counts them. */
  removeEqual(element: Slice, from: Side, limit: number): number {
    const { cell, length } = this;
    const needle = compact(element);
    if (this.isPacked) cell.pointer = edits.removeEqual(this.#arena, cell.pointer, from, needle, limit);
    else this.#editor.removeEqual(cell.pointer, this.#cursor, from, needle, Math.min(limit, length));
    const removed = length - this.length;
    if (removed > 0) this.#shrink();
    return removed;
  }

  initialize(): void {
    this.cell.encoding = LISTPACK;
    this.cell.pointer = listpack.create(this.#arena);
  }

  copyTo(target: ListValue): void {
    if (this.isPacked) {
      target.cell.pointer = listpack.concat(this.#arena, target.cell.pointer, this.cell.pointer);
    } else {
      target.#becomeQuicklist();
      this.#editor.appendCopy(target.cell.pointer, this.cell.pointer);
    }
  }

  addTo(digest: Digest): void {
    this.forEach((element) => void digest.mix(element));
  }

  memoryBytes(samples: number): number {
    const { pointer } = this.cell;
    return this.isPacked ? this.#arena.sizeOf(pointer) : this.#editor.memoryBytes(pointer, samples);
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    if (this.isPacked) return undefined;
    nodes.bookmarkHead(this.#arena, this.cell.pointer);
    return this.#compactNodes();
  }

  dispose(steps: number): boolean {
    if (!this.isPacked) return this.#editor.dispose(this.cell.pointer, steps);
    this.#arena.free(this.cell.pointer);
    return true;
  }

  *#compactNodes(): Walk {
    while (!this.isPacked && nodes.relocateNext(this.#arena, this.cell.pointer)) yield;
  }

  #seekToWrite(index: number, element: Slice): ListCursor {
    this.expect(1, element.length);
    if (!this.isPacked) closeGap(this.#arena, this.cell.pointer);
    return this.seek(index);
  }

  #drop(side: Side, count: number): void {
    const { cell } = this;
    if (this.isPacked) cell.pointer = edits.trim(this.#arena, cell.pointer, side, count);
    else this.#editor.trim(cell.pointer, side, count);
  }

  #becomeQuicklist(): void {
    this.cell.pointer = this.#editor.wrap(this.cell.pointer);
    this.cell.encoding = QUICKLIST;
  }

  #shrink(): void {
    const pack = this.isPacked ? NULL : this.#editor.unwrap(this.cell.pointer);
    if (pack === NULL) return;
    this.cell.pointer = pack;
    this.cell.encoding = LISTPACK;
  }
}

export const ListType: ValueType<ListValue> = {
  id: TypeId.list,
  name: 'list',
  eventClass: 'l',
  open: (cell) => new ListValue(cell),
  rdb,
  rewrite,
  toPlain(list, text) {
    const elements: string[] = [];
    list.forEach((element) => void elements.push(text(element)));
    return elements;
  },
};
