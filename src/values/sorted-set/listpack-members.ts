import { DoubleText } from '../../protocol/double-text.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import { Cut } from '../../structures/cut.ts';
import * as listpack from '../../structures/listpack.ts';
import { END, type Position } from '../../structures/listpack.ts';
import type { Element } from '../../structures/listpack-element.ts';
import { ScoredListpacks } from '../../structures/scored-listpack.ts';
import type { Cell } from '../value.ts';
import type { Members } from './members.ts';

/**
 * A small sorted set, as Redis keeps it: a listpack of member, score, member, score, in order. A whole
 * score is an integer, and any other is the text that replies show.
 */
export class ListpackMembers implements Members {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #packs: ScoredListpacks;
  /** The listpack and the member that the cursor is at. */
  #pack: Pointer;
  #at = END;
  readonly #cut = new Cut(Number.NaN, undefined, false);
  readonly #member = new Slice();
  readonly #score = new Slice();
  readonly #newScore = new DoubleText();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#packs = new ScoredListpacks(cell.arena);
    this.#pack = cell.pointer;
  }

  get length(): number {
    return listpack.count(this.#arena, this.#cell.pointer) >> 1;
  }

  get place(): number {
    return this.#at;
  }

  set place(place: number) {
    this.#at = place as Position;
  }

  member(): Slice {
    return listpack.read(this.#arena, this.#pack, this.#at, this.#member);
  }

  score(): number {
    return this.#packs.scoreOf(this.#pack, this.#at);
  }

  replyScore(reply: Reply): void {
    reply.doubleBytes(listpack.read(this.#arena, this.#pack, this.#skip(this.#at, 1), this.#score));
  }

  step(backwards: boolean): void {
    const arena = this.#arena;
    const pack = this.#pack;
    if (backwards) {
      const scoreAt = this.#at === END ? listpack.last(arena, pack) : listpack.previous(arena, pack, this.#at);
      this.#at = scoreAt === END ? END : listpack.previous(arena, pack, scoreAt);
    } else {
      this.#at = this.#skip(this.#at, 2);
    }
  }

  find(member: Slice): boolean {
    this.#pack = this.#cell.pointer;
    this.#at = listpack.find(this.#arena, this.#pack, member, 2);
    return this.#at !== END;
  }

  seekRandom(): void {
    this.seekRank(this.#cell.store.random.below(this.length));
  }

  seekRank(rank: number): void {
    this.#pack = this.#cell.pointer;
    this.#at = listpack.seek(this.#arena, this.#pack, rank * 2);
  }

  seekCut(cut: Cut): number {
    this.#pack = this.#cell.pointer;
    this.#at = this.#packs.seekCut(this.#pack, cut);
    return this.#packs.rank;
  }

  rank(): number {
    let rank = 0;
    for (let at = listpack.first(this.#arena, this.#pack); at !== this.#at; at = this.#skip(at, 2)) rank++;
    return rank;
  }

  insert(member: Slice, score: number): void {
    const arena = this.#arena;
    const cell = this.#cell;
    this.seekCut(this.#cut.beside(score, member));
    cell.pointer = listpack.insertPair(arena, cell.pointer, this.#at, member, this.#stored(score));
  }

  rescore(member: Slice, score: number): void {
    const arena = this.#arena;
    const pack = this.#pack;
    const from = this.#at;
    const to = this.#packs.seekCut(pack, this.#cut.beside(score, member));
    if (to === from || to === this.#skip(from, 2)) {
      this.#cell.pointer = listpack.replaceNext(arena, pack, from, this.#stored(score));
      return;
    }
    const oldBytes = listpack.byteLength(arena, pack);
    const rest = listpack.remove(arena, pack, from, 2);
    const place = to > from ? to - oldBytes + listpack.byteLength(arena, rest) : to;
    this.#cell.pointer = listpack.insertPair(arena, rest, place as Position, member, this.#stored(score));
  }

  remove(): void {
    this.#cell.pointer = listpack.remove(this.#arena, this.#pack, this.#at, 2);
  }

  removeRanks(start: number, count: number): void {
    this.seekRank(start);
    this.#cell.pointer = listpack.remove(this.#arena, this.#pack, this.#at, count * 2);
  }

  scan(_scanCursor: number, visit: () => void): number {
    for (this.seekRank(0); this.#at !== END; this.step(false)) visit();
    return 0;
  }

  memoryBytes(): number {
    return this.#arena.sizeOf(this.#cell.pointer);
  }

  dispose(): boolean {
    this.#arena.free(this.#cell.pointer);
    return true;
  }

  #skip(from: Position, elementCount: number): Position {
    return listpack.skip(this.#arena, this.#pack, from, elementCount);
  }

  /** As in Redis, a negative zero loses its sign here. */
  #stored(score: number): Element {
    if (Number.isSafeInteger(score)) return score + 0;
    return this.#newScore.of(score);
  }
}
