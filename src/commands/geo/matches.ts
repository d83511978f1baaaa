import { NumberList } from '../../protocol/number-list.ts';
import { sortRows } from '../sort-rows.ts';

/** Up to here, sorting by hand beats the calls that an array's sort makes to its comparator. */
const MAX_INSERTION_SORT = 128;

/** The places that a search has found, with their distances. There may be millions, so they lie off the JavaScript heap. */
export class Matches {
  readonly #places = new NumberList();
  readonly #meters = new NumberList();

  get length(): number {
    return this.#places.length;
  }

  /** Where a match is in its sorted set. */
  placeAt(index: number): number {
    return this.#places.numbers[index];
  }

  metersAt(index: number): number {
    return this.#meters.numbers[index];
  }

  add(place: number, meters: number): void {
    this.#places.push(place);
    this.#meters.push(meters);
  }

  /** Keeps the nearest in order, or with a `sign` of -1 the farthest. */
  keepBest(sign: number, count: number): void {
    if (this.length > MAX_INSERTION_SORT) this.#sortMany(sign);
    else this.#sortFew(sign);
    this.#places.length = this.#meters.length = Math.min(this.length, count);
  }

  clear(): void {
    this.#places.clear();
    this.#meters.clear();
  }

  #sortMany(sign: number): void {
    const meters = this.#meters.numbers;
    const rows = new Uint32Array(this.length).map((_, row) => row);
    sortRows(rows, (a, b) => (meters[a] - meters[b]) * sign);
    for (const { numbers } of [this.#places, this.#meters]) {
      const unsorted = numbers.slice(0, rows.length);
      for (let at = 0; at < rows.length; at++) numbers[at] = unsorted[rows[at]];
    }
  }

  #sortFew(sign: number): void {
    const places = this.#places.numbers;
    const meters = this.#meters.numbers;
    for (let next = 1; next < this.length; next++) {
      const place = places[next];
      const distance = meters[next];
      let at = next;
      for (; at > 0 && (meters[at - 1] - distance) * sign > 0; at--) {
        places[at] = places[at - 1];
        meters[at] = meters[at - 1];
      }
      places[at] = place;
      meters[at] = distance;
    }
  }
}
