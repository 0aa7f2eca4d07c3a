import { describe, expect, it } from 'vitest';
import { countTokens } from '../../bench/support/tokens.mjs';
import { lacks } from '../support/programs.js';
import { connectStdio, openKit } from '../support/toolrig.js';
import { refOf, startBrowser } from './site.js';

const kitOf = (profile: string) => openKit({ tools: [{ name: 'browser', config: { profile } }], memory: 'ephemeral' });

describe('profiles', () => {
  it('lists the core tools by default, in at most 1,400 tokens', async () => {
    const { tools } = await (await connectStdio([])).listTools();
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['navigate', 'snapshot', 'click', 'search_tools', 'use_tool', 'context']),
    );
    expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(1400);
  });

  it('keeps all tools under 11 KB', async () => {
    const { tools } = await (await connectStdio(['--tools', 'all', '--memory', 'ephemeral'])).listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['run', 'memory_list']));
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(11_000);
  });

  it('lets auto call an unlisted tool, which a pinned profile refuses', async () => {
    const auto = await kitOf('auto');
    expect(auto.list().map(({ name }) => name)).not.toContain('memory_list');
    expect((await auto.call('use_tool', { name: 'memory_list' })).success).toBe(true);
    expect((await (await kitOf('core')).call('memory_list')).error?.code).toBe('unknown_tool');
  });

  it('keeps notes for the session, without asking anyone', async () => {
    const kit = await kitOf('auto');
    const note = (args: object, session?: string) =>
      kit.call('use_tool', { name: 'context', arguments: args }, { session });
    expect((await note({ action: 'set', key: 'order', value: '77' })).success).toBe(true);
    expect((await note({ action: 'get', key: 'order' })).content).toBe('77');
    expect((await note({ action: 'get', key: 'order' }, 'other')).success).toBe(false);
    expect((await note({ action: 'set', key: 'long', value: 'x'.repeat(4001) })).error?.code).toBe('invalid_arguments');
    await note({ action: 'delete', key: 'order' });
    expect((await note({ action: 'list' })).content).toBe('There are no notes.');
  });

  it.skipIf(lacks('chromium-headless-shell'))(
    'unlocks tools when a page shows a form, and asks before an unseen click',
    async () => {
      const { kit, open } = await startBrowser({ memory: 'ephemeral' });
      expect((await open('<input type=search>')).content).not.toContain('New tools');
      const page = await open('<input aria-label=Email><button>Send</button>');
      expect(page.content).toMatch(/New tools: .*memory_recall/);
      expect(kit.list().map(({ name }) => name)).toContain('memory_recall');
      const via = (name: string) => kit.call('use_tool', { name, arguments: { ref: refOf(page, 'Send') } });
      expect((await via('hover')).success).toBe(true);
      expect((await via('click')).error?.code).toBe('approval_required');
    },
  );
});
