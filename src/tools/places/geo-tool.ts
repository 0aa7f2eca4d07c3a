import * as z from 'zod';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { geocoderKeys } from '../../engines/geo/settings.js';
import { serviceUrl } from '../../engines/net/settings.js';
import { defineKind } from '../kind.js';
import { LATITUDE, LONGITUDE } from './wording.js';

const config = z.strictObject({
  operation: z
    .enum(['geocode', 'reverse', 'places'])
    .optional()
    .describe('What this tool does. Without it, the model gives an `operation` argument.'),
  ...geocoderKeys,
  overpass_url: serviceUrl
    .default('https://overpass-api.de/api/interpreter')
    .describe('The Overpass server, for `places`.'),
});

export type GeoConfig = z.output<typeof config>;

const QUERY = {
  query: { type: 'string', minLength: 1, maxLength: 500, description: 'An address or the name of a place.' },
};
const POINT = { lat: LATITUDE, lon: LONGITUDE };
const limit = (maximum: number): Record<string, JsonSchema> => ({ limit: { type: 'integer', minimum: 1, maximum } });
const AROUND = {
  category: {
    type: 'string',
    minLength: 1,
    maxLength: 100,
    description: 'Such as pharmacy, cafe, fuel, аптека, or an OSM key=value.',
  },
  ...POINT,
  place: { type: 'string', maxLength: 500, description: 'A name to search around, instead of lat and lon.' },
  radius: { type: 'number', minimum: 1, maximum: 50_000, description: 'Metres. Default 2000.' },
  ...limit(200),
};

const FACES = {
  geocode: {
    description: 'Finds the coordinates of an address or a place.',
    inputSchema: objectSchema({ ...QUERY, ...limit(40) }, ['query']),
  },
  reverse: { description: 'Finds the address at a point.', inputSchema: objectSchema(POINT, ['lat', 'lon']) },
  places: {
    description: 'Finds places of a category nearby, the nearest first.',
    inputSchema: objectSchema(AROUND, ['category']),
  },
};

const ALL_OPERATIONS = {
  description:
    'OpenStreetMap: geocode a query, reverse lat and lon to an address, or find places of a category nearby.',
  inputSchema: objectSchema({ operation: { type: 'string', enum: Object.keys(FACES) }, ...QUERY, ...AROUND }, [
    'operation',
  ]),
};

export const geoTool = defineKind({
  summary: 'Geocoding, reverse geocoding and nearby places, from OpenStreetMap.',
  config,
  create(settings, { runtime, declared }) {
    // An operator who has named the text to geocode otherwise needs no `query` beside it.
    const hasOwnQuery =
      settings.operation === 'geocode' &&
      ['address', 'place', 'q'].some((name) => declared.parameters?.properties?.[name]);
    return {
      ...(settings.operation ? FACES[settings.operation] : ALL_OPERATIONS),
      ...(hasOwnQuery && { inputSchema: objectSchema(limit(40)) }),
      argumentAliases: {
        query: ['address', 'place', 'q'],
        lat: ['latitude'],
        lon: ['lng', 'longitude'],
        radius: ['radius_m'],
      },
      effect: 'read',
      async run(args, context) {
        const { GEO_OPERATIONS } = await import('./geo-operations.js');
        const operation = settings.operation ?? (args.operation as keyof typeof FACES);
        return GEO_OPERATIONS[operation](args, { runtime, settings, context });
      },
    };
  },
});
