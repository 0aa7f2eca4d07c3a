import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { tagsOf } from '../../engines/geo/categories.js';
import type { Point } from '../../engines/geo/distance.js';
import { Geocoder, type Place } from '../../engines/geo/geocoder.js';
import { findNearby } from '../../engines/geo/overpass.js';
import { OSM_ATTRIBUTION as attribution } from '../../engines/geo/settings.js';
import type { Runtime } from '../../engines/runtime.js';
import type { GeoConfig } from './geo-tool.js';
import { line } from './wording.js';

interface GeoArguments extends Partial<Point> {
  query?: string;
  address?: string;
  q?: string;
  place?: string;
  category?: string;
  radius?: number;
  limit?: number;
}

interface Scope {
  runtime: Runtime;
  settings: GeoConfig;
  context: ToolContext;
}

const missing = (what: string): ToolError =>
  new ToolError('invalid_arguments', `This needs ${what}.`, `Call again with ${what}.`);

const coordinates = ({ lat, lon }: Point): string => `lat ${Number(lat.toFixed(6))}, lon ${Number(lon.toFixed(6))}`;

const describe = (place: Place): string => line(place.display_name, place.type, coordinates(place));

async function geocode(args: GeoArguments, { runtime, settings, context }: Scope): Promise<ToolOutput> {
  const query = (args.query ?? args.address ?? args.place ?? args.q)?.trim();
  if (!query) throw missing('a query');
  const results = await new Geocoder(runtime, settings).search(query, args.limit ?? 5, context);
  const found =
    results.length > 0
      ? outside(results.map(describe).join('\n'))
      : 'No place matches. Add the town, or check the spelling.';
  return { content: [found, attribution], data: { query, count: results.length, results, attribution } };
}

async function reverse({ lat, lon }: GeoArguments, { runtime, settings, context }: Scope): Promise<ToolOutput> {
  if (lat === undefined || lon === undefined) throw missing('lat and lon');
  const place = await new Geocoder(runtime, settings).reverse({ lat, lon }, context);
  const results = place ? [place] : [];
  return {
    content: [place ? outside(describe(place)) : `No address is known at ${coordinates({ lat, lon })}.`, attribution],
    data: { count: results.length, results, attribution },
  };
}

async function centerOf(
  { lat, lon, place }: GeoArguments,
  { runtime, settings, context }: Scope,
): Promise<Point & Partial<Place>> {
  if (lat !== undefined && lon !== undefined) return { lat, lon };
  if (!place?.trim()) throw missing('lat and lon, or a place');
  return new Geocoder(runtime, settings).locate(place, context);
}

async function places(args: GeoArguments, scope: Scope): Promise<ToolOutput> {
  const { category, radius = 2000, limit = 10 } = args;
  if (!category?.trim()) throw missing('a category');
  const { overpass_url: url, user_agent: userAgent, lang } = scope.settings;
  const center = await centerOf(args, scope);
  const { tags, isGuess } = tagsOf(category);
  const all = await findNearby(
    scope.runtime,
    { url, userAgent, lang, tags, center, radiusMetres: radius },
    scope.context,
  );
  const results = all.slice(0, limit);
  const lines = results.map((place) =>
    line(
      place.name ?? '(no name)',
      `${place.distance_m} m`,
      place.address,
      coordinates(place),
      place.opening_hours,
      place.phone,
      place.website,
    ),
  );
  const searched = tags.map((tag) => tag.join('=')).join(' or ');
  const rest = all.length > limit ? ` These are the nearest ${limit}; raise limit for more.` : '';
  const remedy = isGuess
    ? ' The category is unknown and was taken for a kind of shop, so there may still be such places. Give an OSM tag, such as amenity=theatre.'
    : ' Try a larger radius.';
  const advice = all.length === 0 ? remedy : '';
  return {
    content: [
      `${all.length} found for ${searched} within ${radius} m of ${coordinates(center)}.${rest}${advice}`,
      outside([...(center.display_name ? [`Around: ${center.display_name}`] : []), ...lines].join('\n')),
      attribution,
    ],
    data: { category, center, radius, total: all.length, count: results.length, results, attribution },
  };
}

export const GEO_OPERATIONS = { geocode, reverse, places };
