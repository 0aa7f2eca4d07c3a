import { ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import type { ResourceSource } from '../core/resources.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import type { Identity } from './request.js';

/** Serves the resources of the tools that the client may call. Does nothing if no tool has any. */
export function serveResources(server: Server, kit: Toolkit, identity: Identity): void {
  if (!kit.tools.some((tool) => tool.resources)) return;
  const sources = (): ResourceSource[] => [
    ...new Set(
      kit.tools.flatMap((tool) => (tool.resources && (identity.permits?.(tool) ?? true) ? tool.resources : [])),
    ),
  ];

  server.registerCapabilities({ resources: {} });
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/list', async () => {
    const listings = await Promise.all(sources().map(async (source) => source.list(identity)));
    return { resources: [...new Map(listings.flat().map((listing) => [listing.uri, listing])).values()] };
  });
  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    for (const source of sources()) {
      const contents = await source.read(uri, identity);
      if (contents) return { contents: [{ uri, ...contents }] };
    }
    throw new ResourceNotFoundError(uri);
  });
}
