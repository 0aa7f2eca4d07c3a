import { expect } from 'vitest';
import type { CallOptions, ToolkitOptions } from '../../src/index.js';
import { openKit } from '../support/toolrig.js';

/** Loads one `rest_tool` that takes any arguments, and returns a function that calls it. */
export async function restTool(config: Record<string, unknown>, options?: ToolkitOptions, agent = {}) {
  const kit = await openKit({ ...agent, tools: [{ kind: 'rest_tool', name: 'tool', ...config }] }, options);
  expect(kit.failures).toEqual([]);
  return Object.assign((args: object = {}, caller?: CallOptions) => kit.call('tool', args, caller), { kit });
}

/** Why a `rest_tool` with this config does not load. */
export async function loadError(config: Record<string, unknown>) {
  return (await openKit({ tools: [{ kind: 'rest_tool', name: 'tool', ...config }] })).failures[0]?.error;
}
