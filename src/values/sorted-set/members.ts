import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Cut } from '../../structures/rank-tree/cut.ts';

/** A place in a sorted set. The set's searches move it, and it is lost with any change. */
export interface Cursor {
  /** Where the cursor is, as a number that leads back here until the set changes. */
  place: number;
  /** Valid until the cursor moves. */
  member(): Slice;
  score(): number;
  /** Sends the score, by whichever way is shortest from its stored form. */
  replyScore(reply: Reply): void;
  /** Moves to the next member, or the one before, in a walk that began at a rank or a cut. */
  step(backwards: boolean): void;
}

/** What each encoding of a sorted set can do. Ranks count from 0. */
export interface Members extends Cursor {
  readonly length: number;
  seekRandom(): void;
  /** Moves to a member, and returns whether it exists. */
  find(member: Slice): boolean;
  seekRank(rank: number): void;
  /** Moves to the first member after a cut, or past the end, and returns that rank. */
  seekCut(cut: Cut): number;
  /** The rank of the member that was just found. */
  rank(): number;
  /** Adds a member that is not there yet. */
  insert(member: Slice, score: number): void;
  /** Changes the score of the member that was just found. */
  rescore(member: Slice, score: number): void;
  /** Removes the member that was just found. */
  remove(): void;
  removeRanks(start: number, count: number): void;
  /** Calls `visit` with the cursor on some members, and returns the next scan cursor. */
  scan(scanCursor: number, visit: () => void): number;
  memoryBytes(samples: number): number;
  dispose(steps: number): boolean;
}
