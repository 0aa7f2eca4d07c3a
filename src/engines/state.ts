import { digest } from '../core/digest.js';
import { ToolError } from '../core/errors.js';
import { isRecord, plainJson } from '../core/json.js';
import { type Collection, type Collections, type Entry, type Owner, SHARED, type Store } from '../core/store.js';
import { suggest } from '../core/suggest.js';
import type { ToolContext } from '../core/tool.js';
import type { StateReader } from './template/scope.js';

export const STATE_SCOPES = ['session', 'user', 'agent', 'template', 'global'] as const;

export type CollectionKind = 'list' | 'set' | 'map';

/** A collection keeps its members in entries of their own, so that adding one does not rewrite the rest. */
type Head = { kind: 'value'; value: unknown } | { kind: CollectionKind; size: number; appended: number };

export const MAX_MEMBERS_READ = 1000;

interface Place {
  owner: Owner;
  name: string;
}

type Caller = Pick<ToolContext, 'user' | 'session' | 'agent'>;

function placeOf(scope: string, { user, session, agent }: Caller): Place {
  if (scope === 'session') return { owner: session, name: '' };
  if (scope === 'user') return { owner: { user }, name: '' };
  if (scope === 'agent' || scope === 'template') return { owner: SHARED, name: agent };
  if (scope === 'global') return { owner: SHARED, name: '' };
  throw new ToolError('template_error', `There is no state scope "${scope}".`, suggest(scope, STATE_SCOPES));
}

export function assemble(kind: CollectionKind, members: readonly Entry<unknown>[]): unknown {
  return kind === 'map'
    ? Object.fromEntries(members.map(({ key, value }) => [key, value]))
    : members.map(({ value }) => value);
}

/** The key under which a set keeps a member. Short text is its own key, so that it is listed in order. */
export function setKey(member: unknown): string {
  return typeof member === 'string' && member.length <= 100 ? JSON.stringify(member) : digest(plainJson(member));
}

interface CollectionView {
  kind: CollectionKind;
  size: number;
  get(key: string): Promise<unknown>;
  entries(): AsyncIterable<Entry<unknown>> | Iterable<Entry<unknown>>;
}

async function* entriesOf(members: Collection<unknown>): AsyncGenerator<Entry<unknown>> {
  for (let after: string | undefined; ; ) {
    const batch = await members.list({ after, limit: MAX_MEMBERS_READ });
    yield* batch;
    if (batch.length < MAX_MEMBERS_READ) return;
    after = batch.at(-1)?.key;
  }
}

/** The value under one key, within a transaction. */
export class StateCell {
  private readonly heads: Collection<Head>;
  readonly members: Collection<unknown>;

  constructor(
    collections: Collections,
    { owner, name }: Place,
    readonly key: string,
  ) {
    this.heads = collections.collection(owner, 'state', name);
    this.members = collections.collection(owner, 'state-members', name, key);
  }

  /** The whole value, with at most `MAX_MEMBERS_READ` members of a collection. `size` counts them all. */
  async read(): Promise<{ value: unknown; size?: number } | undefined> {
    const head = await this.heads.get(this.key);
    if (!head || head.kind === 'value') return head && { value: head.value };
    return { value: assemble(head.kind, await this.members.list({ limit: MAX_MEMBERS_READ })), size: head.size };
  }

  async write(value: unknown): Promise<void> {
    await this.members.clear();
    await this.heads.set(this.key, { kind: 'value', value });
  }

  async delete(): Promise<boolean> {
    await this.members.clear();
    return this.heads.delete(this.key);
  }

  /** The collection, to read. A JSON list or object that `set` stored counts as one, and stays as it is. */
  async view(wanted: readonly CollectionKind[]): Promise<CollectionView> {
    const head = await this.heads.get(this.key);
    const kind = this.kindOf(head, wanted);
    if (head?.kind !== 'value') {
      const { members } = this;
      return { kind, size: head?.size ?? 0, get: (key) => members.get(key), entries: () => entriesOf(members) };
    }
    const stored = new Map(
      Object.entries(head.value as object).map(([key, value]) => [kind === 'set' ? setKey(value) : key, value]),
    );
    const entries = (): Entry<unknown>[] => Array.from(stored, ([key, value]) => ({ key, value }));
    return { kind, size: stored.size, get: async (key) => stored.get(key), entries };
  }

  private kindOf(head: Head | undefined, wanted: readonly CollectionKind[]): CollectionKind {
    const fits = (kind: CollectionKind): boolean => {
      if (head?.kind !== 'value') return !head || head.kind === kind;
      return kind === 'map' ? isRecord(head.value) : Array.isArray(head.value);
    };
    const kind = wanted.find(fits);
    if (kind) return kind;
    const message = `"${this.key}" holds a ${head?.kind}, not a ${wanted.join(' or ')}.`;
    throw new ToolError('wrong_type', message, 'Use an operation for that kind of value, or delete the key first.');
  }

  /** The head of the collection, to change. A JSON list or object that `set` stored becomes a collection. */
  async open(kind: CollectionKind): Promise<Extract<Head, { size: number }>> {
    const head = await this.heads.get(this.key);
    this.kindOf(head, [kind]);
    if (head?.kind !== 'value') return head ?? { kind, size: 0, appended: 0 };
    await this.heads.set(this.key, { kind, size: 0, appended: 0 });
    for (const [field, value] of Object.entries(head.value as object)) await this.add(kind, value, field);
    return this.open(kind);
  }

  /** Adds a member, or replaces a map's field. */
  async add(kind: CollectionKind, value: unknown, field = ''): Promise<{ size: number; isNew: boolean }> {
    const head = await this.open(kind);
    const keys = { list: () => String(head.appended).padStart(16, '0'), set: () => setKey(value), map: () => field };
    const key = keys[kind]();
    const isNew = kind === 'list' || (await this.members.get(key)) === undefined;
    const size = head.size + Number(isNew);
    await this.members.set(key, value);
    await this.heads.set(this.key, { kind, size, appended: head.appended + 1 });
    return { size, isNew };
  }

  async remove(kind: CollectionKind, memberKey: string): Promise<{ size: number; wasThere: boolean }> {
    const head = await this.open(kind);
    const wasThere = await this.members.delete(memberKey);
    if (wasThere) await this.heads.set(this.key, { ...head, size: head.size - 1 });
    return { size: head.size - Number(wasThere), wasThere };
  }
}

/** The state of one scope, as one caller sees it. */
export class ScopedState {
  private readonly place: Place;

  constructor(
    private readonly store: Store,
    scope: string,
    caller: Caller,
  ) {
    this.place = placeOf(scope, caller);
  }

  /** Runs `work` on one key, atomically across processes. */
  withCell<R>(key: string, work: (cell: StateCell) => Promise<R>): Promise<R> {
    const { owner, name } = this.place;
    const lock = JSON.stringify(['state', owner.user, owner.session, name, key]);
    return this.store.transaction(lock, (collections) => work(new StateCell(collections, this.place, key)));
  }

  async keys(): Promise<string[]> {
    return (await this.store.collection(this.place.owner, 'state', this.place.name).list()).map(({ key }) => key);
  }
}

/** What `state()` in a template reads. */
export function stateReader(store: Store, caller: Caller): StateReader {
  return async (scope, key) =>
    (await new ScopedState(store, scope, caller).withCell(key, (cell) => cell.read()))?.value;
}
