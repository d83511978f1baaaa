import { CommandError } from '../../../protocol/command-error.ts';
import { addInt64, highWord, INT64_MAX, type Int64, joinWords, lowWord, toInt64 } from '../../../protocol/integer.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { murmur32 } from '../../../structures/murmur.ts';
import type { Cell } from '../../../values/cell.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import { Sketch } from '../sketch.ts';

const WIDTH = 0;
const DEPTH = 1;
const TOTAL_HIGH = 2;
const TOTAL_LOW = 3;
const FIELD_COUNT = 4;

export const COUNTER_BYTES = 4;
/** A counter that reaches this stays there. */
export const MAX_COUNT = 2 ** 32 - 1;

const MERGE_OVERFLOW = new CommandError('CMS: MERGE overflow');

/** A count-min sketch. Its one part is rows of counters, and an item has one counter in each row. */
export class CountMinSketch extends Sketch {
  declare readonly reads: 'width' | 'depth' | 'total' | 'counters' | 'count' | 'freeze';

  constructor(cell: Cell) {
    super(cell, FIELD_COUNT);
  }

  get length(): number {
    return this.width * this.depth;
  }

  get width(): number {
    return this.field(WIDTH) | 0;
  }

  get depth(): number {
    return this.field(DEPTH) | 0;
  }

  /** The sum of all increments. */
  get total(): Int64 {
    return joinWords(this.field(TOTAL_HIGH), this.field(TOTAL_LOW));
  }

  set total(total: Int64) {
    this.setField(TOTAL_HIGH, highWord(total));
    this.setField(TOTAL_LOW, lowWord(total));
  }

  /** All rows, in place. */
  get counters(): Uint32Array {
    const { buffer, byteOffset } = this.bytesOf(0).toBuffer();
    return new Uint32Array(buffer, byteOffset, this.length);
  }

  build(width: number, depth: number, maxBytes?: number): void {
    this.addPart(width * depth * COUNTER_BYTES, maxBytes);
    this.setField(WIDTH, width);
    this.setField(DEPTH, depth);
  }

  /** The least of the item's counters, which is never below its true count. */
  count(item: Slice): number {
    const { width, depth } = this;
    const { block, start } = this.bytesOf(0);
    let least = MAX_COUNT;
    for (let row = 0; row < depth; row++)
      least = Math.min(least, block.view.getUint32(start + offsetOf(item, row, width), true));
    return least;
  }

  /** Returns the item's new count. */
  increment(item: Slice, amount: Int64): number {
    const { width, depth } = this;
    const part = this.partAt(0);
    const { view } = this.arena.block(part);
    const start = this.startOf(part);
    const addend = Number(amount);
    let least = MAX_COUNT;
    for (let row = 0; row < depth; row++) {
      const offset = offsetOf(item, row, width);
      const count = Math.min(view.getUint32(start + offset, true) + addend, MAX_COUNT);
      this.beforeChange(part, offset, COUNTER_BYTES);
      view.setUint32(start + offset, count, true);
      if (count < least) least = count;
    }
    this.total = addInt64(this.total, amount) ?? INT64_MAX;
    return least;
  }

  /**
   * Becomes the weighted sum of sketches of its own size, among which it may be. Throws, with nothing changed,
   * if a counter cannot hold its sum.
   */
  merge(sources: readonly ReadOnly<CountMinSketch>[], weights: readonly Int64[]): void {
    const { counters } = this;
    const [terms, factors] = [sources.map((source) => source.counters), weights.map(Number)];
    const total = toInt64(sources.reduce((sum, source, i) => sum + BigInt(source.total) * BigInt(weights[i]), 0n));
    if (total === undefined || total < 0) throw MERGE_OVERFLOW;
    for (let index = 0; index < counters.length; index++) weightedSum(terms, factors, index);
    this.beforeChange(this.partAt(0), 0, counters.byteLength);
    for (let index = 0; index < counters.length; index++) counters[index] = weightedSum(terms, factors, index);
    this.total = total;
  }
}

function offsetOf(item: Slice, row: number, width: number): number {
  return (Math.imul(row, width) + ((murmur32(item, row) >>> 0) % (width >>> 0))) << 2;
}

/** Throws unless the sum fits a counter, and was exact all the way. */
function weightedSum(terms: readonly Uint32Array[], factors: readonly number[], index: number): number {
  let sum = 0;
  for (let i = 0; i < terms.length; i++) {
    sum += terms[i][index] * factors[i];
    if (Math.abs(sum) >= 2 ** 52) throw MERGE_OVERFLOW;
  }
  if (sum < 0 || sum > MAX_COUNT) throw MERGE_OVERFLOW;
  return sum;
}
