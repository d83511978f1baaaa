import { CommandError } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { murmur64 } from '../../../structures/murmur.ts';
import { Word64 } from '../../../structures/word64.ts';
import type { Cell } from '../../../values/cell.ts';
import { demandSize, Sketch } from '../sketch.ts';
import { CuckooLayer, EMPTY, NOWHERE } from './layer.ts';
import { bucketCountOf, type CuckooLayout, MAX_LAYERS, slotCountOf } from './layout.ts';

const BUCKET_SIZE = 0;
const MAX_ITERATIONS = 1;
const EXPANSION = 2;
const ITEM_COUNT = 3;
const DELETE_COUNT = 4;
const FIELD_COUNT = 5;

const BUCKET_COUNT = 0;
const LAYER_FIELD_COUNT = 1;

/** A filter of several layers is compacted once its deletions are more than this share of its items. */
const COMPACTION_SHARE = 0.1;

export const TOO_MANY_LAYERS = new CommandError('Maximum expansions reached');

/** A cuckoo filter, with a part for each layer. It adds a layer when an item finds no room in any. */
export class CuckooFilter extends Sketch {
  declare readonly reads: 'has' | 'count' | 'layout' | 'partCount' | 'bytesOf' | 'freeze';
  readonly #hash = new Word64();
  readonly #layer: CuckooLayer;
  readonly #otherLayer: CuckooLayer;

  constructor(cell: Cell) {
    super(cell, FIELD_COUNT, LAYER_FIELD_COUNT);
    this.#layer = new CuckooLayer(cell.arena);
    this.#otherLayer = new CuckooLayer(cell.arena);
  }

  get length(): number {
    return this.field(ITEM_COUNT);
  }

  get layout(): CuckooLayout {
    return {
      bucketCount: this.partField(this.partAt(0), BUCKET_COUNT),
      bucketSize: this.field(BUCKET_SIZE),
      maxIterations: this.field(MAX_ITERATIONS),
      expansion: this.field(EXPANSION),
      layerCount: this.partCount,
      itemCount: this.length,
      deleteCount: this.field(DELETE_COUNT),
    };
  }

  /** Gives a new filter its layers, all empty. */
  build(layout: CuckooLayout, maxBytes: number): void {
    demandSize(slotCountOf(layout), maxBytes);
    this.configure(layout);
    for (let index = 0; index < layout.layerCount; index++) this.addLayer(bucketCountOf(layout, index));
  }

  /** Takes all of a layout but its layers. */
  configure(layout: CuckooLayout): void {
    this.setField(BUCKET_SIZE, layout.bucketSize);
    this.setField(MAX_ITERATIONS, layout.maxIterations);
    this.setField(EXPANSION, layout.expansion);
    this.setField(ITEM_COUNT, layout.itemCount);
    this.setField(DELETE_COUNT, layout.deleteCount);
  }

  addLayer(bucketCount: number, maxBytes?: number): void {
    this.setPartField(this.addPart(bucketCount * this.field(BUCKET_SIZE), maxBytes), BUCKET_COUNT, bucketCount);
  }

  has(item: Slice): boolean {
    const fingerprint = this.#fingerprintOf(item);
    for (let index = this.partCount - 1; index >= 0; index--)
      if (this.#layerAt(index).find(this.#hash.low, fingerprint, fingerprint) !== NOWHERE) return true;
    return false;
  }

  count(item: Slice): number {
    const fingerprint = this.#fingerprintOf(item);
    let count = 0;
    for (let index = 0; index < this.partCount; index++)
      count += this.#layerAt(index).count(this.#hash.low, fingerprint);
    return count;
  }

  /** Returns false if it is full and may not grow. Throws, with nothing changed, if it needs a layer that cannot be had. */
  add(item: Slice, maxBytes: number): boolean {
    const fingerprint = this.#fingerprintOf(item);
    const hash = this.#hash.low;
    if (!this.#findRoom(hash, fingerprint)) {
      if (this.field(EXPANSION) === 0) return false;
      if (this.partCount === MAX_LAYERS) throw TOO_MANY_LAYERS;
      this.addLayer(bucketCountOf(this.layout, this.partCount), maxBytes);
      this.#layerAt(this.partCount - 1).put(hash, fingerprint);
    }
    this.addToField(ITEM_COUNT, 1);
    return true;
  }

  /** Removes one copy of the item's fingerprint, and returns whether there was one. */
  delete(item: Slice): boolean {
    const fingerprint = this.#fingerprintOf(item);
    for (let index = this.partCount - 1; index >= 0; index--) {
      const layer = this.#layerAt(index);
      const slot = layer.find(this.#hash.low, fingerprint, fingerprint);
      if (slot === NOWHERE) continue;
      layer.exchange(slot, EMPTY);
      // CF.LOADCHUNK can store more fingerprints than its header counted.
      this.setField(ITEM_COUNT, Math.max(0, this.length - 1));
      this.addToField(DELETE_COUNT, 1);
      if (this.partCount > 1 && this.field(DELETE_COUNT) > this.length * COMPACTION_SHARE) this.shrink(false);
      return true;
    }
    return false;
  }

  /**
   * Moves fingerprints to older layers, and drops the newest layers if that empties them. It stops at the first
   * layer that it cannot empty, unless it is thorough.
   */
  shrink(isThorough: boolean): void {
    for (let index = this.partCount - 1; index > 0; index--) {
      const isEmpty = this.#drain(index);
      if (isEmpty && index === this.partCount - 1) this.dropLastPart();
      if (!isEmpty && !isThorough) break;
    }
    this.setField(DELETE_COUNT, 0);
  }

  /** Also leaves the item's hash in its register. */
  #fingerprintOf(item: Slice): number {
    const { high, low } = murmur64(item, this.#hash.set(0, 0));
    // The remainder of the 64 bits: 2^16 leaves 1 when divided by 255, so the sum of their quarters has the same.
    return (((high >>> 16) + (high & 0xffff) + (low >>> 16) + (low & 0xffff)) % 255) + 1;
  }

  #findRoom(hash: number, fingerprint: number): boolean {
    const last = this.partCount - 1;
    for (let index = last; index >= 0; index--) if (this.#layerAt(index).put(hash, fingerprint)) return true;
    return this.#layerAt(last).displace(hash, fingerprint, this.field(MAX_ITERATIONS) | 0);
  }

  /** Returns whether every fingerprint of the layer has found room in an older one. */
  #drain(index: number): boolean {
    const layer = this.#layerAt(index, this.#otherLayer);
    const bucketSize = this.field(BUCKET_SIZE);
    let isEmpty = true;
    for (let slot = 0; slot < layer.slotCount; slot++) {
      const fingerprint = layer.at(slot);
      if (fingerprint === EMPTY) continue;
      const bucket = (slot / bucketSize) | 0;
      let older = 0;
      while (older < index && !this.#layerAt(older).put(bucket, fingerprint)) older++;
      if (older < index) layer.exchange(slot, EMPTY);
      else isEmpty = false;
    }
    return isEmpty;
  }

  #layerAt(index: number, view = this.#layer): CuckooLayer {
    const part = this.partAt(index);
    return view.point(part, this.startOf(part), this.partField(part, BUCKET_COUNT), this.field(BUCKET_SIZE));
  }
}
