import { expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { CLI } from '../support/toolrig.js';
import { openAgent } from './support.js';

test('a run tells of each MCP server once, before its first step', async () => {
  const notes = {
    command: process.execPath,
    args: [CLI, 'serve', '-c', configFile('tools: [plan_task, ask_user]')],
    env: { TOOLRIG_HOME: folderWith() },
  };
  const { events } = await openAgent(['Done'], { mcp_servers: { notes } });
  expect((await events('Go')).slice(0, 3)).toMatchObject([
    { type: 'run_started' },
    { type: 'mcp_attached', payload: { server: 'notes' } },
    { type: 'step_started' },
  ]);
});
