import type { Slice } from '../../protocol/slice.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import type { SetValue } from '../../values/set/set-value.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';

/** An input of a union, intersection or difference. The members of a plain set all score 1. */
export class Operand {
  weight = 1;
  /** Under AGGREGATE COUNT, every member counts as if it scored 1. */
  ignoresScores = false;
  readonly length: number;
  readonly #value: ReadOnly<SortedSetValue> | ReadOnly<SetValue> | undefined;

  constructor(value: ReadOnly<SortedSetValue> | ReadOnly<SetValue> | undefined) {
    this.#value = value;
    this.length = value?.length ?? 0;
  }

  weigh(score: number): number {
    return this.ignoresScores ? this.weight : score * this.weight;
  }

  /** A member's score before weighting. */
  scoreOf(member: Slice): number | undefined {
    const value = this.#value;
    if (hasType(value, SortedSetType)) return value.find(member)?.score();
    return value?.has(member) ? 1 : undefined;
  }

  forEach(visit: (member: Slice, score: number) => void): void {
    const value = this.#value;
    if (hasType(value, SortedSetType)) value.forEach(visit);
    else value?.forEach((member) => void visit(member, 1));
  }

  /** Visits members for as long as `visit` returns true. */
  forEachWhile(visit: (member: Slice) => boolean): void {
    const value = this.#value;
    if (hasType(value, SortedSetType)) {
      const cursor = value.at(0);
      for (let left = this.length; left > 0 && visit(cursor.member()); left--) cursor.step(false);
    } else if (value) {
      let goesOn = true;
      const step = (member: Slice): void => {
        goesOn &&= visit(member);
      };
      for (let cursor = value.scan(0, step); goesOn && cursor !== 0; ) cursor = value.scan(cursor, step);
    }
  }
}

export type Aggregate = (total: number, score: number) => number;

/** Fills an empty set from operands. */
export type Operation = (result: SortedSetValue, operands: Operand[], aggregate: Aggregate) => void;

const sum: Aggregate = (total, score) => zeroIfNaN(total + score);

export const AGGREGATES: ReadonlyMap<string, Aggregate> = new Map<string, Aggregate>([
  ['sum', sum],
  ['count', sum],
  // A score that is NaN, or a zero of the other sign, leaves the total as it is.
  ['min', (total, score) => (total - score > 0 ? score : total)],
  ['max', (total, score) => (score - total > 0 ? score : total)],
]);

export const union: Operation = (result, operands, aggregate) => {
  for (const operand of smallestFirst(operands)) {
    operand.forEach((member, score) => {
      const weighted = zeroIfNaN(operand.weigh(score));
      const total = result.find(member)?.score();
      if (total === undefined) result.add(member, weighted);
      else result.rescoreFound(member, aggregate(total, weighted));
    });
  }
};

export const intersection: Operation = (result, operands, aggregate) => {
  const [smallest, ...others] = smallestFirst(operands);
  smallest.forEach((member, firstScore) => {
    let total = zeroIfNaN(smallest.weigh(firstScore));
    for (const other of others) {
      const score = other.scoreOf(member);
      if (score === undefined) return;
      total = aggregate(total, other.weigh(score));
    }
    result.add(member, total);
  });
};

/** Asks the others about each member of the first operand, or strikes out their members, whichever is less work. */
export const difference: Operation = (result, [first, ...others]) => {
  const asks = first.length * others.length <= 2 * others.reduce((total, { length }) => total + length, first.length);
  first.forEach((member, score) => {
    if (!asks || others.every((other) => other.scoreOf(member) === undefined)) result.add(member, score);
  });
  if (!asks) for (const other of others) other.forEach((member) => void result.delete(member));
};

/** Stops counting at `limit`. */
export function intersectionSize(operands: Operand[], limit: number): number {
  const [smallest, ...others] = smallestFirst(operands);
  let size = 0;
  smallest.forEachWhile((member) => {
    if (others.every((other) => other.scoreOf(member) !== undefined)) size++;
    return size < limit;
  });
  return size;
}

/** Scores are summed in this order, as in Redis, and the order decides how a sum is rounded. */
function smallestFirst(operands: Operand[]): Operand[] {
  return operands.sort((a, b) => a.length - b.length);
}

/** Infinity times zero, and the sum of both infinities, count as zero. */
function zeroIfNaN(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}
