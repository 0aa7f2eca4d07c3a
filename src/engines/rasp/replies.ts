// The parts of the API's replies that the tool passes on. Parsing drops the rest, which is mostly logos and ticket offers.
import * as z from 'zod';

const text = z.string().nullish();
const station = z.object({ code: text, title: text });

const thread = z.object({
  uid: text,
  number: text,
  title: text,
  transport_type: text,
  carrier: z.object({ title: text }).nullish(),
  /** For a service that runs every few minutes instead of at set times. */
  interval: z.object({ density: text, begin_time: text, end_time: text }).nullish(),
});

const trip = z.object({
  departure: text,
  arrival: text,
  duration: z.number().nullish(),
  from: station.nullish(),
  to: station.nullish(),
  thread: thread.nullish(),
  days: text,
  except_days: text,
  platform: text,
  terminal: text,
  departure_platform: text,
  departure_terminal: text,
  arrival_platform: text,
  arrival_terminal: text,
});

export type Trip = z.output<typeof trip>;

const trips = z.array(trip);
const pagination = z.object({ total: z.number() }).nullish();

export const searchReply = z.object({ segments: trips, interval_segments: trips.default([]), pagination });

export const scheduleReply = z.object({ schedule: trips, interval_schedule: trips.default([]), pagination });

export const threadReply = thread.extend({
  days: text,
  except_days: text,
  stops: z.array(
    z.object({ station, arrival: text, departure: text, stop_time: z.number().nullish(), platform: text }),
  ),
});

export const nearestReply = z.object({
  stations: z.array(
    station.extend({
      distance: z.number(),
      lat: z.number().nullish(),
      lng: z.number().nullish(),
      station_type: text,
      transport_type: text,
    }),
  ),
  pagination,
});

const codes = z.object({ yandex_code: text }).nullish();
const listedStation = z.object({ title: text, codes, transport_type: text, station_type: text });
const settlement = z.object({ title: text, codes, stations: z.array(listedStation).default([]) });
const region = z.object({ title: text, settlements: z.array(settlement).default([]) });

export const stationsReply = z.object({
  countries: z.array(z.object({ title: text, regions: z.array(region).default([]) })),
});
