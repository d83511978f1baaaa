import { productSumError } from '../../protocol/exact-product.ts';

// A place's score is its cell in a grid of 2^26 by 2^26: the bits of its column and its row, taken in turn.
// So a cell of any coarser grid, with fewer bits, is one range of scores.

export const GRID_BITS = 26;

const WORD = 2 ** 32;
const HALF_WORD = 2 ** 16;
const BASE32 = '0123456789bcdefghjkmnpqrstuvwxyz';

export interface Point {
  readonly longitude: number;
  readonly latitude: number;
}

/** One direction of the grid, from `-limit` to `limit` degrees. */
export class Axis {
  readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  indexOf(degrees: number, bits: number): number {
    return Math.floor(((degrees + this.limit) / (2 * this.limit)) * (1 << bits));
  }

  /** Where a cell starts. It is rounded once, as in a Redis compiled with fused multiply-add. */
  edge(index: number, bits: number): number {
    const share = index / (1 << bits);
    const extent = 2 * this.limit;
    return share * extent - this.limit + productSumError(share, extent, -this.limit);
  }

  /** The middle of a cell of the finest grid. */
  middle(index: number): number {
    return Math.min((this.edge(index, GRID_BITS) + this.edge(index + 1, GRID_BITS)) / 2, this.limit);
  }

  /** The same but for its last digits, and quicker. */
  roughMiddle(index: number): number {
    return Math.min((index + 0.5) * (2 / (1 << GRID_BITS)) - 1, 1) * this.limit;
  }
}

export const COLUMNS = new Axis(180);
/** As far as the Web Mercator projection reaches. */
export const ROWS = new Axis(85.05112878);
const STANDARD_ROWS = new Axis(90);

export function cellNumber(column: number, row: number): number {
  return interleave(column >>> 16, row >>> 16) * WORD + interleave(column % HALF_WORD, row % HALF_WORD);
}

export function scoreOf({ longitude, latitude }: Point, rows = ROWS): number {
  return cellNumber(COLUMNS.indexOf(longitude, GRID_BITS), rows.indexOf(latitude, GRID_BITS));
}

export function columnOf(score: number): number {
  return everyOtherBit(score, 1);
}

export function rowOf(score: number): number {
  return everyOtherBit(score, 0);
}

export function longitudeOf(score: number): number {
  return COLUMNS.middle(columnOf(score));
}

export function latitudeOf(score: number): number {
  return ROWS.middle(rowOf(score));
}

export function pointOf(score: number): Point {
  return { longitude: longitudeOf(score), latitude: latitudeOf(score) };
}

/** The standard geohash, whose grid reaches the poles. Redis fills ten of its eleven characters. */
export function geohashText(score: number): string {
  const cell = scoreOf(pointOf(score), STANDARD_ROWS);
  let text = '';
  for (let shift = 2 * GRID_BITS - 5; shift > 0; shift -= 5) text += BASE32[Math.floor(cell / 2 ** shift) % 32];
  return `${text}0`;
}

function interleave(odd: number, even: number): number {
  return ((spread(odd) << 1) | spread(even)) >>> 0;
}

/** ZADD can give a place any score, which then counts as the nearest 64-bit unsigned integer. */
function everyOtherBit(score: number, firstBit: number): number {
  if (score < 0) return 0;
  if (score >= WORD * WORD) return WORD - 1;
  return gather((score / WORD) >>> firstBit) * HALF_WORD + gather(score >>> firstBit);
}

/** Moves 16 bits to the even places of 32. */
function spread(half: number): number {
  let bits = (half | (half << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

function gather(word: number): number {
  let bits = word & 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}
