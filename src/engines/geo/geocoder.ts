import * as z from 'zod';
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { HttpResponse } from '../net/http.js';
import type { Runtime } from '../runtime.js';
import type { Point } from './distance.js';
import { degrees, readReply } from './reply.js';
import { askService, endpointUrl, type GeoCall } from './service.js';
import type { GeocoderSettings } from './settings.js';

export interface Place extends Point {
  name: string;
  /** The name with its whole address. */
  display_name: string;
  /** OpenStreetMap's word for what it is, such as `city` or `pharmacy`. */
  type?: string;
}

type Lookup = { q: string; limit: number } | Point;

const CACHE_MS = 24 * 60 * 60_000;
const ENDPOINTS = /\/(?:api|search|reverse)$/;
/** The public Photon server refuses every other language. */
const PHOTON_LANGUAGES = ['de', 'en', 'fr'];

const photonPlace = z
  .object({
    geometry: z.object({ coordinates: z.tuple([degrees, degrees], z.number()) }),
    properties: z.record(z.string(), z.unknown()),
  })
  .transform(({ geometry, properties }): Place => {
    const text = (key: string): string => (typeof properties[key] === 'string' ? properties[key] : '');
    const street = `${text('street')} ${text('housenumber')}`.trim();
    const larger = ['district', 'city', 'state', 'postcode', 'country'].map(text);
    const parts = [...new Set([text('name'), street, ...larger].filter(Boolean))];
    const [lon, lat] = geometry.coordinates;
    return { name: parts[0] ?? '', display_name: parts.join(', '), lat, lon, type: text('osm_value') || undefined };
  });

const photonReply = z.object({ features: z.array(photonPlace) }).transform(({ features }) => features);

const nominatimPlace = z
  .object({
    lat: degrees,
    lon: degrees,
    display_name: z.string(),
    name: z.string().nullish(),
    type: z.string().optional(),
  })
  .transform((place): Place => ({ ...place, name: place.name || place.display_name }));

const nominatimReply = z.union([
  z.array(nominatimPlace),
  nominatimPlace.transform((place) => [place]),
  z.object({ error: z.literal('Unable to geocode') }).transform((): Place[] => []),
]);

/** Names to coordinates and back: by Photon, or by Nominatim where the operator has chosen it. */
export class Geocoder {
  constructor(
    private readonly runtime: Runtime,
    private readonly settings: GeocoderSettings,
  ) {}

  /** The best matches first. */
  async search(query: string, limit: number, call: GeoCall): Promise<Place[]> {
    return (await this.lookUp({ q: query, limit }, call)).slice(0, limit);
  }

  /** The best match. Throws if there is none. */
  async locate(query: string, call: GeoCall): Promise<Place> {
    const [place] = await this.search(query, 1, call);
    if (place) return place;
    const hint = 'Add the town or the country, check the spelling, or give lat and lon.';
    throw new ToolError('not_found', `No place matches "${clip(query, 200)}".`, hint);
  }

  async reverse({ lat, lon }: Point, call: GeoCall): Promise<Place | undefined> {
    return (await this.lookUp({ lat, lon }, call))[0];
  }

  private lookUp(lookup: Lookup, call: GeoCall): Promise<Place[]> {
    const { nominatim_url, photon_url, lang, user_agent: userAgent } = this.settings;
    const isSearch = 'q' in lookup;
    const service = nominatim_url
      ? {
          name: 'Nominatim',
          base: nominatim_url,
          path: isSearch ? 'search' : 'reverse',
          query: { format: 'jsonv2', 'accept-language': lang },
          reply: nominatimReply,
          gapMs: 1000,
        }
      : {
          name: 'Photon',
          base: photon_url,
          path: isSearch ? 'api' : 'reverse',
          query: { lang: PHOTON_LANGUAGES.find((known) => lang?.toLowerCase().startsWith(known)) },
          reply: photonReply,
          gapMs: 0,
        };
    const url = endpointUrl(service.base, service.path, { ...lookup, ...service.query }, ENDPOINTS);
    const read = (response: HttpResponse): Place[] => readReply<Place[]>(response, service.reply, service.name);
    return askService(this.runtime, { url, userAgent }, { gapMs: service.gapMs, cacheMs: CACHE_MS, read }, call);
  }
}
