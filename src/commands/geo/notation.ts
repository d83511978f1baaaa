import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { formatDouble } from '../../protocol/double-text.ts';
import type { Reply } from '../../protocol/reply.ts';
import { COLUMNS, latitudeOf, longitudeOf, type Point, ROWS } from './geohash.ts';
import type { Shape } from './sphere.ts';

// How points, shapes and distances are written in commands and replies.

export const UNITS = [
  { name: 'm', meters: 1 },
  { name: 'km', meters: 1000 },
  { name: 'ft', meters: 0.3048 },
  { name: 'mi', meters: 1609.34 },
];
const UNKNOWN_UNIT = new CommandError('ERR unsupported unit provided. please use M, KM, FT, MI');
const BAD_RADIUS = new CommandError('ERR need numeric radius');
const BAD_WIDTH = new CommandError('ERR need numeric width');
const BAD_HEIGHT = new CommandError('ERR need numeric height');
const NEGATIVE_RADIUS = new CommandError('ERR radius cannot be negative');
const NEGATIVE_SIDE = new CommandError('ERR height or width cannot be negative');

const DISTANCE_PLACES = 4;

export function pointAt(args: Args, index: number): Point {
  const longitude = args.double(index);
  const latitude = args.double(index + 1);
  if (Math.abs(longitude) <= COLUMNS.limit && Math.abs(latitude) <= ROWS.limit) return { longitude, latitude };
  throw new CommandError(`ERR invalid longitude,latitude pair ${sixPlaces(longitude)},${sixPlaces(latitude)}`);
}

export function unitMetersAt(args: Args, index: number): number {
  for (const { name, meters } of UNITS) if (args.is(index, name)) return meters;
  throw UNKNOWN_UNIT;
}

/** Reads "radius unit". */
export function circleAt(args: Args, index: number): Shape {
  const radius = args.double(index, BAD_RADIUS);
  if (radius < 0) throw NEGATIVE_RADIUS;
  return shapeOf(false, radius, radius, unitMetersAt(args, index + 1));
}

/** Reads "width height unit". */
export function boxAt(args: Args, index: number): Shape {
  const width = args.double(index, BAD_WIDTH);
  const height = args.double(index + 1, BAD_HEIGHT);
  if (width < 0 || height < 0) throw NEGATIVE_SIDE;
  return shapeOf(true, width / 2, height / 2, unitMetersAt(args, index + 2));
}

export function replyDistance(reply: Reply, distance: number): void {
  reply.bulkFixed(distance, DISTANCE_PLACES);
}

export function replyPosition(reply: Reply, score: number): void {
  reply.array(2);
  reply.double(longitudeOf(score));
  reply.double(latitudeOf(score));
}

function shapeOf(isBox: boolean, halfWidth: number, halfHeight: number, unitMeters: number): Shape {
  // A negative zero would turn the grid's estimate upside down.
  const halfWidthMeters = Math.abs(halfWidth * unitMeters);
  return { isBox, halfWidthMeters, halfHeightMeters: halfHeight * unitMeters, unitMeters };
}

/** As C's "%f" prints it. */
function sixPlaces(value: number): string {
  if (!Number.isFinite(value)) return formatDouble(value);
  if (Object.is(value, -0)) return '-0.000000';
  return Number.isInteger(value) ? `${BigInt(value)}.000000` : value.toFixed(6);
}
