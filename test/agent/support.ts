import type { AgentEvent, RunOptions, Tool, ToolkitOptions } from '../../src/index.js';
import { library, openKit } from '../support/toolrig.js';
import { type Script, startModel } from './scripted-model.js';

/** A tool that takes any arguments. */
export const tool = (name: string, run: Tool['run'], more: Partial<Tool> = {}) =>
  library.defineTool({ name, description: name, effect: 'read', run, ...more });

export async function openAgent(script: Script, config: Record<string, unknown> = {}, options: ToolkitOptions = {}) {
  const server = await startModel(...script);
  const kit = await openKit({ ...config, model: { ...server.model, ...(config.model as object) } }, options);
  const agent = new library.Agent(kit);
  async function events(prompt: string | undefined, runOptions?: RunOptions) {
    const all: AgentEvent[] = [];
    for await (const event of agent.stream(prompt, runOptions)) all.push(event);
    return all;
  }
  return { server, kit, agent, events };
}
