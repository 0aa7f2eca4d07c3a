import * as z from 'zod';
import { outside } from '../../core/content.js';
import { ConfigMistake, ToolError } from '../../core/errors.js';
import { objectSchema, type ToolContext } from '../../core/tool.js';
import { geocoderKeys } from '../../engines/geo/settings.js';
import { drawn } from '../../engines/visual/app.js';
import { type MapBlock, type Marker, plural } from '../../engines/visual/blocks.js';
import { fittingZoom, lonNear, project } from '../../engines/visual/mercator.js';
import { configuredTileOrigins, tileOrigins, tileUrl } from '../../engines/visual/tiles.js';
import { defineKind } from '../kind.js';
import { PROVIDERS, providerOf } from './map-providers.js';

interface Spot extends Partial<Marker> {
  place?: string;
}

interface MapArguments extends Spot {
  markers?: Spot[];
  title?: string;
  zoom?: number;
}

const MAX_MARKERS = 1000;
const MAX_GEOCODED = 10;

function isTileTemplate(tile_url: string): boolean {
  const filled = tileUrl({ tile_url }, 0, 0, 0);
  return (
    /^https?:\/\/[^{}]+$/.test(filled) &&
    URL.canParse(filled) &&
    [/\{z\}/, /\{x\}/, /\{-?y\}/].every((part) => part.test(tile_url))
  );
}

const config = z.strictObject({
  provider: z
    .enum(Object.keys(PROVIDERS) as (keyof typeof PROVIDERS)[])
    .default('osm')
    .describe('Whose tiles and link the map has.'),
  tile_url: z
    .string()
    .refine(isTileTemplate, 'must be an address such as https://tiles.example.com/{z}/{x}/{y}.png')
    .optional()
    .describe("Replaces the provider's tiles. Whoever sees the map can read it."),
  attribution: z.string().optional().describe('The credit shown on the map, as plain text.'),
  subdomains: z
    .union([z.string().min(1), z.array(z.coerce.string()).min(1)])
    .optional()
    .describe('The values of `{s}` in `tile_url`. Default: `abc`.'),
  zoom: z
    .int()
    .min(0)
    .max(19)
    .optional()
    .describe('The zoom of a single marker, where the call gives none. Default: 15.'),
  ...geocoderKeys,
});

const spot = {
  place: { type: 'string' },
  lat: { type: 'number', minimum: -90, maximum: 90 },
  lon: { type: 'number', minimum: -180, maximum: 180 },
  label: { type: 'string' },
};

const inputSchema = objectSchema({
  ...spot,
  markers: { type: 'array', items: objectSchema(spot), maxItems: MAX_MARKERS },
  title: { type: 'string' },
  zoom: { type: 'integer', minimum: 0, maximum: 19 },
});

const rounded = (degrees: number): number => Number(degrees.toFixed(6));

/** The middle of the picture that holds all markers, which is not their mean latitude. */
function centerOf(markers: readonly Marker[]): Marker {
  const [first] = markers as [Marker];
  if (markers.length === 1) return { lat: first.lat, lon: first.lon };
  const middle = (values: number[]): number => (Math.min(...values) + Math.max(...values)) / 2;
  const y = middle(markers.map((marker) => project(marker).y));
  const lon = middle(markers.map((marker) => lonNear(marker.lon, first.lon)));
  return { lat: rounded((Math.atan(Math.sinh(Math.PI * (1 - 2 * y))) * 180) / Math.PI), lon: rounded(lonNear(lon, 0)) };
}

function spotsOf({ markers = [], place, lat, lon, label }: MapArguments): Spot[] {
  const spots =
    markers.length > 0 && [place, lat, lon].every((part) => part === undefined)
      ? markers
      : [{ place, lat, lon, label }, ...markers];
  const names = spots.filter((one) => one.lat === undefined || one.lon === undefined);
  if (names.some((one) => !one.place?.trim()))
    throw new ToolError(
      'invalid_arguments',
      'Each marker needs a place, or both lat and lon.',
      'Give `place`, or `lat` and `lon`, or `markers`.',
    );
  if (names.length > MAX_GEOCODED)
    throw new ToolError(
      'too_large',
      `At most ${MAX_GEOCODED} places are looked up for one map.`,
      'Give the others by lat and lon.',
    );
  return spots;
}

export const mapTool = defineKind({
  summary: 'A map with markers, by place name or by coordinates.',
  config,
  create(settings, { runtime }) {
    const { link, ...preset } = providerOf(settings.provider);
    const { tile_url = preset.tile_url, attribution, subdomains } = settings;
    if (!tile_url)
      throw new ConfigMistake(['tile_url'], 'The provider `custom` needs this key.', 'Add it, and an `attribution`.');
    const tiles = {
      tile_url,
      attribution: attribution ?? preset.attribution,
      subdomains: subdomains ?? (settings.tile_url ? undefined : preset.subdomains),
    };
    for (const origin of tileOrigins(tiles)) runtime.use(configuredTileOrigins).add(origin);

    async function locate(
      { place = '', lat, lon, label }: Spot,
      context: ToolContext,
    ): Promise<{ marker: Marker; found?: string }> {
      if (lat !== undefined && lon !== undefined) return { marker: { lat, lon, label: label ?? (place || undefined) } };
      const { Geocoder } = await import('../../engines/geo/geocoder.js');
      const best = await new Geocoder(runtime, settings).locate(place, context);
      return {
        marker: { lat: best.lat, lon: best.lon, label: label ?? best.name },
        found: `${best.display_name} (${best.lat}, ${best.lon})`,
      };
    }

    return {
      ...drawn(runtime),
      description: 'Shows the user a map of a place, of lat and lon, or of several markers.',
      inputSchema,
      effect: 'read',
      async run(args: MapArguments, context) {
        const located = [];
        for (const one of spotsOf(args)) located.push(await locate(one, context));
        const markers = located.map(({ marker }) => marker);
        const center = centerOf(markers);
        const zoom = args.zoom ?? (markers.length === 1 ? settings.zoom : undefined);
        const url = link(center, zoom ?? fittingZoom({ center, markers }, 720, 420), markers);
        const block: MapBlock = { type: 'map', title: args.title, center, zoom, markers, ...tiles, link: url };
        // The model must see what a name was taken to mean, since many places share one.
        const found = outside(located.flatMap((one) => one.found ?? []).join('\n'));
        return {
          content: [`Showing a map with ${plural(markers.length, 'marker')}: ${url}`, found],
          data: { center, markers, link: url },
          visual: [block],
        };
      },
    };
  },
});
