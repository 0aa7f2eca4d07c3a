import type { Tool } from '../core/tool.js';
import { type BuildContext, buildTools } from './build-tools.js';
import { declareListed } from './declarations.js';
import type { Origin } from './origin.js';

/** All that the `search` profile lists. Every other tool is found and called through them. */
export const SEARCH_PROFILE_TOOLS: readonly string[] = ['tool_search', 'use_tool', 'run'];

/** The profile's tools that the config does not name itself. */
export async function searchProfileTools(
  taken: readonly Tool[],
  origin: Origin,
  context: BuildContext,
): Promise<Tool[]> {
  const missing = SEARCH_PROFILE_TOOLS.filter((name) => !taken.some((tool) => tool.name === name));
  return (
    await Promise.all(missing.map((name) => buildTools(declareListed(name, origin, context.tables), context)))
  ).flat();
}
