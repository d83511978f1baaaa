import { Slice } from '../protocol/slice.ts';
import type { Arena } from './arena/arena.ts';
import { advance, NULL, type Pointer } from './arena/pointer.ts';
import { Cut } from './cut.ts';
import type { Random } from './random.ts';
import * as nodes from './skiplist-node.ts';

// Nodes in order of score, then member. The head has a node's levels, and the list's own fields where
// a node has its score:
//
//     | 20 levels | length | height | its owner's pointer |
//                 ^
//
// The links end in NULL both ways, and the head's link back leads to the last node.

const LENGTH = 0;
const HEIGHT = 1;
/** A word in the head that the list's owner may use. */
export const OWNER_WORD = 2;

/** Each level has a third of the nodes below it, so this serves more nodes than an arena holds. */
const MAX_HEIGHT = 20;
const HEAD_LEVEL_BYTES = nodes.levelBytes(MAX_HEIGHT);
export const HEAD_BYTES = HEAD_LEVEL_BYTES + 12;

export function randomHeight(random: Random): number {
  let height = 1;
  for (let odds = random.fraction() * 3; odds < 1 && height < MAX_HEIGHT; odds *= 3) height++;
  return height;
}

/** Works on any skiplist in an arena, given its head. It holds only the path of its last search. */
export class Skiplists {
  readonly #arena: Arena;
  /** For each level, the last node before the place that was sought, and the nodes up to and including it. */
  readonly #path = new Int32Array(MAX_HEIGHT);
  readonly #passed = new Int32Array(MAX_HEIGHT);
  readonly #cut = new Cut(Number.NaN, undefined, false);
  readonly #cutMember = new Slice();
  readonly #member = new Slice();

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** The node after the place that was last sought, or NULL. */
  get found(): Pointer {
    return nodes.next(this.#arena, this.#path[0] as Pointer, 0);
  }

  create(): Pointer {
    const head = advance(this.#arena.allocateZeroed(HEAD_BYTES), HEAD_LEVEL_BYTES);
    this.#arena.setInt(head, HEIGHT, 1);
    return head;
  }

  /** Frees the head. The nodes are their owner's to free. */
  free(head: Pointer): void {
    this.#arena.free(advance(head, -HEAD_LEVEL_BYTES));
  }

  length(head: Pointer): number {
    return this.#arena.getInt(head, LENGTH);
  }

  /** Seeks a cut, and returns how many nodes lie before it. */
  seekCut(head: Pointer, cut: Cut): number {
    const arena = this.#arena;
    const sought = cut.score;
    let node = head;
    let passed = 0;
    for (let level = arena.getInt(head, HEIGHT) - 1; level > 0; ) {
      const next = nodes.next(arena, node, level);
      const score = nodes.nextScore(arena, node, level);
      if (next !== NULL && (score < sought || (!(score > sought) && this.#memberPrecedes(next, cut)))) {
        passed += nodes.span(arena, node, level);
        node = next;
      } else {
        this.#path[level] = node;
        this.#passed[level--] = passed;
      }
    }
    for (let next = nodes.next(arena, node, 0); next !== NULL; next = nodes.next(arena, node, 0)) {
      const score = nodes.score(arena, next);
      if (!(score < sought) && (score > sought || !this.#memberPrecedes(next, cut))) break;
      passed++;
      node = next;
    }
    this.#path[0] = node;
    return passed;
  }

  /** Seeks the place before a node, and returns the node's rank. */
  seekNode(head: Pointer, node: Pointer): number {
    return this.seekCut(head, this.#cutBeside(node));
  }

  /** Seeks the place before the node with this rank, counted from 0. */
  seekRank(head: Pointer, rank: number): void {
    const arena = this.#arena;
    let node = head;
    let passed = 0;
    for (let level = arena.getInt(head, HEIGHT) - 1; level > 0; level--) {
      while (nodes.next(arena, node, level) !== NULL && passed + nodes.span(arena, node, level) <= rank) {
        passed += nodes.span(arena, node, level);
        node = nodes.next(arena, node, level);
      }
      this.#path[level] = node;
    }
    for (; passed < rank; passed++) node = nodes.next(arena, node, 0);
    this.#path[0] = node;
  }

  /** Links a node in at the place of its score and member. */
  insert(head: Pointer, node: Pointer): void {
    const arena = this.#arena;
    const nodeHeight = nodes.height(arena, node);
    for (let level = arena.getInt(head, HEIGHT); level < nodeHeight; level++) {
      nodes.setSpan(arena, head, level, this.length(head));
      arena.setInt(head, HEIGHT, level + 1);
    }
    const rank = this.seekNode(head, node);
    for (let level = arena.getInt(head, HEIGHT) - 1; level > 0; level--) {
      const before = this.#path[level] as Pointer;
      const span = nodes.span(arena, before, level);
      if (level >= nodeHeight) {
        nodes.setSpan(arena, before, level, span + 1);
        continue;
      }
      const between = rank - this.#passed[level];
      nodes.copyLink(arena, before, node, level);
      nodes.setSpan(arena, node, level, span - between);
      nodes.setLink(arena, before, level, node, nodes.score(arena, node));
      nodes.setSpan(arena, before, level, between + 1);
    }
    const previous = this.#path[0] as Pointer;
    nodes.setNext(arena, node, nodes.next(arena, previous, 0));
    nodes.setNext(arena, previous, node);
    nodes.setPrevious(arena, node, previous === head ? NULL : previous);
    nodes.setPrevious(arena, nodes.next(arena, node, 0) || head, node);
    arena.setInt(head, LENGTH, this.length(head) + 1);
  }

  /** Unlinks the node that was `found` and returns it. The one after it is then `found`. */
  unlinkFound(head: Pointer): Pointer {
    const arena = this.#arena;
    const node = this.found;
    let height = arena.getInt(head, HEIGHT);
    for (let level = 1; level < height; level++) {
      const before = this.#path[level] as Pointer;
      let span = nodes.span(arena, before, level) - 1;
      if (nodes.next(arena, before, level) === node) {
        span += nodes.span(arena, node, level);
        nodes.copyLink(arena, node, before, level);
      }
      nodes.setSpan(arena, before, level, span);
    }
    nodes.setNext(arena, this.#path[0] as Pointer, nodes.next(arena, node, 0));
    nodes.setPrevious(arena, nodes.next(arena, node, 0) || head, nodes.previous(arena, node));
    while (height > 1 && nodes.next(arena, head, height - 1) === NULL) height--;
    arena.setInt(head, HEIGHT, height);
    arena.setInt(head, LENGTH, this.length(head) - 1);
    return node;
  }

  /** Gives a node another score. It keeps its allocation, so whatever indexes it stays valid. */
  rescore(head: Pointer, node: Pointer, score: number): void {
    const arena = this.#arena;
    const previous = nodes.previous(arena, node);
    const next = nodes.next(arena, node, 0);
    // The links to a higher node hold its score, and only a search finds them.
    const staysPut =
      nodes.height(arena, node) === 1 &&
      (previous === NULL || nodes.score(arena, previous) < score) &&
      (next === NULL || nodes.score(arena, next) > score);
    if (staysPut) return nodes.setScore(arena, node, score);
    this.seekNode(head, node);
    this.unlinkFound(head);
    nodes.setScore(arena, node, score);
    this.insert(head, node);
  }

  /** No node points at the head, so it moves alone. */
  relocateHead(head: Pointer): Pointer {
    return advance(this.#arena.relocate(advance(head, -HEAD_LEVEL_BYTES)), HEAD_LEVEL_BYTES);
  }

  /** Returns where the node is afterwards. */
  relocateNode(head: Pointer, node: Pointer): Pointer {
    const arena = this.#arena;
    const height = nodes.height(arena, node);
    const allocation = nodes.allocationOf(arena, node);
    // Only a search finds the links to a higher node, and it must come while the node can be read.
    if (height > 1 && arena.isMarked(allocation)) this.seekNode(head, node);
    const moved = advance(arena.relocate(allocation), nodes.levelBytes(height));
    if (moved === node) return node;
    for (let level = 1; level < height; level++)
      nodes.setLink(arena, this.#path[level] as Pointer, level, moved, nodes.score(arena, moved));
    nodes.setNext(arena, nodes.previous(arena, moved) || head, moved);
    nodes.setPrevious(arena, nodes.next(arena, moved, 0) || head, moved);
    return moved;
  }

  #cutBeside(node: Pointer): Cut {
    return this.#cut.beside(nodes.score(this.#arena, node), nodes.member(this.#arena, node, this.#cutMember));
  }

  #memberPrecedes(node: Pointer, cut: Cut): boolean {
    return cut.followsMember(nodes.member(this.#arena, node, this.#member));
  }
}
