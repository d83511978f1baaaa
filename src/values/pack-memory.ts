import type { Arena } from '../structures/arena/arena.ts';

/** More than a hash table and a tree spend on one element beyond its bytes. */
const BYTES_PER_ELEMENT = 96;

/**
 * Takes the memory for a series of changes to a listpack or intset, each of which may move or convert it. With the
 * default limits, what every write reserves is enough already. Larger limits allow packs of any size.
 */
export function reserveForPack(arena: Arena, packBytes: number, elementCount: number): void {
  arena.demand(packBytes * 3 + elementCount * BYTES_PER_ELEMENT, packBytes * 2);
}
