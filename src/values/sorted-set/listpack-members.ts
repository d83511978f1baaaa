import { DoubleText } from '../../protocol/double-text.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { END, type Position } from '../../structures/packs/lean-pack.ts';
import type { Element } from '../../structures/packs/listpack-element.ts';
import { ScoredPacks } from '../../structures/packs/scored-pack.ts';
import { Cut } from '../../structures/rank-tree/cut.ts';
import type { Cell } from '../cell.ts';
import type { Members } from './members.ts';

/**
 * A small sorted set, as a lean pack of member, score, member, score, in order. A whole
 * score is an integer, and any other is the text that replies show.
 */
export class ListpackMembers implements Members {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #packs: ScoredPacks;
  /** The pack and the member that the cursor is at. */
  #pack: Pointer;
  #at = END;
  /** The members before the cursor, during a backward walk. A lean pack cannot be read that way. */
  readonly #trail: Position[] = [];
  #trailLength = 0;
  readonly #cut = new Cut(Number.NaN, undefined, false);
  readonly #member = new Slice();
  readonly #score = new Slice();
  readonly #newScore = new DoubleText();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#packs = new ScoredPacks(cell.arena);
    this.#pack = cell.pointer;
  }

  get length(): number {
    return leanPack.count(this.#arena, this.#cell.pointer) >> 1;
  }

  get place(): number {
    return this.#at;
  }

  set place(place: number) {
    this.#at = (place | 0) as Position;
  }

  member(): Slice {
    return leanPack.read(this.#arena, this.#pack, this.#at, this.#member);
  }

  score(): number {
    return this.#packs.scoreOf(this.#pack, this.#at);
  }

  replyScore(reply: Reply): void {
    reply.doubleBytes(leanPack.read(this.#arena, this.#pack, this.#skip(this.#at, 1), this.#score));
  }

  step(backwards: boolean): void {
    if (backwards) {
      if (this.#trailLength === 0) this.#layTrail();
      this.#at = this.#trailLength === 0 ? END : this.#trail[--this.#trailLength];
    } else {
      this.#trailLength = 0;
      this.#at = this.#skip(this.#at, 2);
    }
  }

  find(member: Slice): boolean {
    this.#pack = this.#cell.pointer;
    this.#at = leanPack.find(this.#arena, this.#pack, member, 2);
    return this.#at !== END;
  }

  seekRandom(): void {
    this.seekRank(this.#cell.store.random.below(this.length));
  }

  seekRank(rank: number): void {
    this.#pack = this.#cell.pointer;
    this.#trailLength = 0;
    this.#at = leanPack.seek(this.#arena, this.#pack, rank * 2);
  }

  seekCut(cut: Cut): number {
    this.#pack = this.#cell.pointer;
    this.#trailLength = 0;
    this.#at = this.#packs.seekCut(this.#pack, cut);
    return this.#packs.rank;
  }

  rank(): number {
    this.#layTrail();
    return this.#trailLength;
  }

  insert(member: Slice, score: number): void {
    const arena = this.#arena;
    const cell = this.#cell;
    this.seekCut(this.#cut.beside(score, member));
    cell.pointer = leanPack.insert(arena, cell.pointer, this.#at, member, this.#stored(score));
  }

  rescore(member: Slice, score: number): void {
    const arena = this.#arena;
    const pack = this.#pack;
    const from = this.#at;
    const to = this.#packs.seekCut(pack, this.#cut.beside(score, member));
    if (to === from || to === this.#skip(from, 2)) {
      this.#cell.pointer = leanPack.replaceNext(arena, pack, from, this.#stored(score));
      return;
    }
    const oldBytes = leanPack.byteLength(arena, pack);
    const rest = leanPack.remove(arena, pack, from, 2);
    const place = to > from ? to - oldBytes + leanPack.byteLength(arena, rest) : to;
    this.#cell.pointer = leanPack.insert(arena, rest, place as Position, member, this.#stored(score));
  }

  remove(): void {
    this.#cell.pointer = leanPack.remove(this.#arena, this.#pack, this.#at, 2);
  }

  removeRanks(start: number, count: number): void {
    this.seekRank(start);
    this.#cell.pointer = leanPack.remove(this.#arena, this.#pack, this.#at, count * 2);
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

  #layTrail(): void {
    let length = 0;
    for (let at = leanPack.seek(this.#arena, this.#pack, 0); at !== this.#at; at = this.#skip(at, 2))
      this.#trail[length++] = at;
    this.#trailLength = length;
  }

  #skip(from: Position, elementCount: number): Position {
    return leanPack.skip(this.#arena, this.#pack, from, elementCount);
  }

  /** As in Redis, a negative zero loses its sign here. */
  #stored(score: number): Element {
    if (Number.isSafeInteger(score)) return score + 0;
    return this.#newScore.of(score);
  }
}
