import { clip } from '../../core/content.js';
import { Deadline } from '../../core/deadline.js';
import { OSM_ATTRIBUTION } from '../geo/settings.js';
import { cached } from '../net/cache.js';
import { headerOf } from '../net/http.js';
import { net } from '../net/net.js';
import type { Runtime } from '../runtime.js';
import { type MapBlock, OSM_TILES, plural } from './blocks.js';
import { pixelsWide } from './lettering.js';
import { fittingZoom, lonNear, PIN_PATH, project, TILE } from './mercator.js';
import { LIGHT } from './palette.js';
import { BOLD, framed, label, TEXT_SIZE, WIDTH } from './svg.js';
import { configuredTileOrigins, tileUrl } from './tiles.js';

const HEIGHT = 420;
const TILES_WITHIN_MS = 4000;
/** What OpenStreetMap's tile policy asks of a client that does not read cache headers. */
const CACHE_MS = 7 * 24 * 60 * 60_000;
/** Hides the seam between scaled tiles. */
const OVERLAP = 0.5;
const HALO = 'stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke"';

/** The tile as a data URL, or nothing: a map without its background still shows how the markers lie. */
async function fetchTile(
  runtime: Runtime,
  user: string,
  address: string,
  deadline: Deadline,
): Promise<string | undefined> {
  try {
    const url = new URL(address);
    const trustedOrigin = runtime.use(configuredTileOrigins).has(url.origin) ? url.origin : undefined;
    const request = { url, trustedOrigin, maxBytes: 1024 * 1024 };
    const response = await cached(runtime, request, { user, ttlMs: CACHE_MS }, () =>
      runtime.use(net).request(request, deadline),
    );
    const type = /^image\/(?:png|jpeg|gif)/.exec(headerOf(response, 'content-type') ?? '')?.[0];
    return response.status === 200 && type ? `data:${type};base64,${response.body.toString('base64')}` : undefined;
  } catch {
    return undefined;
  }
}

const span = (from: number, length: number): number[] =>
  Array.from(
    { length: Math.ceil((from + length) / TILE) - Math.floor(from / TILE) },
    (_, index) => Math.floor(from / TILE) + index,
  );

interface Pin {
  x: number;
  y: number;
  name?: string;
}

/** Each pin's name under it, moved in from the edge, unless it would touch an earlier name. */
function namesOf(pins: readonly Pin[]): string[] {
  const placed: { x: number; y: number; half: number }[] = [];
  return pins.flatMap(({ x: tip, y, name }) => {
    if (!name || tip < 0 || tip > WIDTH || y < 0 || y > HEIGHT) return [];
    const text = clip(name, 40);
    const half = pixelsWide(text, TEXT_SIZE * BOLD) / 2 + 4;
    const x = Math.round(Math.max(half, Math.min(WIDTH - half, tip)));
    if (placed.some((other) => Math.abs(other.y - y) < 16 && Math.abs(other.x - x) < other.half + half)) return [];
    placed.push({ x, y, half });
    return label(text, x, y + 15, `text-anchor="middle" font-weight="700" ${HALO}`);
  });
}

export async function mapSvg(block: MapBlock, runtime: Runtime, user: string): Promise<string> {
  const zoom = Math.round(block.zoom ?? fittingZoom(block, WIDTH, HEIGHT));
  const count = 2 ** zoom;
  const middle = project(block.center);
  const [left, top] = [
    Math.round(middle.x * count * TILE - WIDTH / 2),
    Math.round(middle.y * count * TILE - HEIGHT / 2),
  ];
  const places = span(top, HEIGHT)
    .filter((y) => y >= 0 && y < count)
    .flatMap((y) => span(left, WIDTH).map((x) => ({ x, y })));
  const source = { tile_url: block.tile_url ?? OSM_TILES, subdomains: block.subdomains };
  const deadline = new Deadline(TILES_WITHIN_MS);
  const images = await Promise.all(
    places.map(({ x, y }) =>
      fetchTile(runtime, user, tileUrl(source, zoom, ((x % count) + count) % count, y), deadline),
    ),
  ).finally(() => deadline.dispose());

  const tiles = places.map(({ x, y }, index) => {
    const box = `x="${x * TILE - left}" y="${y * TILE - top}" width="${TILE + OVERLAP}" height="${TILE + OVERLAP}"`;
    return images[index]
      ? `<image ${box} href="${images[index]}"/>`
      : `<rect ${box} fill="${LIGHT.grid}" stroke="#fff"/>`;
  });
  const pins = block.markers.map(({ lat, lon, label: name }): Pin => {
    const { x, y } = project({ lat, lon: lonNear(lon, block.center.lon) });
    return { x: Math.round(x * count * TILE - left), y: Math.round(y * count * TILE - top), name };
  });
  const shape = `<path d="${PIN_PATH}" fill="${LIGHT.series[0]}" stroke="#fff" stroke-width="1.5"/><circle cy="-19" r="3.5" fill="#fff"/>`;
  const shapes = pins.map(({ x, y }) => `<g transform="translate(${x} ${y})">${shape}</g>`);
  const names = namesOf(pins);
  const attribution = block.attribution ?? (block.tile_url ? '' : OSM_ATTRIBUTION);
  const credit = label(attribution, WIDTH - 6, HEIGHT - 6, `text-anchor="end" font-size="11" ${HALO}`);
  const missing = images.includes(undefined) ? 'The map tiles could not all be loaded.' : undefined;
  const unnamed = pins.filter(({ name }) => name).length - names.length;
  const crowded = unnamed > 0 ? `There is no room for ${plural(unnamed, 'more name')}.` : undefined;
  const svg = [...tiles, ...shapes, ...names, credit].join('');
  return framed({ width: WIDTH, height: HEIGHT, svg }, block.title, [missing, crowded]);
}
