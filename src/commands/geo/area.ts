import { type Axis, COLUMNS, cellNumber, columnOf, GRID_BITS, type Point, ROWS, rowOf } from './geohash.ts';
import { distanceMeters, EARTH_RADIUS_METERS, northSouthMeters, RADIANS_PER_DEGREE } from './sphere.ts';

/** A circle or a box, by how far it reaches from its centre. */
export interface Shape {
  readonly isBox: boolean;
  readonly halfWidthMeters: number;
  readonly halfHeightMeters: number;
  /** The unit that it was given in, and that distances are reported in. */
  readonly unitMeters: number;
}

export type ScoreRange = readonly [start: number, end: number];

const HALF_EQUATOR_METERS = 20037726.37;
/** Cells narrow towards the poles, so beyond each of these latitudes a search takes a coarser grid. */
const NARROWING_LATITUDES = [66, 80];
/** Columns east and rows north of the centre's cell, in the order in which Redis reports their places. */
const NEIGHBOURHOOD = [
  [0, 0],
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
/** Covers the rounding between two ways to measure the same distance. */
const ROUNDING_METERS = 0.001;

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

/** A shape at a place on the Earth. */
export class Area {
  readonly #centre: Point;
  readonly #shape: Shape;
  readonly #centreCosine: number;
  /** The haversine of the angle from the centre beyond which no place is wanted. */
  #maxHaversine = Infinity;

  constructor(centre: Point, shape: Shape) {
    this.#centre = centre;
    this.#shape = shape;
    this.#centreCosine = Math.cos(centre.latitude * RADIANS_PER_DEGREE);
    // A box's corner is no further than the way along two of its sides.
    this.narrowTo(shape.halfWidthMeters + (shape.isBox ? shape.halfHeightMeters : 0));
  }

  /** Lets `metersTo` treat places that are further away than this as outside. */
  narrowTo(meters: number): void {
    this.#maxHaversine = ((meters + ROUNDING_METERS) / EARTH_RADIUS_METERS / 2) ** 2;
  }

  /** How far from the centre the place with this score is, or -1 if it lies outside. */
  metersTo(score: number): number {
    const column = columnOf(score);
    const row = rowOf(score);
    return this.#isClearlyOutside(column, row) ? -1 : this.#measure(COLUMNS.middle(column), ROWS.middle(row));
  }

  /** Rules out most places without trigonometry, by a haversine that is never too large. */
  #isClearlyOutside(column: number, row: number): boolean {
    const along = (Math.abs(ROWS.roughMiddle(row) - this.#centre.latitude) * RADIANS_PER_DEGREE) / 2;
    const across = ((COLUMNS.roughMiddle(column) - this.#centre.longitude) * RADIANS_PER_DEGREE) / 2;
    const cosines = this.#centreCosine * Math.max(this.#centreCosine - 2 * along, 0);
    return sineSquaredAtLeast(along) + cosines * sineSquaredAtLeast(across) > this.#maxHaversine;
  }

  #measure(longitude: number, latitude: number): number {
    const centre = this.#centre;
    const { isBox, halfWidthMeters, halfHeightMeters } = this.#shape;
    if (isBox && northSouthMeters(latitude, centre.latitude) > halfHeightMeters) return -1;
    if (isBox && distanceMeters(longitude, latitude, centre.longitude, latitude) > halfWidthMeters) return -1;
    const meters = distanceMeters(centre.longitude, centre.latitude, longitude, latitude);
    return isBox || meters <= halfWidthMeters ? meters : -1;
  }

  /** The scores of up to nine cells that cover the area. The grid is Redis's, since it decides the order of results. */
  scoreRanges(): ScoreRange[] {
    const { longitude, latitude } = this.#centre;
    const { halfWidthMeters, halfHeightMeters } = this.#shape;
    const latitudeReach = halfHeightMeters / EARTH_RADIUS_METERS / RADIANS_PER_DEGREE;
    const narrowing = Math.cos((Math.abs(latitude) + latitudeReach) * RADIANS_PER_DEGREE);
    const rows = new Extent(ROWS, latitude, latitudeReach);
    const columns = new Extent(
      COLUMNS,
      longitude,
      halfWidthMeters / EARTH_RADIUS_METERS / narrowing / RADIANS_PER_DEGREE,
    );
    let bits = this.#estimateBits();
    if (bits > 1 && !(rows.fitsThreeCells(bits) && columns.fitsThreeCells(bits))) bits--;

    const cellScores = (1 << (GRID_BITS - bits)) ** 2;
    const ranges: ScoreRange[] = [];
    for (const [east, north] of NEIGHBOURHOOD) {
      if (!columns.touches(east, bits) || !rows.touches(north, bits)) continue;
      const start = cellNumber(columns.index(east, bits), rows.index(north, bits)) * cellScores;
      if (ranges.every((range) => range[0] !== start)) ranges.push([start, start + cellScores]);
    }
    return ranges;
  }

  /** The finest grid whose cells are about as large as the area's reach. */
  #estimateBits(): number {
    const { isBox, halfWidthMeters, halfHeightMeters } = this.#shape;
    const reachMeters = isBox ? Math.hypot(halfWidthMeters, halfHeightMeters) : halfWidthMeters;
    const halvings = Math.ceil(Math.log2(HALF_EQUATOR_METERS / reachMeters));
    const narrowings = NARROWING_LATITUDES.filter((latitude) => Math.abs(this.#centre.latitude) > latitude).length;
    return Math.max(1, Math.min(halvings - 1 - narrowings, GRID_BITS));
  }
}

function sineSquaredAtLeast(angle: number): number {
  const square = angle * angle;
  return square - (square * square) / 3;
}
