import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { SHARED } from '../../core/store.js';
import type { Engine } from '../runtime.js';
import type { RaspClient } from './client.js';
import { stationsReply } from './replies.js';

/** A station or a settlement. */
export interface Stop {
  code: string;
  title: string;
  /** The settlement, region and country around it. */
  location?: string;
  /** `settlement`, or the API's word, such as `train_station`. */
  station_type?: string;
  transport_type?: string;
}

/** What a name was taken to mean, and what else it could mean. */
export interface Resolved {
  stop: Stop;
  others: Stop[];
}

type StoredStation = [code: string, title: string, stationType: string, transportType: string];
type StoredSettlement = [code: string, title: string, area: string, stations: StoredStation[]];

interface StoredList {
  expiresAt: number;
  settlements: StoredSettlement[];
}

interface Entry {
  stop: Stop;
  name: string;
  /** A settlement's stations. */
  stations?: Entry[];
  /** The number of stations in the settlement, which tells a capital from a village of the same name. */
  size: number;
}

const KEPT_MS = 7 * 24 * 60 * 60_000;
const MAX_OTHERS = 8;

const fold = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll('ё', 'е')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

export const codeIn = (text: string): string | undefined => /^[cs]\d+$/i.exec(text.trim())?.[0].toLowerCase();

export const describeStop = ({ title, code, location }: Stop): string =>
  `${title} (${[code, location].filter(Boolean).join(', ')})`;

/** The first few, and a count of the rest. */
export function describeStops(stops: readonly Stop[]): string[] {
  const rest = stops.length > MAX_OTHERS ? [`and ${stops.length - MAX_OTHERS} more`] : [];
  return [...stops.slice(0, MAX_OTHERS).map(describeStop), ...rest];
}

function entriesOf([code, title, area, listed]: StoredSettlement): Entry[] {
  const size = title ? listed.length : 0;
  const location = [title, area].filter(Boolean).join(', ');
  const stations = listed.map(([stationCode, name, station_type, transport_type]) => ({
    stop: { code: stationCode, title: name, location, station_type, transport_type },
    name: fold(name),
    size,
  }));
  const stop = { code, title, location: area, station_type: 'settlement' };
  return code && title ? [{ stop, name: fold(title), stations, size }, ...stations] : stations;
}

/** A railway terminal, then any railway station, an airport or a bus station, a platform, a bus stop. */
function standing({ stop }: Entry): number {
  if (stop.station_type === 'train_station') return 4;
  if (stop.station_type === 'station' && stop.transport_type === 'train') return 3;
  if (stop.station_type === 'airport' || stop.station_type === 'bus_station') return 2;
  return stop.transport_type === 'train' ? 1 : 0;
}

const bySize = (a: Entry, b: Entry): number => b.size - a.size;
const byStanding = (a: Entry, b: Entry): number => standing(b) - standing(a) || bySize(a, b);

/** The API has no search by name, so names are looked up in its list of all stations. */
export class StationIndex {
  private readonly entries: Entry[];

  constructor(settlements: readonly StoredSettlement[]) {
    this.entries = settlements.flatMap(entriesOf);
  }

  /** Whole names first, then settlements before stations. */
  search(query: string): Stop[] {
    const wanted = fold(query);
    const rank = ({ name, stations }: Entry): number => (name === wanted ? 2 : 0) + (stations ? 1 : 0);
    return this.matching(query)
      .sort((a, b) => rank(b) - rank(a) || byStanding(a, b))
      .map(({ stop }) => stop);
  }

  /** One end of a journey: a settlement where the name is one, else a station. */
  endpoint(name: string): Resolved {
    const towns = this.named(name).filter((entry) => entry.stations);
    return towns.length > 0 ? choose(name, towns, bySize) : this.station(name, []);
  }

  /** A station by its own name or its settlement's, among those that serve one of `transportTypes`. */
  station(name: string, transportTypes: readonly string[]): Resolved {
    const served = transportTypes.map((type) => (type === 'suburban' ? 'train' : type));
    const serves = ({ stop, stations }: Entry): boolean =>
      !stations && (served.length === 0 || served.includes(stop.transport_type ?? ''));
    const named = this.named(name);
    const towns = named.filter((entry) => entry.stations).sort(bySize);
    if (towns.length > 0) choose(name, towns, bySize);
    const ofTown = towns[0]?.stations
      ?.filter(serves)
      .sort((a, b) => byStanding(a, b) || Number(named.includes(b)) - Number(named.includes(a)));
    if (ofTown?.[0])
      return {
        stop: ofTown[0].stop,
        others: ofTown
          .slice(1)
          .filter(standing)
          .map(({ stop }) => stop),
      };
    const exact = named.filter(serves);
    const candidates = exact.length > 0 ? exact : this.matching(name).filter(serves);
    if (candidates.length === 0 && named.length > 0) {
      const message = `"${clip(name, 100)}" has no station${served.length > 0 ? ` for ${transportTypes.join(' or ')}` : ''}.`;
      throw new ToolError('not_found', message, 'Look for one nearby with the nearest_stations action.');
    }
    return choose(name, candidates, byStanding);
  }

  /** Those with this code or whole name. A region or a country may follow a comma. */
  private named(text: string): Entry[] {
    const code = codeIn(text);
    if (code) return this.entries.filter(({ stop }) => stop.code === code);
    const whole = fold(text);
    const [name = '', ...around] = text.split(',').map(fold);
    const liesIn = ({ stop }: Entry): boolean => around.every((area) => fold(stop.location ?? '').includes(area));
    return this.entries.filter((entry) => entry.name === whole || (entry.name === name && liesIn(entry)));
  }

  /** Those whose name holds a word of the query, and whose name and location together hold them all. */
  private matching(query: string): Entry[] {
    const words = fold(query).split(' ').filter(Boolean);
    return this.entries.filter(({ name, stop }) => {
      if (!words.some((word) => name.includes(word))) return false;
      const whole = `${name} ${fold(stop.location ?? '')}`;
      return words.every((word) => whole.includes(word));
    });
  }
}

/** The best of the candidates. A tie is the caller's to settle. */
function choose(name: string, candidates: Entry[], order: (a: Entry, b: Entry) => number): Resolved {
  const [best, second] = candidates.sort(order);
  const stops = candidates.map(({ stop }) => stop);
  if (!best) {
    const hint = 'Look for it with the station_list action, in the language of the timetable.';
    throw new ToolError('not_found', `No station or settlement matches "${clip(name, 100)}".`, hint);
  }
  if (second && order(best, second) === 0) {
    throw new ToolError(
      'ambiguous',
      `"${clip(name, 100)}" could be ${candidates.length} places.`,
      'Call again with the code of one.',
      {
        detail: outside(describeStops(stops).join('\n')),
      },
    );
  }
  return { stop: best.stop, others: stops.slice(1) };
}

async function download(client: RaspClient): Promise<StoredSettlement[]> {
  const { countries } = await client.get('stations_list', {}, stationsReply);
  return countries.flatMap((country) =>
    country.regions.flatMap((region) =>
      region.settlements.map(({ codes, title, stations }): StoredSettlement => {
        const coded = stations.flatMap(({ codes: own, ...station }): StoredStation[] =>
          own?.yandex_code
            ? [[own.yandex_code, station.title ?? '', station.station_type ?? '', station.transport_type ?? '']]
            : [],
        );
        return [codes?.yandex_code ?? '', title ?? '', [region.title, country.title].filter(Boolean).join(', '), coded];
      }),
    ),
  );
}

const loadedIndexes: Engine<Map<string, { index: StationIndex; expiresAt: number }>> = () => new Map();

/** The list is public and large, so all users and processes share one copy for a week. */
export async function stationIndex(client: RaspClient): Promise<StationIndex> {
  const { runtime, access, call } = client;
  const key = `${access.lang} ${access.baseUrl}`;
  const loaded = runtime.use(loadedIndexes);
  const lists = runtime.store.collection<StoredList>(SHARED, 'rasp-stations');
  const inMemory = (): StationIndex | undefined =>
    (loaded.get(key)?.expiresAt ?? 0) > Date.now() ? loaded.get(key)?.index : undefined;
  const load = async (): Promise<StationIndex> => {
    let list = await lists.get(key);
    if (!list) {
      list = { settlements: await download(client), expiresAt: Date.now() + KEPT_MS };
      await lists.set(key, list, { ttlMs: KEPT_MS });
    }
    const index = new StationIndex(list.settlements);
    loaded.set(key, { index, expiresAt: list.expiresAt });
    return index;
  };
  return inMemory() ?? runtime.store.exclusive(`rasp ${key}`, async () => inMemory() ?? load(), call.signal);
}
