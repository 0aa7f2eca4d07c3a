import * as z from 'zod';
import { serviceUrl } from '../net/settings.js';

/** The config keys of every kind that geocodes. */
export const geocoderKeys = {
  photon_url: serviceUrl.default('https://photon.komoot.io').describe('The Photon server, which geocodes by default.'),
  nominatim_url: serviceUrl
    .optional()
    .describe('A Nominatim server to geocode with instead. Its usage policy is yours to answer for.'),
  user_agent: z
    .string()
    .regex(/^[ -~]+$/, 'must be plain ASCII text')
    .optional()
    .describe("Names your application to the services. Default: Toolrig's name and version."),
  lang: z.string().optional().describe('The language of place names, such as `en`. Default: the local one.'),
};

export type GeocoderSettings = z.output<z.ZodObject<typeof geocoderKeys>>;

export const OSM_ATTRIBUTION = '© OpenStreetMap contributors';
