// Freeing and compaction, a little at a time.
import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { linksOf } from './allocations.ts';

/** Frees up to `steps` allocations from the bottom, and returns how many steps are left: -1 if there is more to free. */
export function freeSome(arena: Arena, allocation: Pointer, steps: number): number {
  const { view } = arena.block(allocation);
  let left = steps;
  for (const link of linksOf(arena, allocation)) {
    const child = view.getInt32(link, true) as Pointer;
    if (child === NULL) continue;
    left = left > 0 ? freeSome(arena, child, left) : -1;
    if (left < 0) return -1;
    view.setInt32(link, NULL, true);
  }
  arena.free(allocation);
  return Math.max(0, left - 1);
}

const RELOCATIONS_PER_STEP = 64;

/** Keeps its place by counting links from the root, so an edit between two steps can only make it miss or repeat a few. */
export class Relocation {
  readonly #arena: Arena;
  /** For each level, the link to go on from. */
  readonly #trail: number[] = [];
  #left = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Relocates some of what is below the root, and returns true at the end. */
  step(root: Pointer): boolean {
    this.#left = RELOCATIONS_PER_STEP;
    return this.#relocateBelow(root, 0);
  }

  #relocateBelow(allocation: Pointer, level: number): boolean {
    const arena = this.#arena;
    const trail = this.#trail;
    const { view } = arena.block(allocation);
    const links = linksOf(arena, allocation);
    // The way back to where the last step ended is free, or a deep document would never get further.
    if (level === trail.length) {
      trail.push(0);
      if (--this.#left < 0) return false;
    }
    for (; trail[level] < links.length; trail[level]++) {
      const link = links[trail[level]];
      const child = view.getInt32(link, true) as Pointer;
      if (child === NULL) continue;
      const moved = arena.relocate(child);
      view.setInt32(link, moved, true);
      if (!this.#relocateBelow(moved, level + 1)) return false;
    }
    trail.length = level;
    return true;
  }
}
