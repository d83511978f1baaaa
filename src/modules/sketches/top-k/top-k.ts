import type { Slice } from '../../../protocol/slice.ts';
import { murmur32 } from '../../../structures/murmur.ts';
import type { Cell } from '../../../values/cell.ts';
import type { Digest } from '../../../values/digest.ts';
import { demandSize } from '../sketch.ts';
import { LEADER_FIELD_COUNT, Leaders, NOWHERE, PLACE_BYTES } from './leaders.ts';

// The third part of a top-k list is rows of buckets, in each of which an item has one:
//
//     bucket:  | fingerprint of its owner: 4 | count: 4 |

export const BUCKETS = 2;
export const BUCKET_BYTES = 8;
const COUNT = 4;

const WIDTH = LEADER_FIELD_COUNT;
const DEPTH = LEADER_FIELD_COUNT + 1;
const DECAY = LEADER_FIELD_COUNT + 2;
const DRAW_COUNT = LEADER_FIELD_COUNT + 3;
const FIELD_COUNT = LEADER_FIELD_COUNT + 4;

const FINGERPRINT_SEED = 1919;
const MAX_COUNT = 2 ** 32 - 1;

export interface TopKShape {
  readonly k: number;
  readonly width: number;
  readonly depth: number;
  readonly decay: number;
}

/**
 * The most frequent items, by HeavyKeeper: an item that finds another's bucket lowers its count with a chance of
 * `decay` to the power of that count, and takes it over at 0. So frequent items keep their buckets.
 */
export class TopK extends Leaders {
  declare readonly reads: 'shape' | 'drawCount' | 'has' | 'count' | 'ranking' | 'nameAt' | 'countAt' | 'freeze';

  constructor(cell: Cell) {
    super(cell, FIELD_COUNT);
  }

  get shape(): TopKShape {
    return { k: this.length, width: this.field(WIDTH), depth: this.field(DEPTH), decay: this.field(DECAY) };
  }

  /** All chance follows from this word, which is saved with the list. So a replica and a replayed AOF decay alike. */
  get drawCount(): number {
    return this.field(DRAW_COUNT);
  }

  set drawCount(count: number) {
    this.setField(DRAW_COUNT, count >>> 0);
  }

  build({ k, width, depth, decay }: TopKShape, maxBytes = Number.POSITIVE_INFINITY): void {
    // A saved place is half as large again.
    demandSize(1.5 * k * PLACE_BYTES + width * depth * BUCKET_BYTES, maxBytes);
    this.buildPlaces(k);
    this.addPart(width * depth * BUCKET_BYTES);
    this.setField(WIDTH, width);
    this.setField(DEPTH, depth);
    this.setField(DECAY, decay);
  }

  has(item: Slice): boolean {
    return this.placeOf(item, murmur32(item, FINGERPRINT_SEED)) !== NOWHERE;
  }

  /** The highest count among the buckets that the item owns. */
  count(item: Slice): number {
    const fingerprint = murmur32(item, FINGERPRINT_SEED);
    const { block, start } = this.bytesOf(BUCKETS);
    let highest = 0;
    for (let row = 0; row < this.field(DEPTH); row++) {
      const at = start + this.#offsetOf(item, row);
      if (block.view.getInt32(at, true) === fingerprint)
        highest = Math.max(highest, block.view.getUint32(at + COUNT, true));
    }
    return highest;
  }

  /** Call `makeRoom` first. Returns the item that drops out of the list, if any does. */
  add(item: Slice, amount: number): Slice | undefined {
    const fingerprint = murmur32(item, FINGERPRINT_SEED);
    let highest = 0;
    for (let row = 0; row < this.field(DEPTH); row++)
      highest = Math.max(highest, this.#hit(this.#offsetOf(item, row), fingerprint, amount));
    return this.offer(item, fingerprint, highest);
  }

  /** Where the names lie is no part of the contents. */
  override addTo(digest: Digest): void {
    digest.mix(`${Object.values(this.shape)} ${this.drawCount}`).mix(this.bytesOf(BUCKETS));
    for (let place = 0; place < this.length; place++)
      digest.mix(`${this.fingerprintAt(place)} ${this.countAt(place)}`).mix(this.nameAt(place) ?? '');
  }

  #offsetOf(item: Slice, row: number): number {
    const width = this.field(WIDTH) >>> 0;
    return (row * width + ((murmur32(item, row) >>> 0) % width)) * BUCKET_BYTES;
  }

  /** Returns the bucket's new count if it is now the item's, and otherwise 0. */
  #hit(offset: number, fingerprint: number, amount: number): number {
    const part = this.partAt(BUCKETS);
    const { view } = this.arena.block(part);
    const at = this.startOf(part) + offset;
    let count = view.getUint32(at + COUNT, true);
    let hitsLeft = amount;
    this.beforeChange(part, offset, BUCKET_BYTES);
    if (view.getInt32(at, true) !== fingerprint) {
      while (count > 0) {
        hitsLeft -= this.#missesBeforeDecay(count);
        if (hitsLeft <= 0) {
          view.setUint32(at + COUNT, count, true);
          return 0;
        }
        // The hit that empties the bucket also counts for its new owner.
        if (--count > 0) hitsLeft--;
      }
      view.setInt32(at, fingerprint, true);
    }
    count = Math.min(count + hitsLeft, MAX_COUNT);
    view.setUint32(at + COUNT, count, true);
    return count;
  }

  /** Drawn at once from their geometric distribution, so that a large increment needs no draw for each hit. */
  #missesBeforeDecay(count: number): number {
    const chance = this.field(DECAY) ** count;
    return Math.floor(Math.log(this.#draw()) / Math.log1p(-chance));
  }

  /** In (0, 1). */
  #draw(): number {
    let word = Math.imul(++this.drawCount, 0x9e3779b9);
    word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
    word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
    return (((word ^ (word >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  }
}
