import { type Axis, COLUMNS, GRID_BITS, type Point, ROWS } from './geohash.ts';
import { EARTH_RADIUS_METERS, RADIANS_PER_DEGREE, type Shape } from './sphere.ts';

/** A square of the finest grid: its first column and row, and how many of each it has. */
export interface Square {
  readonly column: number;
  readonly row: number;
  readonly side: number;
}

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

  /** The cell that lies `offset` from the centre's, around the globe if need be. */
  index(offset: number, bits: number): number {
    const own = this.#axis.indexOf(this.#centre, bits);
    return offset === 0 ? own : (own + offset) & ((1 << bits) - 1);
  }

  fitsThreeCells(bits: number): boolean {
    const low = this.#axis.edge(this.index(-1, bits), bits);
    const high = this.#axis.edge(this.index(1, bits) + 1, bits);
    return !(low > this.#centre - this.#reach || high < this.#centre + this.#reach);
  }

  touches(offset: number, bits: number): boolean {
    // With only two cells, the one to the left is also the one to the right.
    if (offset === 0 || bits === 1) return true;
    const own = this.index(0, bits);
    if (offset < 0) return !(this.#axis.edge(own, bits) < this.#centre - this.#reach);
    return !(this.#axis.edge(own + 1, bits) > this.#centre + this.#reach);
  }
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
  for (const { east, north } of NEIGHBOURHOOD) {
    if (!columns.touches(east, bits) || !rows.touches(north, bits)) continue;
    const column = columns.index(east, bits) * side;
    const row = rows.index(north, bits) * side;
    if (!squares.some((other) => other.column === column && other.row === row)) squares.push({ column, row, side });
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
