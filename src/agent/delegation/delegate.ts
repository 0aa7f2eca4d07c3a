import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { objectSchema } from '../../core/tool.js';
import { defineKind, type Kind, type KindHost } from '../../tools/kind.js';
import type { LoadToolkit, SubAgent } from './sub-agent.js';

function readSubAgent(name: string, path: string, host: KindHost): SubAgent {
  const isFolder = statSync(host.resolve(path), { throwIfNoEntry: false })?.isDirectory();
  const file = host.resolve(isFolder ? join(path, 'agent.yaml') : path);
  const config = host.readYaml(file, []);
  const keys = isRecord(config) ? config : {};
  return {
    name,
    file,
    description: typeof keys.description === 'string' ? keys.description.trim() : undefined,
    ownKeys: Object.keys(keys),
  };
}

export const delegateKind = (load: LoadToolkit): Kind =>
  defineKind({
    summary: 'Hands a task to one of `delegate_agents`, which works on it with its own tools and context.',
    config: z.strictObject({
      max_depth: z
        .int()
        .min(1)
        .max(8)
        .default(2)
        .describe('How many levels of sub-agents there may be below this agent.'),
    }),
    create({ max_depth }, host) {
      const agents = Object.entries(host.settings.delegate_agents ?? {}).map(([name, path]) =>
        readSubAgent(name, path, host),
      );
      if (agents.length === 0)
        host.warn([], 'There is no agent to delegate to. Add `delegate_agents: { NAME: path/to/agent.yaml }`.');
      const roster = agents.flatMap(({ name, description }) => (description ? `${name}: ${description}` : []));
      return {
        description: ['Hands a task to another agent and returns its report.', ...roster].join('\n'),
        inputSchema: objectSchema(
          {
            agent: { type: 'string', ...(agents.length > 0 && { enum: agents.map(({ name }) => name) }) },
            task: {
              type: 'string',
              minLength: 1,
              description: 'All that it needs to know: it sees nothing else of this conversation.',
            },
          },
          ['agent', 'task'],
        ),
        effect: 'write',
        // Its turns, and each of its calls, have limits of their own.
        timeoutSecs: Number.POSITIVE_INFINITY,
        async run({ agent: name, task }, context) {
          const agent = agents.find((known) => known.name === name);
          if (!agent)
            throw new ToolError(
              'invalid_config',
              'There is no agent to delegate to.',
              'The operator can add one to `delegate_agents`.',
            );
          const { runSubAgent } = await import('./sub-agent.js');
          return runSubAgent({ agent, task: String(task), maxDepth: max_depth, load }, host.runtime, context);
        },
      };
    },
  });
