import type { Slice } from '../../protocol/slice.ts';

/**
 * A place between two neighbours in a sorted set's order: beside a score, beside a member, or beside the
 * element that has both. Every range is what lies between two cuts.
 */
export class Cut {
  /** NaN if only the member counts. */
  score: number;
  member: Slice | undefined;
  /** Whether the cut lies after the elements that equal it, or before them. */
  readonly isAfterEqual: boolean;

  constructor(score: number, member: Slice | undefined, isAfterEqual: boolean) {
    this.score = score;
    this.member = member;
    this.isAfterEqual = isAfterEqual;
  }

  /** Moves the cut beside one element. */
  beside(score: number, member: Slice): this {
    this.score = score;
    this.member = member;
    return this;
  }

  /** Whether a member lies before the cut, when its score does not settle that. */
  followsMember(member: Slice): boolean {
    const order = this.member ? member.compare(this.member) : 0;
    return order < 0 || (order === 0 && this.isAfterEqual);
  }
}
