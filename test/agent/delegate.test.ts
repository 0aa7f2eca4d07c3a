import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { sharedNetwork } from '../../src/agent/delegation/rights.js';
import { reachOf } from '../../src/engines/net/address-policy.js';
import type { NetworkSettings } from '../../src/engines/net/settings.js';
import type { AskRequest, ToolkitOptions } from '../../src/index.js';
import { folderWith } from '../support/files.js';
import { connectStdio, library, openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { calling, type Script, type Sent, startModel } from './scripted-model.js';

const DELEGATE = calling(['delegate', { agent: 'clerk', task: 'Count it' }]);
const REPORT = calling(['report_to_parent', { report: 'Counted.' }]);
const COUNT = '{ kind: state_tool, name: count, op: incr, scope: user, key: n }';
const namesIn = (sent: Sent) => sent.tools.map((listed: Sent) => listed.function.name);

/** Both agents use the parent's model, so one script holds the turns of both. */
async function openTeam(script: Script, parent: string, child: string, options: ToolkitOptions = {}) {
  const server = await startModel(...script);
  const folder = folderWith({
    'agent.yaml': `${server.yaml}instructions: You lead.\ndelegate_agents: { clerk: team/clerk.yaml }\n${parent}`,
    'team/clerk.yaml': `description: Counts things.\ninstructions: You count.\n${child}`,
  });
  const config = join(folder, 'agent.yaml');
  const home = folderWith();
  const open = async () => new library.Agent(await openKit(config, { home, ...options }));
  return { server, config, open, agent: await open() };
}

test('a child has its own tools and context, and its cost counts for the parent', async () => {
  const { agent, server } = await openTeam(
    [DELEGATE, calling(['count', {}]), REPORT, 'Done'],
    'tools: [delegate, report_to_parent]',
    `tools: [${COUNT}]`,
  );
  expect(await agent.run('Secret plan')).toMatchObject({ success: true, turns: 4, usage: { total_tokens: 440 } });
  expect(server.sent.slice(0, 2).map(namesIn)).toEqual([['delegate'], ['count', 'report_to_parent']]);
  expect(server.requests[0]?.body).toContain('clerk: Counts things.');
  expect(server.requests[1]?.body).not.toMatch(/Secret plan|You lead/);
  expect(server.results()).toEqual([expect.stringContaining('Counted.')]);
});

test("a child stops at its parent's limit, and a failure is not reported as done", async () => {
  const count = calling(['count', {}]);
  const limited = await openTeam([DELEGATE, count, count, count], 'max_turns: 3', `tools: [${COUNT}]`);
  expect((await limited.agent.run('Go')).error?.code).toBe('max_turns');
  expect(limited.server.sent).toHaveLength(3);
  const { agent } = await openTeam([calling(['report_to_parent', { report: 'No data.', success: false }])], '', '');
  expect(await agent.kit.call('delegate', { agent: 'clerk', task: 'Go' })).toMatchObject({
    success: false,
    content: expect.stringContaining('No data.'),
  });
});

test("the parent's abort stops the child", async () => {
  const controller = new AbortController();
  const hang = () => new Promise<string>(() => controller.abort());
  const { agent, server } = await openTeam([DELEGATE, hang], '', '');
  expect((await agent.run('Go', { signal: controller.signal })).status).toBe('aborted');
  expect(server.sent).toHaveLength(2);
});

test("a child cannot raise the parent's max_depth", async () => {
  const deeper = 'delegate_agents: { clerk: clerk.yaml }\ntools: [{ name: delegate, config: { max_depth: 5 } }]';
  const { agent, server } = await openTeam(
    [DELEGATE, DELEGATE, 'Alone', 'Done'],
    'tools: [{ name: delegate, config: { max_depth: 1 } }]',
    deeper,
  );
  expect((await agent.run('Go')).success).toBe(true);
  expect(server.results(2)).toEqual([expect.stringContaining('max_depth')]);
});

test("a child's question reaches the person, and after a restart the child goes on where it was", async () => {
  const script = [DELEGATE, calling(['count', {}], ['ask_user', { question: 'Which?' }]), REPORT, 'Done'];
  const { agent, open, server } = await openTeam(script, '', `tools: [ask_user, ${COUNT}]`);
  const { status, pending, conversation } = await agent.run('Go');
  expect([status, pending.length, await agent.kit.questions.pending()]).toEqual(['waiting', 1, pending]);
  await agent.kit.questions.answer(pending[0] as AskRequest, { approved: true, values: { answer: 'Red' } });
  expect(await (await open()).resume(conversation)).toMatchObject({ success: true, turns: 4 });
  expect(server.results(2)).toEqual(['{"value":1}', 'The user answered: Red']);
});

describe('rights', () => {
  test.each([
    ['', 'network: { allow_private: true }', 0],
    ['network: { allow_private: true }', 'network: { allow_private: false }', 0],
    ['network: { allow_private: true }', '', 1],
  ])('with parent "%s" and child "%s", a private address gets %i requests', async (parent, child, requests) => {
    const site = await startUpstream();
    const get =
      '{ kind: rest_tool, name: get, parameters: { properties: { url: { type: string } } }, fetch: { url: "{{ input.url }}" } }';
    const { agent, server } = await openTeam(
      [DELEGATE, calling(['get', { url: site.origin }]), REPORT, 'Done'],
      parent,
      `${child}\ntools: [${get}]`,
    );
    await agent.run('Go');
    expect(site.requests).toHaveLength(requests);
    expect(server.results(2)[0]).toContain(requests ? 'ok' : 'not a public address');
  });

  test('the shared network allows exactly what both allow', () => {
    const patterns = fc.subarray(['a.test', 'a.test:81', '*.a.test', '*.test:82', 'b.a.test']);
    const network = fc.record({ allow_private: fc.boolean(), allow_hosts: patterns, only_hosts: patterns });
    const url = fc
      .tuple(fc.constantFrom('a.test', 'b.a.test', 'c.test'), fc.constantFrom(80, 81, 82))
      .map(([host, port]) => new URL(`http://${host}:${port}`));
    const width = (address: URL, settings: NetworkSettings) => {
      try {
        return reachOf(address, settings) === 'private' ? 2 : 1;
      } catch {
        return 0;
      }
    };
    fc.assert(
      fc.property(
        network,
        network,
        url,
        (one, other, address) =>
          width(address, sharedNetwork(one, other)) === Math.min(width(address, one), width(address, other)),
      ),
    );
  });

  test('a child cannot waive an approval that its parent needs', async () => {
    const onAsk = vi.fn(() => false);
    const withApproval = (policy: string) => `tools: [${COUNT.replace(' }', `, approval: ${policy} }`)}]`;
    const { agent, server } = await openTeam(
      [DELEGATE, calling(['count', {}]), REPORT, 'Done'],
      withApproval('always'),
      withApproval('never'),
      { onAsk },
    );
    await agent.run('Go');
    expect(onAsk).toHaveBeenCalledOnce();
    expect(server.results(2)).toEqual([expect.stringContaining('refused')]);
  });

  test("a child has only the tools that its caller is permitted, and that caller's data", async () => {
    const peek = '{ kind: state_tool, name: peek, op: get, scope: user, key: n }';
    const { agent, server } = await openTeam(
      [calling(['peek', {}]), REPORT],
      `name: same\ntools: [${COUNT}]`,
      `name: same\ntools: [${COUNT}, ${peek}]`,
    );
    await agent.kit.call('count', { by: 7 }, { user: 'ann' });
    await agent.kit.call(
      'delegate',
      { agent: 'clerk', task: 'Go' },
      { user: 'ann', permits: ({ name }) => name !== 'count' },
    );
    expect([namesIn(server.sent[0]), server.results()]).toEqual([['peek', 'report_to_parent'], ['{"value":7}']]);
  });

  test("over MCP, the client is asked before a child's first write", async () => {
    const { config } = await openTeam([calling(['count', {}], ['count', {}]), REPORT], '', `tools: [${COUNT}]`);
    const client = await connectStdio(['-c', config], { client: { capabilities: { elicitation: {} } } });
    const asked = vi.fn(() => ({ action: 'accept' as const, content: { approve: true } }));
    client.setRequestHandler('elicitation/create', asked);
    expect((await client.call('delegate', { agent: 'clerk', task: 'Go' })).text).toContain('Counted.');
    expect(asked).toHaveBeenCalledOnce();
  });
});

test('a missing agent file fails at load, by name', async () => {
  const kit = await openKit({ delegate_agents: { clerk: 'no-such-clerk.yaml' } });
  expect(kit.failures).toMatchObject([{ name: 'delegate', error: expect.stringContaining('no-such-clerk.yaml') }]);
});
