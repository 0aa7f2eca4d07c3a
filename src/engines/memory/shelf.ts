import type { Cancellation } from '../../core/tool.js';
import type { Runtime } from '../runtime.js';

/** One user's records of one sort. It sees only fingerprints and encrypted text. */
export interface Shelf {
  get(id: string): Promise<string | undefined>;
  set(id: string, sealed: string): Promise<void>;
  delete(id: string): Promise<boolean>;
  all(): Promise<string[]>;
  clear(): Promise<void>;
}

export type ShelfMaker = (user: string, sort: string, call: Cancellation) => Shelf;

export function localShelves({ store }: Runtime): ShelfMaker {
  return (user, sort) => {
    const records = store.collection<string>({ user }, 'memory', sort);
    return {
      get: (id) => records.get(id),
      set: (id, sealed) => records.set(id, sealed),
      delete: (id) => records.delete(id),
      all: async () => (await records.list()).map(({ value }) => value),
      clear: () => records.clear(),
    };
  };
}

export function ephemeralShelves(): ShelfMaker {
  const shelves = new Map<string, Map<string, string>>();
  return (user, sort) => {
    const name = JSON.stringify([user, sort]);
    const records = shelves.get(name) ?? new Map<string, string>();
    shelves.set(name, records);
    return {
      get: async (id) => records.get(id),
      set: async (id, sealed) => void records.set(id, sealed),
      delete: async (id) => records.delete(id),
      all: async () => [...records.values()],
      clear: async () => records.clear(),
    };
  };
}
