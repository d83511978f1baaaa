import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import * as listpack from '../packs/listpack.ts';
import { END, type Position } from '../packs/listpack.ts';
import { type Element, equalsAt } from '../packs/listpack-element.ts';
import { HEAD, type Side } from './nodes.ts';

// A list's changes within one listpack, be that a node's or the whole list. Each returns where the listpack is.

export function push(arena: Arena, pack: Pointer, side: Side, element: Slice): Pointer {
  return side === HEAD
    ? listpack.insert(arena, pack, listpack.first(arena, pack), element)
    : listpack.append(arena, pack, element);
}

export function insert(arena: Arena, pack: Pointer, pivot: Position, side: Side, element: Slice): Pointer {
  return listpack.insert(arena, pack, side === HEAD ? pivot : listpack.next(arena, pack, pivot), element);
}

/** Removes from one end at least one element, and no more than there are. */
export function trim(arena: Arena, pack: Pointer, side: Side, count: number): Pointer {
  if (side === HEAD) return listpack.remove(arena, pack, listpack.first(arena, pack), count);
  return listpack.removeLast(arena, pack, count);
}

/** Removes up to `limit` elements that equal a compacted one, those nearest to one end first. */
export function removeEqual(arena: Arena, pack: Pointer, from: Side, element: Element, limit: number): Pointer {
  let edited = pack;
  let at = from === HEAD ? listpack.first(arena, pack) : listpack.last(arena, pack);
  for (let left = limit; at !== END && left > 0; ) {
    const following = from === HEAD ? listpack.next(arena, edited, at) : listpack.previous(arena, edited, at);
    if (equalsAt(arena.block(edited), byteOffset(edited) + at, element)) {
      edited = listpack.remove(arena, edited, at, 1);
      left--;
      at = from === HEAD ? listpack.survivorAt(arena, edited, at) : following;
    } else {
      at = following;
    }
  }
  return edited;
}
