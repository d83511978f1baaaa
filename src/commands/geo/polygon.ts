import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Region, ScoreRange } from './area.ts';
import type { Square } from './covering.ts';
import { COLUMNS, cellNumber, GRID_BITS, latitudeOf, longitudeOf, type Point, ROWS } from './geohash.ts';
import { pointAt } from './notation.ts';
import { distanceMeters, RADIANS_PER_DEGREE } from './sphere.ts';

const BAD_VERTEX_COUNT = new CommandError('ERR invalid number of vertices');
const TOO_FEW_VERTICES = new CommandError('ERR GEOSEARCH BYPOLYGON must have at least 3 vertices');

/** Valkey's BYPOLYGON. Its edges are straight in degrees, and distances count from the mean of its vertices. */
export class Polygon implements Region {
  readonly vertexCount: number;
  readonly #longitudes: Float64Array;
  readonly #latitudes: Float64Array;
  readonly #centre: Point;

  /** Reads "count longitude latitude ...". */
  constructor(args: Args, index: number) {
    const count = args.integer(index, BAD_VERTEX_COUNT);
    if (count < 3 || index + 2 * count >= args.count) throw TOO_FEW_VERTICES;
    this.vertexCount = count;
    this.#longitudes = new Float64Array(count);
    this.#latitudes = new Float64Array(count);
    let [x, y, z] = [0, 0, 0];
    for (let i = 0; i < count; i++) {
      const { longitude, latitude } = pointAt(args, index + 1 + 2 * i);
      this.#longitudes[i] = longitude;
      this.#latitudes[i] = latitude;
      const fromAxis = Math.cos(latitude * RADIANS_PER_DEGREE);
      x += fromAxis * Math.cos(longitude * RADIANS_PER_DEGREE);
      y += fromAxis * Math.sin(longitude * RADIANS_PER_DEGREE);
      z += Math.sin(latitude * RADIANS_PER_DEGREE);
    }
    const longitude = Math.atan2(y, x) / RADIANS_PER_DEGREE;
    this.#centre = { longitude, latitude: Math.atan2(z, Math.hypot(x, y)) / RADIANS_PER_DEGREE };
  }

  /** Up to nine cells that cover the bounding box. */
  squares(): Square[] {
    const [west, east] = extremes(this.#longitudes).map((degrees) => COLUMNS.indexOf(degrees, GRID_BITS));
    const [south, north] = extremes(this.#latitudes).map((degrees) => ROWS.indexOf(degrees, GRID_BITS));
    const side = 1 << (31 - Math.clz32(Math.max(east - west, north - south, 1)));
    const squares: Square[] = [];
    for (let column = west - (west % side); column <= east; column += side)
      for (let row = south - (south % side); row <= north; row += side) squares.push({ column, row, side });
    return squares;
  }

  scoresIn({ column, row, side }: Square): ScoreRange {
    const start = cellNumber(column, row);
    return { start, end: start + side * side };
  }

  metersTo(score: number): number {
    const longitude = longitudeOf(score);
    const latitude = latitudeOf(score);
    if (!this.#contains(longitude, latitude)) return -1;
    return distanceMeters(this.#centre.longitude, this.#centre.latitude, longitude, latitude);
  }

  /** A point is inside if an odd number of edges cross its parallel to the east of it. */
  #contains(longitude: number, latitude: number): boolean {
    const xs = this.#longitudes;
    const ys = this.#latitudes;
    let crossings = 0;
    for (let to = 0, from = xs.length - 1; to < xs.length; from = to++) {
      if (ys[to] > latitude === ys[from] > latitude) continue;
      if (longitude < xs[to] + ((xs[from] - xs[to]) * (latitude - ys[to])) / (ys[from] - ys[to])) crossings++;
    }
    return crossings % 2 === 1;
  }
}

function extremes(degrees: Float64Array): number[] {
  return [degrees.reduce((a, b) => Math.min(a, b)), degrees.reduce((a, b) => Math.max(a, b))];
}
