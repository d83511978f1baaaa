import type { Arena } from '../../../structures/arena/arena.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';

// The layers of a scalable Bloom filter, and what it needs to add another:
//
//     | error rate | item count | capacity of all layers | first capacity | expansion | layer count | layer | ...
//           8            8                  8                    4              4            4          4

const ERROR_RATE = 0;
const ITEM_COUNT = 2;
const CAPACITY = 4;
const FIRST_CAPACITY = 6;
const EXPANSION = 7;
const LAYER_COUNT = 8;
const LAYERS = 9;

/** All that decides the size of each layer. */
export interface BloomShape {
  readonly errorRate: number;
  /** Of the first layer. */
  readonly capacity: number;
  /** How many times more each layer holds than the one before. With 0 there is never a second. */
  readonly expansion: number;
}

export function create(arena: Arena): Pointer {
  return arena.allocateZeroed(LAYERS * 4);
}

export function shape(arena: Arena, chain: Pointer): BloomShape {
  return {
    errorRate: arena.getDouble(chain, ERROR_RATE),
    capacity: arena.getInt(chain, FIRST_CAPACITY),
    expansion: arena.getInt(chain, EXPANSION),
  };
}

export function setShape(arena: Arena, chain: Pointer, { errorRate, capacity, expansion }: BloomShape): void {
  arena.setDouble(chain, ERROR_RATE, errorRate);
  arena.setInt(chain, FIRST_CAPACITY, capacity);
  arena.setInt(chain, EXPANSION, expansion);
}

export function itemCount(arena: Arena, chain: Pointer): number {
  return arena.getDouble(chain, ITEM_COUNT);
}

export function setItemCount(arena: Arena, chain: Pointer, count: number): void {
  arena.setDouble(chain, ITEM_COUNT, count);
}

export function totalCapacity(arena: Arena, chain: Pointer): number {
  return arena.getDouble(chain, CAPACITY);
}

export function layerCount(arena: Arena, chain: Pointer): number {
  return arena.getInt(chain, LAYER_COUNT);
}

export function layerAt(arena: Arena, chain: Pointer, index: number): Pointer {
  return arena.getPointer(chain, LAYERS + index);
}

/** Makes room for `push`. The chain may move. */
export function widen(arena: Arena, chain: Pointer): Pointer {
  const bytes = (LAYERS + layerCount(arena, chain)) * 4;
  return arena.resize(chain, bytes + 4, bytes);
}

export function push(arena: Arena, chain: Pointer, layer: Pointer, capacity: number): void {
  const count = layerCount(arena, chain);
  arena.setPointer(chain, LAYERS + count, layer);
  arena.setInt(chain, LAYER_COUNT, count + 1);
  arena.setDouble(chain, CAPACITY, totalCapacity(arena, chain) + capacity);
}

export function relocateLayer(arena: Arena, chain: Pointer, index: number): void {
  arena.relocateAt(chain, LAYERS + index);
}

/** Frees up to `steps` layers. Returns true once the chain is gone; until then it is good for nothing else. */
export function dispose(arena: Arena, chain: Pointer, steps: number): boolean {
  const kept = Math.max(0, layerCount(arena, chain) - steps);
  for (let index = layerCount(arena, chain) - 1; index >= kept; index--) arena.free(layerAt(arena, chain, index));
  arena.setInt(chain, LAYER_COUNT, kept);
  if (kept === 0) arena.free(chain);
  return kept === 0;
}
