import { CommandError } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';
import { Word64 } from '../../../structures/word64.ts';
import type { Cell } from '../../../values/cell.ts';
import { demandSize, Sketch } from '../sketch.ts';
import { type Hashing, NARROW_HASHING, WIDE_HASHING } from './hashing.ts';
import { type BloomLayout, type Layer, MAX_LAYERS, Option, planLayer } from './layout.ts';
import { PRIVATE_HASHING, planPrivateLayer } from './private-format.ts';

const OPTIONS = 0;
const EXPANSION = 1;
const ITEM_COUNT = 2;
const FIELD_COUNT = 3;

const CAPACITY = 0;
const ERROR_RATE = 1;
const PROBE_COUNT = 2;
const BITS_PER_ITEM = 3;
const BIT_COUNT = 4;
const BIT_COUNT_LOG = 5;
const LAYER_ITEMS = 6;
const LAYER_FIELD_COUNT = 7;

const FULL = new CommandError('ERR non scaling filter is full');
const TOO_MANY_LAYERS = new CommandError('ERR Maximum expansions reached');

/**
 * A scalable Bloom filter, with a part for each layer. When its last layer is full it adds a bigger one with half
 * the error rate, so that the rates of all layers sum to less than the one that was asked for.
 */
export class BloomFilter extends Sketch {
  declare readonly reads: 'has' | 'layout' | 'isPrivate' | 'partCount' | 'bytesOf' | 'freeze';
  readonly #first = new Word64();
  readonly #second = new Word64();
  /** The layers that may still hold the item that `has` looks for. */
  readonly #candidates: Pointer[] = [];

  constructor(cell: Cell) {
    super(cell, FIELD_COUNT, LAYER_FIELD_COUNT);
  }

  /** The items that were new when they were added. */
  get length(): number {
    return this.field(ITEM_COUNT);
  }

  get isPrivate(): boolean {
    return (this.field(OPTIONS) & Option.private) !== 0;
  }

  get layout(): BloomLayout {
    const layers = Array.from({ length: this.partCount }, (_, index) => this.#layerAt(index));
    return { options: this.field(OPTIONS), expansion: this.field(EXPANSION), itemCount: this.length, layers };
  }

  /** Gives a new filter its layers, with no bit set. */
  build({ options, expansion, layers }: BloomLayout, maxBytes: number): void {
    demandSize(
      layers.reduce((sum, { byteCount }) => sum + byteCount, 0),
      maxBytes,
    );
    this.configure(options, expansion);
    for (const layer of layers) this.addLayer(layer);
  }

  configure(options: number, expansion: number): void {
    this.setField(OPTIONS, options);
    this.setField(EXPANSION, expansion);
  }

  addLayer(layer: Layer, maxBytes?: number): void {
    const part = this.addPart(layer.byteCount, maxBytes);
    this.setPartField(part, CAPACITY, layer.capacity);
    this.setPartField(part, ERROR_RATE, layer.errorRate);
    this.setPartField(part, PROBE_COUNT, layer.probeCount);
    this.setPartField(part, BITS_PER_ITEM, layer.bitsPerItem);
    this.setPartField(part, BIT_COUNT, layer.bitCount);
    this.setPartField(part, BIT_COUNT_LOG, layer.bitCountLog);
    this.countItems(layer.itemCount);
  }

  /** Counts items as being in the last layer. */
  countItems(count: number): void {
    const part = this.partAt(this.partCount - 1);
    this.setPartField(part, LAYER_ITEMS, this.partField(part, LAYER_ITEMS) + count);
    this.addToField(ITEM_COUNT, count);
  }

  has(item: Slice): boolean {
    const hashing = this.#hashing;
    hashing.hash(item, this.#first, this.#second);
    const candidates = this.#candidates;
    let count = this.partCount;
    for (let index = 0; index < count; index++) candidates[index] = this.partAt(index);
    // Each probe rules out about half of the layers, and no processor can predict which. Taking one probe through all
    // layers at a time needs no branch on a bit, so the divisions and cache misses overlap.
    for (let probe = 0; count > 0; probe++) {
      let kept = 0;
      for (let i = 0; i < count; i++) {
        const layer = candidates[i];
        if (probe >= this.partField(layer, PROBE_COUNT)) return true;
        const bit = hashing.bitFor(this.#first, this.#second, probe, this.partField(layer, BIT_COUNT));
        candidates[kept] = layer;
        kept += (this.arena.block(layer).bytes[this.startOf(layer) + ((bit / 8) | 0)] >> (bit & 7)) & 1;
      }
      count = kept;
    }
    return false;
  }

  /** Returns whether the item is new. Throws, with nothing changed, if it needs a layer that cannot be had. */
  add(item: Slice, maxBytes: number): boolean {
    if (this.has(item)) return false;
    const last = this.partAt(this.partCount - 1);
    if (this.partField(last, LAYER_ITEMS) >= this.partField(last, CAPACITY)) this.#grow(maxBytes);
    this.#putIn(this.partAt(this.partCount - 1), this.#hashing);
    this.countItems(1);
    return true;
  }

  get #hashing(): Hashing {
    const options = this.field(OPTIONS);
    if (options & Option.wideHash) return WIDE_HASHING;
    return options & Option.private ? PRIVATE_HASHING : NARROW_HASHING;
  }

  /** Sets the bits of the item that was hashed last. */
  #putIn(layer: Pointer, hashing: Hashing): void {
    const { bytes } = this.arena.block(layer);
    const start = this.startOf(layer);
    const bitCount = this.partField(layer, BIT_COUNT);
    for (let probe = (this.partField(layer, PROBE_COUNT) | 0) - 1; probe >= 0; probe--) {
      const bit = hashing.bitFor(this.#first, this.#second, probe, bitCount);
      const offset = (bit / 8) | 0;
      this.beforeChange(layer, offset, 1);
      bytes[start + offset] |= 1 << (bit & 7);
    }
  }

  #grow(maxBytes: number): void {
    if (this.field(OPTIONS) & Option.nonScaling) throw FULL;
    const { capacity, errorRate } = this.#layerAt(this.partCount - 1);
    if (errorRate / 2 === 0 || this.partCount === MAX_LAYERS) throw TOO_MANY_LAYERS;
    const plan = this.isPrivate ? planPrivateLayer : planLayer;
    this.addLayer(plan(capacity * this.field(EXPANSION), errorRate / 2), maxBytes);
  }

  #layerAt(index: number): Layer {
    const part = this.partAt(index);
    return {
      capacity: this.partField(part, CAPACITY),
      errorRate: this.partField(part, ERROR_RATE),
      probeCount: this.partField(part, PROBE_COUNT),
      bitsPerItem: this.partField(part, BITS_PER_ITEM),
      bitCount: this.partField(part, BIT_COUNT),
      bitCountLog: this.partField(part, BIT_COUNT_LOG),
      byteCount: this.bytesOf(index).length,
      itemCount: this.partField(part, LAYER_ITEMS),
    };
  }
}
