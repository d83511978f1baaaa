import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';

// What listpacks and lean packs share: one allocation that starts with its length, in 4 bytes that count themselves.
// A change may move it, and returns where it is.

export function byteLength(arena: Arena, pack: Pointer): number {
  return arena.getInt(pack, 0);
}

export function duplicate(arena: Arena, pack: Pointer): Pointer {
  return arena.duplicate(pack, byteLength(arena, pack));
}

/** Fits the allocation to its contents and so many more bytes. */
export function fit(arena: Arena, pack: Pointer, spareBytes: number): Pointer {
  const bytes = byteLength(arena, pack);
  return arena.resize(pack, bytes + spareBytes, bytes);
}

/** Cuts the bytes short, or adds uninitialized ones. */
export function setLength(arena: Arena, pack: Pointer, newTotal: number): Pointer {
  const oldTotal = byteLength(arena, pack);
  const size = arena.sizeOf(pack);
  // Some slack is kept, so that a push and a pop in turn don't move it each time.
  const suits = newTotal <= size && (newTotal >= oldTotal || newTotal * 4 >= size * 3);
  const fitted = suits ? pack : arena.resize(pack, newTotal, Math.min(oldTotal, newTotal));
  arena.setInt(fitted, 0, newTotal);
  return fitted;
}

/** Turns `oldBytes` at `at` into `newBytes` uninitialized ones. */
export function resizeRange(arena: Arena, pack: Pointer, at: number, oldBytes: number, newBytes: number): Pointer {
  const oldTotal = byteLength(arena, pack);
  const newTotal = oldTotal - oldBytes + newBytes;
  const grown = newBytes > oldBytes ? setLength(arena, pack, newTotal) : pack;
  const block = arena.block(grown);
  const base = byteOffset(grown);
  block.copy(base + at + oldBytes, base + oldTotal, block, base + at + newBytes);
  return newBytes < oldBytes ? setLength(arena, grown, newTotal) : grown;
}
