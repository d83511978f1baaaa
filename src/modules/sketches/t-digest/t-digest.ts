import { Slice } from '../../../protocol/slice.ts';
import type { Cell } from '../../../values/cell.ts';
import type { Digest } from '../../../values/digest.ts';
import { Sketch } from '../sketch.ts';
import { type Centroids, capacityFor, compress, interleave, isFull } from './centroids.ts';
import type { Summary } from './distribution.ts';

// A t-digest has two parts of doubles, the centroids' means and their weights, which grow up to its capacity:
//
//     | centroids in order | observations since they were last put in order | room |

const MEANS = 0;
const WEIGHTS = 1;
export const DOUBLE_BYTES = 8;

const COMPRESSION = 0;
const MIN = 1;
const MAX = 2;
const TOTAL_WEIGHT = 3;
const COUNT = 4;
const SORTED_COUNT = 5;
const UNMERGED_COUNT = 6;
const COMPRESSION_COUNT = 7;
const FIELD_COUNT = 8;

/**
 * A t-digest that joins centroids only when it is full. A query or a save merely puts them in order, which changes
 * no later result. So a replica stays equal to its master, whatever either is asked and whenever it synced.
 */
export class TDigest extends Sketch {
  declare readonly reads:
    | ('compression' | 'min' | 'max' | 'centroidCount' | 'unmergedCount' | 'compressionCount')
    | ('summary' | 'freeze');

  constructor(cell: Cell) {
    super(cell, FIELD_COUNT);
  }

  /** The observations. */
  get length(): number {
    return this.field(TOTAL_WEIGHT);
  }

  get compression(): number {
    return this.field(COMPRESSION);
  }

  /** Without observations this is the greatest double, and `max` the least. */
  get min(): number {
    return this.field(MIN);
  }

  get max(): number {
    return this.field(MAX);
  }

  get centroidCount(): number {
    return this.field(COUNT);
  }

  /** The observations since it was last compressed, merged or loaded. */
  get unmergedCount(): number {
    return this.field(UNMERGED_COUNT);
  }

  get compressionCount(): number {
    return this.field(COMPRESSION_COUNT);
  }

  set compressionCount(count: number) {
    this.setField(COMPRESSION_COUNT, count);
  }

  build(compression: number): void {
    this.addPart(0);
    this.addPart(0);
    this.setField(COMPRESSION, compression);
    this.reset();
  }

  reset(): void {
    this.#setCount(0);
    this.setField(TOTAL_WEIGHT, 0);
    this.setField(MIN, Number.MAX_VALUE);
    this.setField(MAX, -Number.MAX_VALUE);
    this.compressionCount = 0;
  }

  /** Fills an empty digest. */
  assign({ means, weights, min, max, totalWeight }: Summary): void {
    if (totalWeight === 0) return;
    this.makeRoom(means.length);
    this.#store({ means, weights });
    this.#setCount(means.length);
    this.setField(TOTAL_WEIGHT, totalWeight);
    this.setField(MIN, min);
    this.setField(MAX, max);
  }

  /** Takes the memory for so many more observations, so that adding them cannot fail. */
  makeRoom(count: number): void {
    const capacityBytes = capacityFor(this.compression) * DOUBLE_BYTES;
    const neededBytes = Math.min(capacityBytes, (this.centroidCount + count) * DOUBLE_BYTES);
    for (let part = MEANS; part <= WEIGHTS; part++) {
      const { length } = this.bytesOf(part);
      if (length >= neededBytes) continue;
      const byteCount = Math.min(capacityBytes, Math.max(neededBytes, 2 * length));
      this.replacePart(part, byteCount, (old, fresh) => old.copyTo(fresh.block, fresh.start));
    }
  }

  /** Call `makeRoom` first. */
  add(value: number): void {
    if (isFull(this.centroidCount, this.compression)) this.#compress();
    // Adding 0 turns -0 into 0, whose order among each other would depend on when they were sorted.
    this.#append(MEANS, value + 0);
    this.#append(WEIGHTS, 1);
    this.addToField(COUNT, 1);
    this.addToField(UNMERGED_COUNT, 1);
    this.addToField(TOTAL_WEIGHT, 1);
    if (value < this.min) this.setField(MIN, value);
    if (value > this.max) this.setField(MAX, value);
  }

  /** Puts the centroids in order, and shows them in place. */
  summary(): Summary {
    const [count, sortedCount] = [this.centroidCount, this.field(SORTED_COUNT)];
    if (sortedCount < count) {
      const { means, weights } = this.#centroids(sortedCount, count);
      this.#store(interleave(this.#centroids(0, sortedCount), { means: means.slice().sort(), weights }));
      this.setField(SORTED_COUNT, count);
    }
    return { ...this.#centroids(0, count), min: this.min, max: this.max, totalWeight: this.length };
  }

  override addTo(digest: Digest): void {
    const { means, min, max } = this.summary();
    digest.mix(`${this.compression} ${min} ${max}`);
    for (const part of [MEANS, WEIGHTS]) {
      const { block, start } = this.bytesOf(part);
      digest.mix(new Slice(block, start, start + means.byteLength));
    }
  }

  #compress(): void {
    const summary = this.summary();
    this.#beforeRewriting(summary);
    this.#setCount(compress(summary, this.compression).means.length);
    this.compressionCount++;
  }

  #setCount(count: number): void {
    this.setField(COUNT, count);
    this.setField(SORTED_COUNT, count);
    this.setField(UNMERGED_COUNT, 0);
  }

  #append(index: number, value: number): void {
    const part = this.partAt(index);
    const offset = this.centroidCount * DOUBLE_BYTES;
    this.beforeChange(part, offset, DOUBLE_BYTES);
    this.arena.block(part).view.setFloat64(this.startOf(part) + offset, value, true);
  }

  #store(centroids: Centroids): void {
    this.#beforeRewriting(centroids);
    const { means, weights } = this.#centroids(0, centroids.means.length);
    means.set(centroids.means);
    weights.set(centroids.weights);
  }

  #beforeRewriting({ means }: Centroids): void {
    for (const part of [MEANS, WEIGHTS]) this.beforeChange(this.partAt(part), 0, means.byteLength);
  }

  #centroids(from: number, to: number): Centroids {
    const [means, weights] = [MEANS, WEIGHTS].map((index) => {
      const part = this.partAt(index);
      const start = this.startOf(part) / DOUBLE_BYTES;
      return this.arena.doubles(part).subarray(start + from, start + to);
    });
    return { means, weights };
  }
}
