import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';
import type { Freezer, FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { Hasher } from '../../../structures/hash-table/hasher.ts';
import type { Cell } from '../../../values/cell.ts';
import type { Digest } from '../../../values/digest.ts';
import { Value } from '../../../values/value.ts';
import type { BloomShape } from './chain.ts';
import * as bloomChain from './chain.ts';
import * as bloomLayer from './layer.ts';

// The keys and the limit are fixed, so that a replica or a file gives the same answers as its source.
const FIRST_HASHER = new Hasher(0x626c6f6f, 0x6d2d3031);
const SECOND_HASHER = new Hasher(0x626c6f6f, 0x6d2d3032);
/** For the bits of all layers together: the size of the longest string. */
const MAX_BYTES = 512 * 1024 * 1024;

const FULL = new CommandError('ERR non scaling filter is full');
const TOO_BIG = new CommandError('ERR operation exceeds bloom object memory limit');

/**
 * A scalable Bloom filter. When its last layer is full it adds a bigger one with half the error rate,
 * so that the rates of all layers sum to less than the one that was asked for.
 *
 * All of its state is `shape`, `length` and the bits of each layer: to rebuild one, `reserve` with the
 * first two and write into `bitsOf`.
 */
export class BloomFilter extends Value {
  declare readonly reads: 'freezeLayers' | 'has' | 'capacity' | 'shape' | 'layerCount';
  readonly encoding = 'raw';
  readonly isSpent = false;
  readonly #arena: Arena;
  readonly #bits = new Slice();

  constructor(cell: Cell) {
    super(cell);
    this.#arena = cell.arena;
  }

  /** The items that were new when they were added. */
  get length(): number {
    return bloomChain.itemCount(this.#arena, this.cell.pointer);
  }

  /** The items that fit before another layer is needed. */
  get capacity(): number {
    return bloomChain.totalCapacity(this.#arena, this.cell.pointer);
  }

  get shape(): BloomShape {
    return bloomChain.shape(this.#arena, this.cell.pointer);
  }

  /** 0 until `reserve`. */
  get layerCount(): number {
    return bloomChain.layerCount(this.#arena, this.cell.pointer);
  }

  /** Gives a new filter its shape, and the layers that it has with so many items. Throws if they would be too big. */
  reserve(shape: BloomShape, itemCount = 0): void {
    bloomChain.setShape(this.#arena, this.cell.pointer, shape);
    do this.#addLayer();
    while (this.capacity < itemCount);
    bloomChain.setItemCount(this.#arena, this.cell.pointer, itemCount);
  }

  /** A layer's bits, for reading or writing in place. */
  bitsOf(index: number): Slice {
    return bloomLayer.bits(this.#arena, this.#layerAt(index), this.#bits);
  }

  freezeLayers(freezer: Freezer): FrozenBytes[] {
    return Array.from({ length: this.layerCount }, (_, index) =>
      freezer.bytes(this.#layerAt(index), this.bitsOf(index)),
    );
  }

  has(item: Slice): boolean {
    return this.#has(FIRST_HASHER.hash(item), SECOND_HASHER.hash(item));
  }

  /** Returns whether the item is new. Throws, with nothing changed, if it needs a layer that cannot be had. */
  add(item: Slice): boolean {
    const first = FIRST_HASHER.hash(item);
    const second = SECOND_HASHER.hash(item);
    if (this.#has(first, second)) return false;
    if (this.length === this.capacity) this.#addLayer();
    bloomLayer.add(this.#arena, this.#layerAt(this.layerCount - 1), first, second);
    bloomChain.setItemCount(this.#arena, this.cell.pointer, this.length + 1);
    return true;
  }

  initialize(): void {
    this.cell.pointer = bloomChain.create(this.#arena);
  }

  copyTo(target: BloomFilter): void {
    target.reserve(this.shape, this.length);
    for (let index = 0; index < this.layerCount; index++) {
      const { block, start } = target.bitsOf(index);
      this.bitsOf(index).copyTo(block, start);
    }
  }

  addTo(digest: Digest): void {
    const { errorRate, capacity, expansion } = this.shape;
    digest.mix(`${errorRate} ${capacity} ${expansion} ${this.length}`);
    for (let index = 0; index < this.layerCount; index++) digest.mix(this.bitsOf(index));
  }

  memoryBytes(): number {
    let bytes = this.#arena.sizeOf(this.cell.pointer);
    for (let index = 0; index < this.layerCount; index++) bytes += this.#arena.sizeOf(this.#layerAt(index));
    return bytes;
  }

  *compact(): Walk {
    this.cell.relocate();
    for (let index = 0; index < this.layerCount; index++) {
      bloomChain.relocateLayer(this.#arena, this.cell.pointer, index);
      yield;
    }
  }

  dispose(steps: number): boolean {
    return bloomChain.dispose(this.#arena, this.cell.pointer, steps);
  }

  #has(first: number, second: number): boolean {
    for (let index = this.layerCount - 1; index >= 0; index--) {
      if (bloomLayer.has(this.#arena, this.#layerAt(index), first, second)) return true;
    }
    return false;
  }

  #addLayer(): void {
    const { cell, layerCount } = this;
    const { errorRate, capacity, expansion } = this.shape;
    if (layerCount > 0 && expansion === 0) throw FULL;
    let layerCapacity = capacity;
    let layerRate = expansion === 0 ? errorRate : errorRate / 2;
    let usedBytes = 0;
    for (let index = 0; index < layerCount; index++) {
      usedBytes += this.bitsOf(index).length;
      layerCapacity *= expansion;
      layerRate /= 2;
    }
    if (usedBytes + bloomLayer.bytesFor(layerCapacity, layerRate) > MAX_BYTES) throw TOO_BIG;
    cell.pointer = bloomChain.widen(this.#arena, cell.pointer);
    bloomChain.push(this.#arena, cell.pointer, bloomLayer.create(this.#arena, layerCapacity, layerRate), layerCapacity);
  }

  #layerAt(index: number): Pointer {
    return bloomChain.layerAt(this.#arena, this.cell.pointer, index);
  }
}
