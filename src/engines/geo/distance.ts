export interface Point {
  lat: number;
  lon: number;
}

const EARTH_RADIUS_M = 6_371_008.8;

const radians = (angle: number): number => (angle * Math.PI) / 180;

/** The great-circle distance, in whole metres. */
export function metresBetween(from: Point, to: Point): number {
  const northward = Math.sin(radians(to.lat - from.lat) / 2) ** 2;
  const eastward = Math.sin(radians(to.lon - from.lon) / 2) ** 2;
  const haversine = northward + Math.cos(radians(from.lat)) * Math.cos(radians(to.lat)) * eastward;
  return Math.round(2 * EARTH_RADIUS_M * Math.asin(Math.sqrt(Math.min(1, haversine))));
}
