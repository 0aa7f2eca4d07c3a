import { ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { secretFromEnv } from '../environment.js';
import type { HttpResponse } from '../net/http.js';
import { net } from '../net/net.js';
import { jsonOf, requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import type { Shelf, ShelfMaker } from './shelf.js';

const COLLECTION = 'toolrig_memory';
const KEY_VARIABLE = 'TOOLRIG_QDRANT_API_KEY';
const PAGE_SIZE = 256;
// A real vector would tell the server what a fact is about, so each point gets this one and ranking is done here.
const BLANK_VECTOR = [1];

interface Point {
  payload: { sealed: string };
}

interface ScrollResult {
  points: Point[];
  next_page_offset?: string | null;
}

/** Qdrant takes only integers and UUIDs as ids. */
const asUuid = (hex: string): string => hex.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** A shelf as the points of one collection that carry its name. */
class QdrantShelf implements Shelf {
  private readonly filter: object;

  constructor(
    private readonly runtime: Runtime,
    private readonly server: string,
    private readonly name: string,
    private readonly call: Cancellation,
  ) {
    this.filter = { must: [{ key: 'shelf', match: { value: name } }] };
  }

  async get(id: string): Promise<string | undefined> {
    const points = await this.ifCreated<Point[]>('/points', { ids: [asUuid(id)], with_payload: true });
    return points?.[0]?.payload.sealed;
  }

  async set(id: string, sealed: string): Promise<void> {
    const points = [{ id: asUuid(id), vector: BLANK_VECTOR, payload: { shelf: this.name, sealed } }];
    const upsert = (): Promise<HttpResponse> => this.send('PUT', '/points?wait=true', { points });
    const response = await upsert();
    if (response.status !== 404) return requireOk(response, true);
    await this.createCollection();
    await requireOk(await upsert(), true);
  }

  async delete(id: string): Promise<boolean> {
    if ((await this.get(id)) === undefined) return false;
    await this.ifCreated('/points/delete?wait=true', { points: [asUuid(id)] });
    return true;
  }

  async all(): Promise<string[]> {
    const records: string[] = [];
    let offset: string | undefined;
    do {
      const request: object = { filter: this.filter, limit: PAGE_SIZE, offset, with_payload: true };
      const page = await this.ifCreated<ScrollResult>('/points/scroll', request);
      records.push(...(page?.points ?? []).map(({ payload }) => payload.sealed));
      offset = page?.next_page_offset ?? undefined;
    } while (offset !== undefined);
    return records;
  }

  async clear(): Promise<void> {
    await this.ifCreated('/points/delete?wait=true', { filter: this.filter });
  }

  private async createCollection(): Promise<void> {
    const created = await this.send('PUT', '', { vectors: { size: BLANK_VECTOR.length, distance: 'Dot' } });
    // 409: another process was first.
    if (created.status !== 409) await requireOk(created);
    // A server in strict mode refuses to filter on a field that has no index.
    await requireOk(await this.send('PUT', '/index?wait=true', { field_name: 'shelf', field_schema: 'keyword' }));
  }

  /** The `result` of a request, or nothing while the collection does not exist. */
  private async ifCreated<T>(path: string, body: object): Promise<T | undefined> {
    const response = await this.send('POST', path, body);
    if (response.status === 404) return undefined;
    await requireOk(response);
    return ((await jsonOf(response)) as { result: T }).result;
  }

  private async send(method: string, path: string, body: object): Promise<HttpResponse> {
    const url = new URL(`${this.server.replace(/\/+$/, '')}/collections/${COLLECTION}${path}`);
    const headers: Record<string, string> = { 'content-type': 'application/json' };
    if (process.env[KEY_VARIABLE]) headers['api-key'] = secretFromEnv(KEY_VARIABLE, this.runtime.secrets);
    const request = { url, method, headers, body: JSON.stringify(body), trustedOrigin: url.origin };
    // Each request here has the same effect when it is repeated.
    const retry = { retries: 2, backoffMs: 200, retryWrites: true };
    const response = await this.runtime.use(net).request({ ...request, retry }, this.call);
    // Qdrant says in JSON that a collection is missing. Any other 404 must not pass for an empty memory.
    if (response.status === 404 && !String(response.headers['content-type']).includes('json'))
      throw new ToolError(
        'memory_unavailable',
        `No Qdrant answers at ${this.server}.`,
        "Give the address of Qdrant's REST API, usually on port 6333 and with no path.",
      );
    if (response.status !== 401 && response.status !== 403) return response;
    throw new ToolError(
      'memory_unavailable',
      `Qdrant at ${url.host} refused access.`,
      `Set ${KEY_VARIABLE} to a key that may write.`,
    );
  }
}

export function qdrantShelves(runtime: Runtime, server: string): ShelfMaker {
  return (user, sort, call) => new QdrantShelf(runtime, server, runtime.vault.fingerprint('shelf', user, sort), call);
}
