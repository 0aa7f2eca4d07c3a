import * as z from 'zod';
import { toSegments } from '../../core/content.js';
import type { Tool, ToolContext } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { coreTools } from './core-tools.js';

const PROFILES = ['auto', 'core', 'forms', 'research', 'all'] as const;

type Group = 'core' | 'gateway' | 'research' | 'forms' | 'memory';

/** The built-ins that the browser offers beside its own tools, and the group of each. */
const BORROWED: Readonly<Record<string, Group>> = {
  search_tools: 'core',
  use_tool: 'gateway',
  research: 'research',
  search: 'research',
  run: 'research',
  forms: 'forms',
  memory: 'memory',
};

/** Tools whose group is not that of their built-in. */
const REGROUPED: Readonly<Record<string, Group>> = { read: 'core' };

/** The groups that each profile lists. Under `auto` the others are hidden until needed; any other profile leaves them out. */
const LISTED: Readonly<Record<(typeof PROFILES)[number], readonly Group[]>> = {
  auto: ['core', 'gateway'],
  core: ['core'],
  forms: ['core', 'forms'],
  research: ['core', 'research'],
  all: ['core', 'research', 'forms', 'memory'],
};

const UNLOCK_RESEARCH = ['read', 'search'];

/** These may open a page through another tool. */
const CALL_OTHERS = ['use_tool', 'run'];

export const browser = defineKind({
  summary:
    'A web browser: pages as short text with refs, and actions that report what changed. With reading, forms and memory.',
  config: z.strictObject({
    profile: z.enum(PROFILES).default('auto').describe('Which tools are listed. `--tools` replaces it.'),
  }),
  async create(config, host) {
    const chosen = host.settings.profile ?? config.profile;
    const profile = chosen === 'search' ? 'all' : chosen;
    const borrowed = await Promise.all(
      Object.entries(BORROWED).map(async ([name, group]) =>
        (await host.builtin(name)).map((tool) => ({ tool, group: REGROUPED[tool.name] ?? group })),
      ),
    );
    const unlock = ({ session }: ToolContext, ...groups: Group[]): string => {
      const names = borrowed.flat().flatMap(({ tool, group }) => (groups.includes(group) ? tool.name : []));
      const added = profile === 'auto' ? session.reveal(names) : [];
      // While memory is off, its tools can only say so.
      const usable = added.filter((name) => host.settings.memory !== 'off' || !name.startsWith('memory_'));
      return usable.length > 0 ? `New tools: ${usable.join(', ')}.` : '';
    };
    const unlocking = (tool: Tool): Tool => ({
      ...tool,
      async run(args, context) {
        const given = await tool.run(args, context);
        const output = typeof given === 'string' ? { content: given } : given;
        const line = output.error ? '' : unlock(context, 'research');
        return line && output.content ? { ...output, content: [...toSegments(output.content), line] } : output;
      },
    });

    const own = coreTools(host.runtime, {
      snapshot: 'snapshot',
      onForm: (context) => unlock(context, 'forms', 'memory'),
    });
    const others = borrowed.flat().flatMap(({ tool, group }): Tool[] => {
      const isListed = LISTED[profile].includes(group);
      if (!isListed && profile !== 'auto') return [];
      const resident = CALL_OTHERS.includes(tool.name) ? 'starts' : 'joins';
      return [{ ...(UNLOCK_RESEARCH.includes(tool.name) ? unlocking(tool) : tool), hidden: !isListed, resident }];
    });
    return [...own, ...others];
  },
});
