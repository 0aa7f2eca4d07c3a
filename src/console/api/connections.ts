import * as z from 'zod';
import { connections } from '../../engines/connections/connections.js';
import { connectLinks } from '../../engines/connections/links.js';
import { type Service, servicesNeededBy } from '../../engines/connections/services.js';
import { HttpRefusal } from '../../mcp/http/reply.js';
import type { ConnectionEntry } from '../protocol.js';
import { type ApiRequest, bodyAs, maySee } from './handler.js';

function servicesFor(request: ApiRequest): Service[] {
  const { tools, settings } = request.kit;
  return servicesNeededBy(
    tools.filter(({ name }) => maySee(request, name)),
    settings,
  );
}

function namedService(request: ApiRequest): Service {
  const { service: name } = bodyAs(z.object({ service: z.string() }), request);
  const service = servicesFor(request).find((one) => one.name === name);
  if (!service) throw new HttpRefusal(404, 'None of your tools uses this service.');
  return service;
}

export function listConnections(request: ApiRequest): Promise<ConnectionEntry[]> {
  const { kit, principal } = request;
  return Promise.all(
    servicesFor(request).map(async (service) => ({
      service: service.name,
      title: service.title,
      isConnected: await kit.runtime.use(connections).isConnected(principal.user, service),
    })),
  );
}

export async function connect(request: ApiRequest): Promise<{ url: string }> {
  const { url } = await request.kit.runtime.use(connectLinks).create(request.principal.user, namedService(request));
  return { url };
}

export async function disconnect(request: ApiRequest): Promise<object> {
  await request.kit.runtime.use(connections).remove(request.principal.user, namedService(request));
  return {};
}
