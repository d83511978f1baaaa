import type { Int64 } from '../../../protocol/integer.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { BACKWARD, type Direction, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { Series } from '../series.ts';
import type { ChunkTree } from '../storage/chunk-tree.ts';
import type { Samples } from '../storage/samples.ts';
import { plus } from '../storage/timestamps.ts';

export interface Sample {
  readonly time: Int64;
  readonly value: number;
}

/** The samples that a cursor shows. */
export interface Scope {
  /** Both ends are included. */
  readonly from: Int64;
  readonly to: Int64;
  readonly accepts?: (time: Int64, value: number) => boolean;
  /** A sample that is not stored, and follows all that are. */
  readonly latest?: Sample;
}

/** Moves over the samples of a series, with one chunk decoded at a time. The series must not change meanwhile. */
export class Cursor {
  /** What is in scope of the decoded chunk. */
  readonly samples: Samples;
  index = 0;
  readonly #chunks: ChunkTree;
  readonly #root: Pointer;
  readonly #scope: Scope;
  #chunk: Pointer | undefined = undefined;

  constructor(series: ReadOnly<Series>, scope: Scope, scratch: Samples) {
    this.#chunks = series.chunks;
    this.#root = series.root;
    this.#scope = scope;
    this.samples = scratch;
    scratch.length = 0;
  }

  get time(): Int64 {
    return this.samples.timeAt(this.index);
  }

  get value(): number {
    return this.samples.values[this.index];
  }

  /** Goes to the first sample at or beyond a time in this direction, and returns whether there is one. */
  seek(time: Int64, direction: Direction): boolean {
    const { samples } = this;
    if (direction === FORWARD ? time > this.#scope.to : time < this.#scope.from) return false;
    const isDecoded = samples.length > 0 && samples.timeAt(0) <= time && time <= samples.timeAt(samples.length - 1);
    if (!isDecoded) this.#decode(this.#chunks.chunkFor(this.#root, time));
    this.index = direction === FORWARD ? samples.rank(time) : samples.rank(plus(time, 1)) - 1;
    return this.settle(direction);
  }

  step(direction: Direction): boolean {
    this.index += direction;
    return this.settle(direction);
  }

  /** Goes on to other chunks if `index` has left this one. Returns whether it is at a sample. */
  settle(direction: Direction): boolean {
    const { layout } = this.#chunks;
    while (this.index < 0 || this.index >= this.samples.length) {
      const next = this.#chunk ? this.#chunks.next(this.#root, this.#chunk, direction) : NULL;
      if (next === NULL) return false;
      if (direction === FORWARD && layout.firstTime(next) > this.#scope.to) return false;
      if (direction === BACKWARD && layout.lastTime(next) < this.#scope.from) return false;
      this.#decode(next);
      this.index = direction === FORWARD ? 0 : this.samples.length - 1;
    }
    return true;
  }

  #decode(chunk: Pointer): void {
    if (chunk === this.#chunk) return;
    this.#chunk = chunk;
    const { samples } = this;
    const { from, to, accepts, latest } = this.#scope;
    if (chunk !== NULL) this.#chunks.layout.read(chunk, samples);
    if (latest && chunk === this.#chunks.last(this.#root)) samples.push(latest.time, latest.value);
    samples.length = samples.rank(plus(to, 1));
    samples.remove(0, samples.rank(from));
    if (accepts) samples.keep(accepts);
  }
}
