// The part of Qdrant's REST API that memory uses, after its OpenAPI description, with strict mode on.
import { startUpstream } from '../support/upstream.js';

interface Point {
  id: string;
  vector: number[];
  payload: Record<string, unknown>;
}

type Filter = { must: { key: string; match: { value: string } }[] };

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

export async function startQdrant({ apiKey = '', maxPage = 1000 } = {}) {
  const collections = new Map<string, { size: number; indexed: Set<string>; points: Map<string, Point> }>();
  const server = await startUpstream(({ method, path, headers, body }, response) => {
    const ok = (result: unknown) => ({ result, status: 'ok', time: 0 });
    const fail = (status: number, error: string) => {
      response.statusCode = status;
      return { status: { error }, time: 0 };
    };
    if (apiKey && headers['api-key'] !== apiKey) return fail(401, 'Invalid API key or JWT');
    const [, name = '', route] = /^\/collections\/([^/]+)(.*)$/.exec(path) ?? [];
    const request = JSON.parse(body || '{}');
    const collection = collections.get(name);
    if (method === 'PUT' && route === '') {
      if (collection) return fail(409, `Wrong input: Collection \`${name}\` already exists!`);
      if (!['Cosine', 'Euclid', 'Dot', 'Manhattan'].includes(request.vectors.distance))
        return fail(400, 'Format error in JSON body');
      collections.set(name, { size: request.vectors.size, indexed: new Set(), points: new Map() });
      return ok(true);
    }
    if (!collection) return fail(404, `Not found: Collection \`${name}\` doesn't exist!`);
    const { points, indexed, size } = collection;
    const filter: Filter | undefined = request.filter;
    if (filter?.must.some(({ key }) => !indexed.has(key)))
      return fail(400, 'Bad request: Index required but not found');
    const matching = [...points.values()]
      .filter(({ payload }) => filter?.must.every(({ key, match }) => payload[key] === match.value) ?? true)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const record = ({ id, payload }: Point) => ({ id, payload: request.with_payload ? payload : null });
    const done = ok({ operation_id: 1, status: 'completed' });
    switch (`${method} ${route}`) {
      case 'PUT /index':
        indexed.add(request.field_name);
        return done;
      case 'PUT /points':
        if (!request.points.every(({ id, vector }: Point) => UUID.test(id) && vector.length === size))
          return fail(400, 'Wrong input');
        for (const point of request.points) points.set(point.id, point);
        return done;
      case 'POST /points':
        return ok(matching.filter(({ id }) => request.ids.includes(id)).map(record));
      case 'POST /points/delete':
        for (const id of request.points ?? matching.map((point) => point.id)) points.delete(id);
        return done;
      case 'POST /points/scroll': {
        const rest = matching.filter(({ id }) => id >= (request.offset ?? ''));
        const limit = Math.min(request.limit ?? 10, maxPage);
        return ok({ points: rest.slice(0, limit).map(record), next_page_offset: rest[limit]?.id ?? null });
      }
      default:
        return fail(404, 'Not found');
    }
  });
  return { ...server, collections };
}
