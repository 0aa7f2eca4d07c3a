import * as z from 'zod';
import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { HttpResponse } from '../net/http.js';
import type { Runtime } from '../runtime.js';
import type { Tag } from './categories.js';
import { metresBetween, type Point } from './distance.js';
import { readReply } from './reply.js';
import { askService, type GeoCall } from './service.js';

export interface NearbyPlace extends Point {
  name?: string;
  distance_m: number;
  address?: string;
  opening_hours?: string;
  phone?: string;
  website?: string;
}

export interface NearbySearch {
  url: string;
  userAgent?: string;
  lang?: string;
  tags: readonly Tag[];
  center: Point;
  radiusMetres: number;
}

const CACHE_MS = 60 * 60_000;
const QUERY_TIMEOUT_SECS = 25;

const point = z.object({ lat: z.number(), lon: z.number() });
const element = point
  .partial()
  .extend({ center: point.optional(), tags: z.record(z.string(), z.string()).default({}) });
const reply = z.object({ elements: z.array(element), remark: z.string().optional() });

type Element = z.output<typeof element>;

/** It sets no count: Overpass does not sort by distance, so a capped reply could lack the nearest. */
function queryFor({ tags, center, radiusMetres }: NearbySearch): string {
  // Overpass QL reads no exponent, and escapes strings as JSON does.
  const around = [radiusMetres, center.lat, center.lon]
    .map((value) => value.toFixed(7).replace(/\.?0+$/, ''))
    .join(',');
  const clauses = tags.map(([key, value]) => `nwr[${JSON.stringify(key)}=${JSON.stringify(value)}](around:${around});`);
  return `[out:json][timeout:${QUERY_TIMEOUT_SECS}];(${clauses.join('')});out center;`;
}

function read(response: HttpResponse): Element[] {
  const { elements, remark } = readReply(response, reply, 'Overpass');
  if (!remark) return elements;
  throw new ToolError(
    'service_failed',
    'Overpass did not finish the search.',
    'Use a smaller radius, or try again later.',
    {
      detail: outside(remark),
    },
  );
}

function placesOf({ tags, center, ...own }: Element, search: NearbySearch): NearbyPlace[] {
  const { lat, lon } = center ?? own;
  if (lat === undefined || lon === undefined) return [];
  const street = [tags['addr:street'], tags['addr:housenumber']].filter(Boolean).join(' ');
  return [
    {
      name: tags[`name:${search.lang}`] ?? tags.name ?? tags.brand ?? tags.operator,
      lat,
      lon,
      distance_m: metresBetween(search.center, { lat, lon }),
      address: [street, tags['addr:city']].filter(Boolean).join(', ') || undefined,
      opening_hours: tags.opening_hours,
      phone: tags.phone ?? tags['contact:phone'],
      website: tags.website ?? tags['contact:website'],
    },
  ];
}

/** Every place with one of the tags around a point, the nearest first. */
export async function findNearby(runtime: Runtime, search: NearbySearch, call: GeoCall): Promise<NearbyPlace[]> {
  const url = new URL(search.url);
  if (url.pathname === '/') url.pathname = '/api/interpreter';
  const request = {
    url,
    userAgent: search.userAgent,
    method: 'POST',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ data: queryFor(search) }).toString(),
  };
  const elements = await askService(runtime, request, { gapMs: 0, cacheMs: CACHE_MS, read }, call);
  return elements.flatMap((found) => placesOf(found, search)).sort((a, b) => a.distance_m - b.distance_m);
}
