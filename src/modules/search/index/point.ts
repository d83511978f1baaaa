import { COLUMNS, type Point, ROWS } from '../../../commands/geo/geohash.ts';
import { parseNumber } from '../aggregate/value.ts';
import { trimmed } from '../text/folding.ts';

const MAX_POINT_BYTES = 128;

export function isOnEarth({ longitude, latitude }: Point): boolean {
  return Math.abs(longitude) <= COLUMNS.limit && Math.abs(latitude) <= ROWS.limit;
}

/** Reads "longitude,latitude", in which a space may stand for the comma. */
export function parsePoint(text: string): Point | undefined {
  const parts = text.length > MAX_POINT_BYTES ? [] : trimmed(text).split(/ *, *| +/);
  const [longitude, latitude] = parts.map((part) => parseNumber(part) ?? NaN);
  return parts.length === 2 && isOnEarth({ longitude, latitude }) ? { longitude, latitude } : undefined;
}
