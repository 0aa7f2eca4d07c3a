import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { secretFromEnv } from '../../engines/environment.js';
import { serviceUrl } from '../../engines/net/settings.js';
import { defineKind } from '../kind.js';
import { LATITUDE, LONGITUDE } from './wording.js';

const config = z.strictObject({
  api_key_env: z.string().default('YANDEX_RASP_API_KEY').describe('The environment variable that holds the API key.'),
  api_key: z.string().min(1).optional().describe('The key itself. Prefer `api_key_env`.'),
  lang: z.string().default('ru_RU').describe('The language of replies and of station names.'),
  base_url: serviceUrl.default('https://api.rasp.yandex-net.ru/v3.0/').describe('The address of the API.'),
});

const NAME = { type: 'string', maxLength: 200 };

const inputSchema = objectSchema(
  {
    action: { type: 'string', enum: ['station_list', 'search', 'schedule', 'thread', 'nearest_stations'] },
    query: NAME,
    from: NAME,
    to: NAME,
    station: NAME,
    date: { type: 'string', description: 'YYYY-MM-DD' },
    direction: { type: 'string', enum: ['departure', 'arrival'] },
    transport_types: {
      type: 'array',
      items: { type: 'string', enum: ['plane', 'train', 'suburban', 'bus', 'water', 'helicopter'] },
    },
    uid: NAME,
    lat: LATITUDE,
    lng: LONGITUDE,
    distance: { type: 'number', exclusiveMinimum: 0, maximum: 50, description: 'Kilometres. Default 10.' },
    limit: { type: 'integer', minimum: 1, maximum: 100 },
    offset: { type: 'integer', minimum: 0 },
  },
  ['action'],
);

/** The first look-up by name downloads the list of all stations. */
const TIMEOUT_SECS = 120;

export const raspTool = defineKind({
  summary: 'Train, plane, bus and boat timetables from Yandex Schedules.',
  config,
  create({ api_key, api_key_env, lang, base_url }, { runtime }) {
    if (api_key) runtime.secrets.add(api_key);
    return {
      description:
        'Transport timetables from Yandex: station_list {query}, search {from, to}, schedule {station}, thread {uid}, ' +
        `nearest_stations {lat, lng}. Give places by name (in ${lang}) or code. Credit Yandex in your answer.`,
      inputSchema,
      argumentAliases: { lat: ['latitude'], lng: ['lon', 'longitude'] },
      effect: 'read',
      timeoutSecs: TIMEOUT_SECS,
      async run(args, context) {
        const apiKey = api_key ?? secretFromEnv(api_key_env, runtime.secrets);
        const { runAction } = await import('./rasp-actions.js');
        return runAction(args, runtime, { baseUrl: base_url, apiKey, lang }, context);
      },
    };
  },
});
