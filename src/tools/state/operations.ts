import { ToolError } from '../../core/errors.js';
import { plainJson } from '../../core/json.js';
import type { Entry } from '../../core/store.js';
import type { Arguments, Effect, JsonSchema } from '../../core/tool.js';
import { assemble, type CollectionKind, MAX_MEMBERS_READ, type StateCell, setKey } from '../../engines/state.js';

export interface Outcome {
  value: unknown;
  [detail: string]: unknown;
}

export interface Operation {
  summary: string;
  effect: Effect;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  run(cell: StateCell, args: Arguments, matches: (item: unknown) => boolean): Promise<Outcome>;
}

const VALUE = { value: { description: 'Any JSON value.' } };
const FIELD = { field: { type: 'string' } };
const STEP = { by: { type: 'number', description: 'Default 1.' } };
export const WINDOW = {
  limit: { type: 'integer', minimum: 1, maximum: MAX_MEMBERS_READ },
  offset: { type: 'integer', minimum: 0 },
};

/** Whole numbers add exactly at any size. Fractions are rounded to 15 digits, so that 0.1 + 0.2 is 0.3. */
function add(cell: StateCell, current: unknown, step: number | bigint): unknown {
  if (typeof current !== 'number' && !(typeof current === 'string' && /^-?\d+(?:\.\d+)?$/.test(current))) {
    throw new ToolError(
      'wrong_type',
      `"${cell.key}" does not hold a number.`,
      'Set it to a number, or delete it first.',
    );
  }
  const areWhole = [current, step].every((term) => /^-?\d+$/.test(String(term)));
  return areWhole
    ? plainJson(BigInt(current) + BigInt(step))
    : Number((Number(current) + Number(step)).toPrecision(15));
}

const counter = (summary: string, isDown: boolean): Operation => ({
  summary,
  effect: 'write',
  properties: STEP,
  async run(cell, args) {
    const { by: step = 1 } = args;
    if (typeof step !== 'number' && typeof step !== 'bigint')
      throw new ToolError('invalid_arguments', 'The step must be a number.', 'Give one, or leave it out for 1.');
    const value = add(cell, (await cell.read())?.value ?? 0, isDown ? -step : step);
    await cell.write(value);
    return { value };
  },
});

const listing = (summary: string, kinds: CollectionKind[]): Operation => ({
  summary,
  effect: 'read',
  properties: WINDOW,
  async run(cell, args, matches) {
    const { limit = MAX_MEMBERS_READ, offset = 0 } = args as { limit?: number; offset?: number };
    const { kind, size, entries } = await cell.view(kinds);
    const found: Entry<unknown>[] = [];
    let matched = 0;
    for await (const member of entries()) {
      if (!matches(member.value) || matched++ < offset) continue;
      if (found.length === limit)
        return { value: assemble(kind, found), size, has_more: true, next_offset: offset + limit };
      found.push(member);
    }
    return { value: assemble(kind, found) };
  },
});

const ITEMS = listing('Reads the items.', ['list', 'set', 'map']);

/** The operations on one key. `keys` is the one that works on a whole scope. */
export const OPERATIONS = {
  get: {
    summary: 'Reads the stored value.',
    effect: 'read',
    async run(cell, _args, matches) {
      const stored = await cell.read();
      if (!stored) return { value: null, found: false };
      if (stored.size !== undefined) return ITEMS.run(cell, {}, matches);
      return { value: Array.isArray(stored.value) ? stored.value.filter(matches) : stored.value };
    },
  },
  set: {
    summary: 'Stores a value, replacing the last.',
    effect: 'write',
    properties: VALUE,
    required: ['value'],
    async run(cell, { value }) {
      await cell.write(value);
      return { value };
    },
  },
  delete: {
    summary: 'Deletes the stored value.',
    effect: 'destructive',
    run: async (cell) => ({ value: await cell.delete() }),
  },
  incr: counter('Adds to a counter.', false),
  decr: counter('Takes from a counter.', true),
  append: {
    summary: 'Adds an item to the end of a list.',
    effect: 'write',
    properties: VALUE,
    required: ['value'],
    run: async (cell, { value }) => ({ value, size: (await cell.add('list', value)).size }),
  },
  list: ITEMS,
  pop: {
    summary: 'Takes the last item off a list.',
    effect: 'destructive',
    async run(cell) {
      await cell.open('list');
      const [last] = await cell.members.list({ reverse: true, limit: 1 });
      return last
        ? { value: last.value, size: (await cell.remove('list', last.key)).size }
        : { value: null, found: false };
    },
  },
  set_add: {
    summary: 'Adds a member to a set.',
    effect: 'write',
    properties: VALUE,
    required: ['value'],
    async run(cell, { value }) {
      const { isNew, size } = await cell.add('set', value);
      return { value, added: isNew, size };
    },
  },
  set_remove: {
    summary: 'Removes a member from a set.',
    effect: 'destructive',
    properties: VALUE,
    required: ['value'],
    run: async (cell, { value }) => ({ value: (await cell.remove('set', setKey(value))).wasThere }),
  },
  set_has: {
    summary: 'Says whether a set holds a member.',
    effect: 'read',
    properties: VALUE,
    required: ['value'],
    async run(cell, { value }) {
      const members = await cell.view(['set']);
      return { value: (await members.get(setKey(value))) !== undefined };
    },
  },
  set_members: listing('Reads the members of a set.', ['set']),
  map_set: {
    summary: 'Stores one field of a map.',
    effect: 'write',
    properties: { ...FIELD, ...VALUE },
    required: ['field', 'value'],
    run: async (cell, { field, value }) => ({ value, size: (await cell.add('map', value, String(field))).size }),
  },
  map_get: {
    summary: 'Reads one field of a map.',
    effect: 'read',
    properties: FIELD,
    required: ['field'],
    async run(cell, { field }) {
      const value = await (await cell.view(['map'])).get(String(field));
      return value === undefined ? { value: null, found: false } : { value };
    },
  },
  map_delete: {
    summary: 'Deletes one field of a map.',
    effect: 'destructive',
    properties: FIELD,
    required: ['field'],
    run: async (cell, { field }) => ({ value: (await cell.remove('map', String(field))).wasThere }),
  },
  map_entries: listing('Reads the fields of a map.', ['map']),
} satisfies Record<string, Operation>;
