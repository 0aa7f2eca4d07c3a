import { outside } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Arguments, Cancellation, ToolOutput } from '../../core/tool.js';
import { type RaspAccess, RaspClient } from '../../engines/rasp/client.js';
import { nearestReply, scheduleReply, searchReply, type Trip, threadReply } from '../../engines/rasp/replies.js';
import { codeIn, describeStop, describeStops, type Resolved, stationIndex } from '../../engines/rasp/stations.js';
import type { Runtime } from '../../engines/runtime.js';
import { readDate } from '../../engines/values/dates.js';
import { line } from './wording.js';

interface RaspArguments {
  query: string;
  from: string;
  to: string;
  station: string;
  uid: string;
  lat: number;
  lng: number;
  date?: string;
  direction?: string;
  transport_types?: string[];
  distance?: number;
  limit: number;
  offset: number;
}

interface Findings {
  heading: string[];
  lines: string[];
  /** How many there are on all pages. */
  total?: number;
  /** How many of the lines belong to this page, if not all. */
  paged?: number;
  data: Record<string, unknown>;
}

interface Action {
  needs: (keyof RaspArguments)[];
  /** What the model should know when nothing is found. */
  ifNone?: string;
  run(args: RaspArguments, client: RaspClient): Promise<Findings>;
}

/** The API's terms require this notice and link beside its data. */
const ATTRIBUTION =
  'Данные предоставлены сервисом Яндекс.Расписания (data from Yandex Schedules): https://rasp.yandex.ru/';
const MAX_NEAREST = 50;
/** A station's schedule has the first two, and a search the others. */
const BOARDING = [
  'platform',
  'terminal',
  'departure_platform',
  'departure_terminal',
  'arrival_platform',
  'arrival_terminal',
] as const;

const filters = ({ date, transport_types, limit, offset }: RaspArguments): Record<string, unknown> => ({
  date,
  transport_types: transport_types?.join(',') || undefined,
  limit,
  offset,
});

const asCode = (code: string): Resolved => ({ stop: { code, title: code }, others: [] });

function describeChoice(label: string, { stop, others }: Resolved): string {
  const chosen = stop.location === undefined ? stop.code : describeStop(stop);
  return `${label}: ${chosen}${others.length > 0 ? `. Not included: ${describeStops(others).join('; ')}` : ''}`;
}

function describeTrip({ thread, from, to, duration, ...trip }: Trip): string {
  const interval = thread?.interval;
  return line(
    trip.departure && `dep ${trip.departure}`,
    trip.arrival && `arr ${trip.arrival}`,
    interval && `${interval.density}, ${interval.begin_time} to ${interval.end_time}`,
    duration && `${Math.round(duration / 60)} min`,
    [thread?.transport_type, thread?.number, thread?.title].filter(Boolean).join(' '),
    from && to && `${from.title} → ${to.title}`,
    thread?.carrier?.title,
    trip.days,
    trip.except_days && `except ${trip.except_days}`,
    ...BOARDING.map((key) => trip[key] && `${key.replace('_', ' ')} ${trip[key]}`),
    thread?.uid && `uid ${thread.uid}`,
  );
}

const ACTIONS: Record<string, Action> = {
  station_list: {
    needs: ['query'],
    ifNone: 'Write the name as the timetable does, in its language.',
    async run({ query, limit, offset }, client) {
      const all = (await stationIndex(client)).search(query);
      const stations = all.slice(offset, offset + limit);
      const lines = stations.map((stop) =>
        line(stop.code, stop.title, stop.station_type, stop.transport_type, stop.location),
      );
      return { heading: [], lines, total: all.length, data: { stations } };
    },
  },
  search: {
    needs: ['from', 'to'],
    ifNone: 'Only direct trips are searched: try another date, or a change at a larger town.',
    async run(args, client) {
      const resolve = async (name: string): Promise<Resolved> => {
        const code = codeIn(name);
        return code ? asCode(code) : (await stationIndex(client)).endpoint(name);
      };
      const [from, to] = [await resolve(args.from), await resolve(args.to)];
      const query = { from: from.stop.code, to: to.stop.code, ...filters(args) };
      const { segments, interval_segments, pagination } = await client.get('search', query, searchReply);
      return {
        heading: [describeChoice('From', from), describeChoice('To', to)],
        lines: [...segments, ...interval_segments].map(describeTrip),
        total: pagination?.total,
        paged: segments.length,
        data: { from: from.stop, to: to.stop, segments, interval_segments },
      };
    },
  },
  schedule: {
    needs: ['station'],
    async run(args, client) {
      const code = codeIn(args.station);
      const station = code?.startsWith('s')
        ? asCode(code)
        : (await stationIndex(client)).station(args.station, args.transport_types ?? []);
      // The API's own `direction` is a commuter line.
      const query = { station: station.stop.code, event: args.direction ?? 'departure', ...filters(args) };
      const { schedule, interval_schedule, pagination } = await client.get('schedule', query, scheduleReply);
      return {
        heading: [describeChoice('Station', station)],
        lines: [...schedule, ...interval_schedule].map(describeTrip),
        total: pagination?.total,
        paged: schedule.length,
        data: { station: station.stop, schedule, interval_schedule },
      };
    },
  },
  thread: {
    needs: ['uid'],
    async run({ uid, date }, client) {
      const thread = await client.get('thread', { uid, date }, threadReply);
      const lines = thread.stops.map(({ station, arrival, departure, platform }) =>
        line(station.code, station.title, arrival && `arr ${arrival}`, departure && `dep ${departure}`, platform),
      );
      const heading = [describeTrip({ thread, days: thread.days, except_days: thread.except_days })];
      return { heading, lines, data: thread };
    },
  },
  nearest_stations: {
    needs: ['lat', 'lng'],
    ifNone: 'Try a larger distance.',
    async run(args, client) {
      const { lat, lng, distance = 10, limit } = args;
      const query = {
        lat,
        lng,
        distance,
        ...filters({ ...args, date: undefined, limit: Math.min(limit, MAX_NEAREST) }),
      };
      const { stations, pagination } = await client.get('nearest_stations', query, nearestReply);
      stations.sort((a, b) => a.distance - b.distance);
      const lines = stations.map((stop) =>
        line(stop.code, stop.title, `${stop.distance.toFixed(2)} km`, stop.station_type, stop.transport_type),
      );
      return { heading: [], lines, total: pagination?.total, data: { stations } };
    },
  },
};

function dayOf(date: unknown): string | undefined {
  try {
    return date ? readDate(String(date)).slice(0, 10) : undefined;
  } catch (error) {
    throw new ToolError('invalid_arguments', `date: ${messageOf(error).split(';')[0]}.`, 'Give it as YYYY-MM-DD.');
  }
}

export async function runAction(
  given: Arguments,
  runtime: Runtime,
  access: RaspAccess,
  call: Cancellation,
): Promise<ToolOutput> {
  const action = ACTIONS[String(given.action)] as Action;
  const absent = action.needs.filter((name) => String(given[name] ?? '').trim() === '');
  if (absent.length > 0) {
    throw new ToolError(
      'invalid_arguments',
      `${given.action} needs ${absent.join(' and ')}.`,
      `Call again with ${action.needs.join(' and ')}.`,
    );
  }
  const args = { limit: 25, offset: 0, ...given, date: dayOf(given.date) } as RaspArguments;
  const {
    heading,
    lines,
    total = lines.length,
    paged = lines.length,
    data,
  } = await action.run(args, new RaspClient(runtime, access, call));
  const next = args.offset + paged;
  const hasMore = paged > 0 && next < total;
  const count = hasMore
    ? `${args.offset + 1} to ${next} of ${total}. For more, call again with offset ${next}.`
    : `${lines.length} found.`;
  return {
    content: [
      count,
      (total === 0 && lines.length === 0 && action.ifNone) || '',
      outside([...heading, ...lines].join('\n')),
      ATTRIBUTION,
    ],
    data: { ...data, total, ...(hasMore && { has_more: true, next_offset: next }), attribution: ATTRIBUTION },
  };
}
