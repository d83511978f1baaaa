/** The radius that Redis gives the Earth. */
export const EARTH_RADIUS_METERS = 6372797.560856;
export const RADIANS_PER_DEGREE = Math.PI / 180;

/** A circle or a box, by how far it reaches from its centre. */
export interface Shape {
  readonly isBox: boolean;
  readonly halfWidthMeters: number;
  readonly halfHeightMeters: number;
  /** The unit that it was given in, and that distances are reported in. */
  readonly unitMeters: number;
}

/** The distance along a meridian. */
export function northSouthMeters(fromLatitude: number, toLatitude: number): number {
  return EARTH_RADIUS_METERS * Math.abs(toLatitude * RADIANS_PER_DEGREE - fromLatitude * RADIANS_PER_DEGREE);
}

/** The distance along a great circle, by the haversine formula. */
export function distanceMeters(
  fromLongitude: number,
  fromLatitude: number,
  toLongitude: number,
  toLatitude: number,
): number {
  if (fromLongitude === toLongitude) return northSouthMeters(fromLatitude, toLatitude);
  const from = fromLatitude * RADIANS_PER_DEGREE;
  const to = toLatitude * RADIANS_PER_DEGREE;
  const across = Math.sin((toLongitude * RADIANS_PER_DEGREE - fromLongitude * RADIANS_PER_DEGREE) / 2);
  const along = Math.sin((to - from) / 2);
  const haversine = along * along + Math.cos(from) * Math.cos(to) * across * across;
  // Between opposite points, rounding can carry it past 1.
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.sqrt(Math.min(haversine, 1)));
}
