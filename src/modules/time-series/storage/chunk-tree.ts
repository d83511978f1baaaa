import { Block } from '../../../protocol/block.ts';
import { highWord, type Int64, lowWord } from '../../../protocol/integer.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { Freezer } from '../../../structures/freezing/freezer.ts';
import { BACKWARD, type Direction, FORWARD, RadixTree, TREE_BYTES } from '../../../structures/radix-tree/radix-tree.ts';
import { CHUNK_FIELD_BYTES, type ChunkImage, ChunkLayout, MAX_CHUNK_SAMPLES, prefetchChunks } from './chunk.ts';
import { Samples } from './samples.ts';
import { plus } from './timestamps.ts';

// The chunks of a series are the records of a radix tree, each under its first time in big-endian order.
//
//     | tree | samples: 8 | bytes of all chunks but the last: 8 | last chunk: 4 | chunk size: 4 |

const SAMPLES = TREE_BYTES / 4;
const CLOSED_BYTES = SAMPLES + 2;
const LAST = SAMPLES + 4;
const CHUNK_SIZE = SAMPLES + 5;
export const CHUNK_TREE_WORDS = SAMPLES + 6;

/** Overwrites the roots. */
export function prefetchLastChunks(arena: Arena, roots: Int32Array, count: number): void {
  let chunkCount = 0;
  for (let i = 0; i < count; i++) {
    const last = arena.getPointer(roots[i] as Pointer, LAST);
    if (last !== NULL) roots[chunkCount++] = last;
  }
  prefetchChunks(arena, roots, chunkCount);
}

/** Works on the samples of any series of one encoding. It knows nothing of retention. */
export class ChunkTree {
  readonly layout: ChunkLayout;
  readonly #arena: Arena;
  readonly #tree: RadixTree;
  readonly #key = new Slice(Block.allocate(8), 0, 8);
  readonly #edited = new Samples();

  constructor(arena: Arena, isCompressed: boolean) {
    this.#arena = arena;
    this.layout = new ChunkLayout(arena, isCompressed);
    this.#tree = new RadixTree(arena, CHUNK_FIELD_BYTES);
  }

  sampleCount(root: Pointer): number {
    return this.#arena.getDouble(root, SAMPLES);
  }

  chunkCount(root: Pointer): number {
    return this.#tree.size(root);
  }

  chunkSize(root: Pointer): number {
    return this.#arena.getInt(root, CHUNK_SIZE);
  }

  setChunkSize(root: Pointer, bytes: number): void {
    this.#arena.setInt(root, CHUNK_SIZE, bytes);
  }

  memoryBytes(root: Pointer): number {
    const last = this.last(root);
    if (last === NULL) return 0;
    return (
      this.#arena.getDouble(root, CLOSED_BYTES) + this.layout.allocatedBytes(last) + this.#tree.overheadBytes(root)
    );
  }

  first(root: Pointer): Pointer {
    return this.#tree.first(root);
  }

  last(root: Pointer): Pointer {
    return this.#arena.getPointer(root, LAST);
  }

  next(root: Pointer, chunk: Pointer, direction: Direction = FORWARD): Pointer {
    return this.#tree.next(root, chunk, direction);
  }

  /** The chunk in which a time belongs: the last that starts no later, or else the first. NULL if there is none. */
  chunkFor(root: Pointer, time: Int64): Pointer {
    return this.#tree.seek(root, this.#keyFor(time), BACKWARD, true) || this.first(root);
  }

  /** The samples of a chunk, valid until the next call on this tree. */
  read(chunk: Pointer): Samples {
    return this.layout.read(chunk, this.#edited);
  }

  /** Adds a sample after all others. Returns whether it has started a chunk. */
  append(root: Pointer, time: Int64, value: number): boolean {
    const last = this.last(root);
    if (last !== NULL) this.#arena.watcher?.beforeRecord(root, last, false);
    const fits = last !== NULL && this.layout.append(last, time, value, this.chunkSize(root));
    if (fits) {
      this.#add(root, SAMPLES, 1);
    } else {
      this.#edited.length = 0;
      this.#edited.push(time, value);
      this.addChunk(root, this.#edited, 0, 1);
    }
    return !fits;
  }

  /**
   * Sets the value at a time that is no later than the last. Where there is a value, `resolve` gives the one to keep,
   * and may throw.
   */
  put(root: Pointer, time: Int64, value: number, resolve: (old: number) => number): void {
    const { layout } = this;
    const last = this.last(root);
    if (time === layout.lastTime(last)) {
      this.#arena.watcher?.beforeRecord(root, last, false);
      return layout.replaceLast(last, resolve(layout.lastValue(last)));
    }
    const chunk = this.chunkFor(root, time);
    const samples = this.read(chunk);
    const index = samples.rank(time);
    if (index < samples.length && samples.timeAt(index) === time)
      samples.values[index] = resolve(samples.values[index]);
    else samples.insert(index, time, value);
    const isFull = layout.dataBytes(chunk) >= this.chunkSize(root) || samples.length > MAX_CHUNK_SAMPLES;
    const middle = isFull ? samples.length >> 1 : 0;
    this.#drop(root, chunk);
    this.addChunk(root, samples, 0, middle);
    this.addChunk(root, samples, middle, samples.length);
  }

  /** Removes the samples between two times, both included, and returns how many. */
  delete(root: Pointer, from: Int64, to: Int64): number {
    const { layout } = this;
    const before = this.sampleCount(root);
    for (let chunk = this.chunkFor(root, from); chunk !== NULL && layout.firstTime(chunk) <= to; ) {
      const next = this.next(root, chunk);
      if (layout.firstTime(chunk) >= from && layout.lastTime(chunk) <= to) {
        this.#drop(root, chunk);
      } else if (layout.lastTime(chunk) >= from) {
        const samples = this.read(chunk);
        samples.remove(samples.rank(from), samples.rank(plus(to, 1)));
        this.#drop(root, chunk);
        this.addChunk(root, samples, 0, samples.length);
      }
      chunk = next;
    }
    return before - this.sampleCount(root);
  }

  /** Frees up to `limit` of the chunks that end before a time. */
  dropBefore(root: Pointer, time: Int64 | undefined, limit = Number.POSITIVE_INFINITY): void {
    for (let left = limit; left > 0 && this.chunkCount(root) > 0; left--) {
      const chunk = this.first(root);
      if (time !== undefined && this.layout.lastTime(chunk) >= time) return;
      this.#drop(root, chunk);
    }
  }

  /** Stores some samples, between which no others lie, as one chunk of whatever size they need. */
  addChunk(root: Pointer, samples: Samples, start: number, end: number): void {
    if (start === end) return;
    this.#build(root, samples.timeAt(start), (chunk) => {
      for (let i = start; i < end; i++)
        this.layout.append(chunk, samples.timeAt(i), samples.values[i], Number.POSITIVE_INFINITY);
    });
  }

  copy(root: Pointer, target: Pointer): void {
    for (let chunk = this.first(root); chunk !== NULL; chunk = this.next(root, chunk))
      this.#build(target, this.layout.firstTime(chunk), (twin) => this.layout.copy(chunk, twin));
  }

  /** The chunks as they are now. */
  freeze(root: Pointer, freezer: Freezer): Iterable<ChunkImage> {
    const tree = new RadixTree(this.#arena, CHUNK_FIELD_BYTES);
    return freezer.records(tree, root, (chunk) => this.layout.image(chunk)).items();
  }

  /** Relocates the first chunk that starts after a time, or the very first. Returns its start, if there is one. */
  relocateAfter(root: Pointer, time: Int64 | undefined): Int64 | undefined {
    const chunk = time === undefined ? this.first(root) : this.#tree.seek(root, this.#keyFor(time), FORWARD, false);
    if (chunk === NULL) return undefined;
    const moved = this.#tree.relocate(root, chunk);
    if (chunk === this.last(root)) this.#arena.setPointer(root, LAST, moved);
    this.layout.relocateData(moved);
    return this.layout.firstTime(moved);
  }

  #build(root: Pointer, firstTime: Int64, fill: (chunk: Pointer) => void): void {
    const { layout } = this;
    const last = this.last(root);
    const chunk = this.#tree.create(root, this.#keyFor(firstTime));
    try {
      fill(chunk);
    } catch (error) {
      this.#tree.remove(root, chunk);
      layout.free(chunk);
      throw error;
    }
    this.#add(root, SAMPLES, layout.count(chunk));
    const isLast = last === NULL || firstTime > layout.lastTime(last);
    if (isLast) this.#arena.setPointer(root, LAST, chunk);
    const closed = isLast ? last : chunk;
    if (closed === NULL) return;
    layout.shrink(closed);
    this.#add(root, CLOSED_BYTES, layout.allocatedBytes(closed));
  }

  #drop(root: Pointer, chunk: Pointer): void {
    this.#tree.remove(root, chunk);
    const wasLast = chunk === this.last(root);
    if (wasLast) this.#arena.setPointer(root, LAST, this.#tree.first(root, BACKWARD));
    const wasClosed = wasLast ? this.last(root) : chunk;
    if (wasClosed !== NULL) this.#add(root, CLOSED_BYTES, -this.layout.allocatedBytes(wasClosed));
    this.#add(root, SAMPLES, -this.layout.count(chunk));
    this.layout.free(chunk);
  }

  #add(root: Pointer, field: number, change: number): void {
    this.#arena.setDouble(root, field, this.#arena.getDouble(root, field) + change);
  }

  #keyFor(time: Int64): Slice {
    const { view } = this.#key.block;
    view.setInt32(0, highWord(time));
    view.setInt32(4, lowWord(time));
    return this.#key;
  }
}
