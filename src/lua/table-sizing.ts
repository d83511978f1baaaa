import { OutOfMemory } from './errors.ts';
import { NODE_SLOTS, type Nodes, VALUE } from './hash-part.ts';
import { requireRoomForTable, SLOT_BYTES } from './heap.ts';
import type { Value } from './values.ts';

/** V8 turns a longer array into a dictionary. */
const MAX_SLOTS = 2 ** 25;
const CHECKED_SLOTS = 2 ** 15;

/** Shared by every table that lacks a part, and so never written to. It has the element kind of all the others. */
export const NO_SLOTS: Value[] = allocateSlots(1).slice(1);

export function allocateSlots(count: number): Value[] {
  if (count === 0) return NO_SLOTS;
  if (count > MAX_SLOTS) throw new OutOfMemory();
  if (count >= CHECKED_SLOTS) requireRoomForTable(count * SLOT_BYTES);
  const slots = new Array<Value>(count);
  // Gives every array the same element kind from the start, so that the code that reads them sees one shape.
  slots[0] = undefined;
  return slots;
}

function ceilLog2(count: number): number {
  return 32 - Math.clz32(count - 1);
}

export function ceilPowerOfTwo(count: number): number {
  return count === 0 ? 0 : 1 << ceilLog2(count);
}

function isArrayIndex(key: Value): key is number {
  return typeof key === 'number' && (key | 0) === key && key > 0;
}

/**
 * The sizes of both parts for a table that must take one more key. As in PUC Lua, the array part is
 * the largest power of two that would be more than half full.
 */
export function chooseSizes(array: Value[], nodes: Nodes, newKey: Value): { arraySize: number; hashSize: number } {
  const indexesByMagnitude: number[] = [];
  let keys = 0;
  const count = (key: Value): void => {
    keys++;
    if (!isArrayIndex(key)) return;
    const magnitude = ceilLog2(key);
    while (indexesByMagnitude.length <= magnitude) indexesByMagnitude.push(0);
    indexesByMagnitude[magnitude]++;
  };
  for (let i = 0; i < array.length; i++) if (array[i] !== undefined) count(i + 1);
  for (let at = 0; at < nodes.length; at += NODE_SLOTS) if (nodes[at + VALUE] !== undefined) count(nodes[at]);
  count(newKey);

  const sizes = { arraySize: 0, hashSize: keys };
  let covered = 0;
  for (let magnitude = 0, size = 1; magnitude < indexesByMagnitude.length; magnitude++, size *= 2) {
    covered += indexesByMagnitude[magnitude];
    if (covered * 2 <= size) continue;
    sizes.arraySize = size;
    sizes.hashSize = keys - covered;
  }
  return sizes;
}
