/** Orders two rows, which are numbers that stand for elements. */
export type Comparison = (a: number, b: number) => number;

/** Given a comparison, a typed array's own sort copies it twice to the JavaScript heap. So it sorts runs of this length. */
const RUN_ROWS = 2 ** 15;

/** Sorts in place, and keeps equal rows in their order. It takes little of the heap however many there are. */
export function sortRows(rows: Uint32Array, compare: Comparison): Uint32Array {
  if (rows.length <= RUN_ROWS) return rows.sort(compare);
  const middle = rows.length >>> 1;
  const right = sortRows(rows.subarray(middle), compare);
  const left = sortRows(rows.subarray(0, middle), compare).slice();
  // Once the left half is used up, the rest of the right one is in its place already.
  for (let l = 0, r = 0; l < left.length; ) {
    const at = l + r;
    rows[at] = r < right.length && compare(right[r], left[l]) < 0 ? right[r++] : left[l++];
  }
  return rows;
}
