import type { ConfigSource } from '../toolkit/agent-source.js';
import type { KindTable } from '../toolkit/kinds.js';
import { openToolkit, type Toolkit, type ToolkitOptions } from '../toolkit/toolkit.js';

/** The built-ins that need the model loop, and so cannot stand in the toolkit's own table. @public for scripts/ */
export const agentBuiltins = ({ kinds }: ToolkitOptions = {}): KindTable => ({
  delegate: async () =>
    (await import('./delegation/delegate.js')).delegateKind((file, options) =>
      loadToolkit(file, { kinds, ...options }),
    ),
  report_to_parent: async () => (await import('./delegation/report.js')).reportToParent,
});

/**
 * Loads an agent file, a tool file, a folder of tool files, or an object with the same keys.
 * Rejects with a `ConfigError` if the agent itself is unusable; a broken tool only joins `failures`.
 *
 * @example
 * const kit = await loadToolkit('agent.yaml');
 * const result = await kit.call('get_issue', { id: 7 });
 * await kit.close();
 */
export function loadToolkit(source?: ConfigSource, options: ToolkitOptions = {}): Promise<Toolkit> {
  return openToolkit(source, { ...options, builtins: { ...agentBuiltins(options), ...options.builtins } });
}
