import type { Matcher } from './matcher.ts';

export interface Proximity {
  /** How many other words may stand between the parts, in all. */
  readonly slop: number;
  readonly isInOrder: boolean;
}

/** Where each part is in a document, in ascending order. Parts without a position, such as ranges, are left out. */
export function positionsOf(parts: readonly Matcher[], document: number): number[][] {
  const lists: number[][] = [];
  for (const part of parts) {
    const positions: number[] = [];
    part.addPositions(document, positions);
    if (positions.length > 1) positions.sort((a, b) => a - b);
    if (positions.length > 0) lists.push(positions);
  }
  return lists;
}

export function areNear(lists: readonly number[][], { slop, isInOrder }: Proximity): boolean {
  const maxSpan = slop + lists.length - 1;
  return lists.length < 2 || (isInOrder ? fitInOrder(lists, maxSpan) : fitInAnyOrder(lists, maxSpan));
}

function fitInOrder(lists: readonly number[][], maxSpan: number): boolean {
  const cursors = lists.map(() => 0);
  for (const first of lists[0]) {
    let last = first;
    for (let i = 1; i < lists.length; i++) {
      while (lists[i][cursors[i]] <= last) cursors[i]++;
      if (cursors[i] === lists[i].length) return false;
      last = lists[i][cursors[i]];
    }
    if (last - first <= maxSpan) return true;
  }
  return false;
}

function fitInAnyOrder(lists: readonly number[][], maxSpan: number): boolean {
  const cursors = lists.map(() => 0);
  for (;;) {
    let [earliest, last] = [0, 0];
    for (let i = 0; i < lists.length; i++) {
      if (lists[i][cursors[i]] < lists[earliest][cursors[earliest]]) earliest = i;
      last = Math.max(last, lists[i][cursors[i]]);
    }
    if (last - lists[earliest][cursors[earliest]] <= maxSpan) return true;
    if (++cursors[earliest] === lists[earliest].length) return false;
  }
}

/** How far apart the parts are: from 1, by the least distances between neighbours. */
export function spreadOf(lists: readonly number[][]): number {
  let squares = 0;
  for (let i = 1; i < lists.length; i++) squares += leastDistance(lists[i - 1], lists[i]) ** 2;
  return Math.max(1, Math.floor(Math.sqrt(squares)));
}

function leastDistance(a: readonly number[], b: readonly number[]): number {
  let least = Infinity;
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i] < b[j] ? i++ : j++)
    least = Math.min(least, Math.abs(a[i] - b[j]));
  return least;
}
