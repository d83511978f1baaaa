import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import {
  CHILD_BYTES,
  CHILD_LINK,
  Kind,
  NODE_HEAD_BYTES,
  NODE_SIZE_OFFSET,
  STRING_HEAD_BYTES,
  STRING_LENGTH,
  TREE,
} from '../storage/allocations.ts';
import { BIG_OBJECT, BIG_STRING } from '../storage/encoding.ts';
import { type Gap, type Printer, STRING_PIECE_BYTES } from './printer.ts';

/** A document's text in small pieces, from allocations that a freezer keeps as they were. Commands may run between two. */
export class PiecewiseText {
  readonly #printer: Printer;
  readonly #bytesOf: (allocation: Pointer) => Slice;
  readonly #tree: Pointer;

  constructor(printer: Printer, bytesOf: (allocation: Pointer) => Slice, root: Pointer) {
    this.#printer = printer;
    this.#bytesOf = bytesOf;
    this.#tree = this.#wordOf(root, TREE) as Pointer;
  }

  /** Both RDB and RESP put a length first, so the text is printed twice: now to count it, and later as it is read. */
  *measure(): Walk<FrozenBytes> {
    let length = 0;
    for (const piece of this.#node(this.#tree, false)) {
      length += piece.length;
      yield;
    }
    return { length, chunks: this.#node(this.#tree, false) };
  }

  *#node(node: Pointer, isObject: boolean): Generator<Slice> {
    const { block, start } = this.#bytesOf(node);
    const entries = new Slice(
      block,
      start + NODE_HEAD_BYTES,
      start + block.view.getUint16(start + NODE_SIZE_OFFSET, true),
    );
    if (block.bytes[start] === Kind.leaf) return yield* this.#leaf(entries, isObject);
    const { view } = entries.copy().block;
    for (let at = 0; at < entries.length; at += CHILD_BYTES) {
      if (at > 0) yield Slice.of(',');
      yield* this.#node(view.getInt32(at + CHILD_LINK, true) as Pointer, isObject);
    }
  }

  *#leaf(run: Slice, isObject: boolean): Generator<Slice> {
    this.#printer.clear();
    const gaps = this.#printer.runWithGaps(run, isObject);
    const { block, end } = this.#printer.buffer.contents().copy();
    let start = 0;
    for (const gap of gaps) {
      yield new Slice(block, start, gap.offset);
      yield* this.#big(gap);
      start = gap.offset;
    }
    yield new Slice(block, start, end);
  }

  *#big({ tag, target }: Gap): Generator<Slice> {
    const [opener, closer] = tag === BIG_STRING ? '""' : tag === BIG_OBJECT ? '{}' : '[]';
    yield Slice.of(opener);
    if (tag === BIG_STRING) yield* this.#string(target);
    else yield* this.#node(this.#wordOf(target, TREE) as Pointer, tag === BIG_OBJECT);
    yield Slice.of(closer);
  }

  *#string(string: Pointer): Generator<Slice> {
    const end = STRING_HEAD_BYTES + this.#wordOf(string, STRING_LENGTH);
    for (let at = STRING_HEAD_BYTES; at < end; at += STRING_PIECE_BYTES) {
      const { block, start } = this.#bytesOf(string);
      this.#printer.clear();
      this.#printer.escaped(block, start + at, start + Math.min(end, at + STRING_PIECE_BYTES));
      yield this.#printer.buffer.contents();
    }
  }

  #wordOf(allocation: Pointer, word: number): number {
    const { block, start } = this.#bytesOf(allocation);
    return block.view.getInt32(start + 4 * word, true);
  }
}
