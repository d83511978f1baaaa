import { coveringSquares, type Square } from './covering.ts';
import { COLUMNS, cellNumber, columnOf, GRID_BITS, type Point, ROWS, rowOf } from './geohash.ts';
import { distanceMeters, EARTH_RADIUS_METERS, northSouthMeters, RADIANS_PER_DEGREE, type Shape } from './sphere.ts';

export interface ScoreRange {
  readonly start: number;
  readonly end: number;
}

/** Where a search looks. */
export interface Region {
  /** Cells of the grid that cover it. */
  squares(): Square[];
  /** The scores that it can have within one of those, if any. */
  scoresIn(square: Square): ScoreRange | undefined;
  /** How far from the centre the place with this score is, or -1 if it lies outside. */
  metersTo(score: number): number;
  /** Lets `metersTo` treat places that are further away than this as outside. */
  narrowTo?(meters: number): void;
}

/** Covers the rounding between two ways to measure the same distance. */
const ROUNDING_METERS = 0.001;
/** The most by which an arc of up to a radian exceeds its chord. */
const MAX_BULGE = 1.05;

/** A circle or a box at a place on the Earth. */
export class Area implements Region {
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

  squares(): Square[] {
    return coveringSquares(this.#centre, this.#shape);
  }

  narrowTo(meters: number): void {
    this.#maxHaversine = ((meters + ROUNDING_METERS) / EARTH_RADIUS_METERS / 2) ** 2;
  }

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

  /** No score lies beyond those of the bounding box's corners. */
  scoresIn({ column, row, side }: Square): ScoreRange | undefined {
    const { longitude, latitude } = this.#centre;
    const reach = 2 * Math.sqrt(this.#maxHaversine);
    const latitudeReach = reach / RADIANS_PER_DEGREE;
    const narrowing = this.#centreCosine - reach;
    // Near a pole, or across the date line, any longitude will do.
    let longitudeReach = narrowing > reach ? (MAX_BULGE * latitudeReach) / narrowing : Infinity;
    if (Math.abs(longitude) + longitudeReach >= COLUMNS.limit) longitudeReach = Infinity;
    const west = Math.max(column, COLUMNS.indexOf(longitude - longitudeReach, GRID_BITS));
    const east = Math.min(column + side - 1, COLUMNS.indexOf(longitude + longitudeReach, GRID_BITS));
    const south = Math.max(row, ROWS.indexOf(latitude - latitudeReach, GRID_BITS));
    const north = Math.min(row + side - 1, ROWS.indexOf(latitude + latitudeReach, GRID_BITS));
    if (west > east || south > north) return undefined;
    return { start: cellNumber(west, south), end: cellNumber(east, north) + 1 };
  }
}

function sineSquaredAtLeast(angle: number): number {
  const square = angle * angle;
  return square - (square * square) / 3;
}
