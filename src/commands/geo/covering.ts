import { type Axis, COLUMNS, GRID_BITS, type Point, ROWS } from './geohash.ts';
import { EARTH_RADIUS_METERS, RADIANS_PER_DEGREE, type Shape } from './sphere.ts';

/** A square of the finest grid: its first column and row, and how many of each it has. */
export interface Square {
  readonly column: number;
  readonly row: number;
  readonly side: number;
}

const UNTOUCHED = -1;
const HALF_EQUATOR_METERS = 20037726.37;
/** Cells narrow towards the poles, so beyond each of these latitudes a search takes a coarser grid. */
const NARROWING_LATITUDES = [66, 80];
/** Columns east and rows north of the centre's cell, in the order in which Redis reports their places. */
const NEIGHBOURHOOD = [
  { east: 0, north: 0 },
  { east: 0, north: 1 },
  { east: 0, north: -1 },
  { east: 1, north: 0 },
  { east: -1, north: 0 },
  { east: 1, north: 1 },
  { east: -1, north: 1 },
  { east: 1, north: -1 },
  { east: -1, north: -1 },
];

/** What an area takes up of one axis. */
class Extent {
  readonly #axis: Axis;
  readonly #centre: number;
  readonly #reach: number;

  constructor(axis: Axis, centreDegrees: number, reachDegrees: number) {
    this.#axis = axis;
    this.#centre = centreDegrees;
    this.#reach = reachDegrees;
  }

  fitsThreeCells(bits: number): boolean {
    const own = this.#axis.indexOf(this.#centre, bits);
    const low = this.#axis.edge(around(own - 1, bits), bits);
    const high = this.#axis.edge(around(own + 1, bits) + 1, bits);
    return !(low > this.#centre - this.#reach || high < this.#centre + this.#reach);
  }

  /** The cell before the centre's, its own and the one after. One that the area does not reach is UNTOUCHED. */
  cells(bits: number): number[] {
    const own = this.#axis.indexOf(this.#centre, bits);
    // With only two cells, the one to the left is also the one to the right.
    const touchesLow = bits === 1 || !(this.#axis.edge(own, bits) < this.#centre - this.#reach);
    const touchesHigh = bits === 1 || !(this.#axis.edge(own + 1, bits) > this.#centre + this.#reach);
    return [touchesLow ? around(own - 1, bits) : UNTOUCHED, own, touchesHigh ? around(own + 1, bits) : UNTOUCHED];
  }
}

/** A cell's index, around the globe if need be. */
function around(index: number, bits: number): number {
  return index & ((1 << bits) - 1);
}

/** Up to nine cells that cover a shape. The grid is Redis's, since it decides the order of results. */
export function coveringSquares({ longitude, latitude }: Point, shape: Shape): Square[] {
  const latitudeReach = shape.halfHeightMeters / EARTH_RADIUS_METERS / RADIANS_PER_DEGREE;
  const narrowing = Math.cos((Math.abs(latitude) + latitudeReach) * RADIANS_PER_DEGREE);
  const longitudeReach = shape.halfWidthMeters / EARTH_RADIUS_METERS / narrowing / RADIANS_PER_DEGREE;
  const rows = new Extent(ROWS, latitude, latitudeReach);
  const columns = new Extent(COLUMNS, longitude, longitudeReach);
  let bits = estimateBits(latitude, shape);
  if (bits > 1 && !(rows.fitsThreeCells(bits) && columns.fitsThreeCells(bits))) bits--;

  const side = 1 << (GRID_BITS - bits);
  const squares: Square[] = [];
  const columnCells = columns.cells(bits);
  const rowCells = rows.cells(bits);
  for (const { east, north } of NEIGHBOURHOOD) {
    if (columnCells[east + 1] === UNTOUCHED || rowCells[north + 1] === UNTOUCHED) continue;
    const column = columnCells[east + 1] * side;
    const row = rowCells[north + 1] * side;
    const isRepeated = bits === 1 && squares.some((other) => other.column === column && other.row === row);
    if (!isRepeated) squares.push({ column, row, side });
  }
  return squares;
}

/** The finest grid whose cells are about as large as the shape's reach. */
function estimateBits(latitude: number, { isBox, halfWidthMeters, halfHeightMeters }: Shape): number {
  const reachMeters = isBox ? Math.sqrt(halfWidthMeters ** 2 + halfHeightMeters ** 2) : halfWidthMeters;
  let bits = Math.ceil(Math.log2(HALF_EQUATOR_METERS / reachMeters)) - 1;
  for (const narrowing of NARROWING_LATITUDES) if (Math.abs(latitude) > narrowing) bits--;
  return Math.max(1, Math.min(bits, GRID_BITS)) | 0;
}
