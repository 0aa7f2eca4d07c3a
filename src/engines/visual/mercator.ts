import type { MapBlock, Marker } from './blocks.js';

export const TILE = 256;
const MAX_LATITUDE = 85.0511;
const STREET_ZOOM = 15;

/** A place on the square of the web's maps, from 0 to 1 each way. */
export function project({ lat, lon }: Marker): { x: number; y: number } {
  const sine = Math.sin((Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, lat)) * Math.PI) / 180);
  return { x: lon / 360 + 0.5, y: 0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI) };
}

/** The same meridian, written within 180 degrees of `near`, so that Fiji and Samoa are neighbours. */
export const lonNear = (lon: number, near: number): number => lon - 360 * Math.round((lon - near) / 360);

/** The closest zoom at which a view of this size around the centre shows every marker. */
export function fittingZoom(
  { center, markers }: Pick<MapBlock, 'center' | 'markers'>,
  width: number,
  height: number,
): number {
  const middle = project(center);
  const zoom = markers.reduce((closest, { lat, lon }) => {
    const { x, y } = project({ lat, lon: lonNear(lon, center.lon) });
    const scale = Math.min((width / 2 - 60) / Math.abs(x - middle.x), (height / 2 - 50) / Math.abs(y - middle.y));
    return Math.min(closest, Math.floor(Math.log2(scale / TILE)));
  }, STREET_ZOOM);
  return Math.max(0, zoom || 0);
}

/** A pin whose tip is at the origin. */
export const PIN_PATH = 'M0 0C-3-7-10-12-10-19a10 10 0 0 1 20 0C10-12 3-7 0 0Z';
