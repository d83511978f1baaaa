import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';
import * as listpack from '../packs/listpack.ts';
import { type Element, encodedSize } from '../packs/listpack-element.ts';
import * as gaps from '../packs/listpack-gap.ts';
import * as nodes from './nodes.ts';
import { HEAD, type Side, TAIL } from './nodes.ts';

// Pushes and pops within a quicklist's outermost nodes. The first node's listpack has a gap at its
// front, so that its elements move once for each kilobyte, not once for each push or pop.

const MAX_GAP_BYTES = 1024;

/** Adds a compacted element to the node at one end, which may then grow by `roomBytes` more. */
export function push(
  arena: Arena,
  quicklist: Pointer,
  node: Pointer,
  side: Side,
  element: Element,
  roomBytes: number,
): void {
  let pack = nodes.listpackOf(arena, node);
  if (side === TAIL) {
    pack = listpack.appendCompacted(arena, pack, element);
  } else {
    const size = encodedSize(element);
    let gapBytes = nodes.gap(arena, quicklist) - size;
    if (gapBytes < 0) {
      const spareBytes = Math.min(roomBytes, listpack.byteLength(arena, pack), MAX_GAP_BYTES);
      pack = gaps.resize(arena, pack, gapBytes + size, spareBytes + size);
      gapBytes = spareBytes;
    }
    gaps.prepend(arena, pack, gapBytes, element);
    nodes.setGap(arena, quicklist, gapBytes);
  }
  nodes.recount(arena, quicklist, node, pack, 1);
}

/** Gives the node at one end, which has no gap, room for so many bytes of pushes. */
export function makeRoom(arena: Arena, quicklist: Pointer, side: Side, bytes: number): void {
  const node = nodes.outermost(arena, quicklist, side);
  const pack = nodes.listpackOf(arena, node);
  const roomy = side === TAIL ? listpack.fit(arena, pack, bytes) : gaps.resize(arena, pack, 0, bytes);
  nodes.recount(arena, quicklist, node, roomy, 0);
  if (side === HEAD) nodes.setGap(arena, quicklist, bytes);
}

/** Removes some elements, but not all, from the node at one end. */
export function pop(arena: Arena, quicklist: Pointer, node: Pointer, side: Side, count: number): void {
  const pack = nodes.listpackOf(arena, node);
  if (side === TAIL) return nodes.recount(arena, quicklist, node, listpack.removeLast(arena, pack, count), -count);
  const gapBytes = gaps.drop(arena, pack, nodes.gap(arena, quicklist), count);
  nodes.setGap(arena, quicklist, gapBytes);
  nodes.recount(arena, quicklist, node, pack, -count);
  if (gapBytes > 2 * MAX_GAP_BYTES) closeGap(arena, quicklist);
}

/** Must come before any other change to the first node or in front of it, and before its bytes go out. It never fails. */
export function closeGap(arena: Arena, quicklist: Pointer): void {
  const gapBytes = nodes.gap(arena, quicklist);
  if (gapBytes === 0) return;
  const node = nodes.outermost(arena, quicklist, HEAD);
  nodes.recount(arena, quicklist, node, gaps.resize(arena, nodes.listpackOf(arena, node), gapBytes, 0), 0);
  nodes.setGap(arena, quicklist, 0);
}
