import { ResourceNotFoundError, type Server, type ServerContext } from '@modelcontextprotocol/server';
import type { ResourceSource, Viewer } from '../core/resources.js';
import type { CallOptions, Toolkit } from '../toolkit/toolkit.js';

type Requester = Viewer & Pick<CallOptions, 'permits'>;

/** Serves the resources of the tools that each requester may call. Does nothing if no tool has any. */
export function serveResources(server: Server, kit: Toolkit, identify: (context: ServerContext) => Requester): void {
  if (!kit.tools.some((tool) => tool.resources)) return;
  const sourcesFor = ({ permits }: Requester): ResourceSource[] => [
    ...new Set(kit.tools.flatMap((tool) => (tool.resources && (permits?.(tool) ?? true) ? tool.resources : []))),
  ];

  server.registerCapabilities({ resources: {} });
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/list', async (_request, context) => {
    const requester = identify(context);
    const listings = await Promise.all(sourcesFor(requester).map(async (source) => source.list(requester)));
    return { resources: [...new Map(listings.flat().map((listing) => [listing.uri, listing])).values()] };
  });
  server.setRequestHandler('resources/read', async ({ params: { uri } }, context) => {
    const requester = identify(context);
    for (const source of sourcesFor(requester)) {
      const contents = await source.read(uri, requester);
      if (contents) return { contents: [{ uri, ...contents }] };
    }
    throw new ResourceNotFoundError(uri);
  });
}
