import { describe, expect, test, vi } from 'vitest';
import type { AskRequest } from '../../src/index.js';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, openKit, runCli, spawnCli, spawnInTerminal } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { calling, type Script, startModel } from './scripted-model.js';
import { openAgent, tool } from './support.js';

const WAIT = { timeout: 20_000 };
const FORMAT = calling(['ask_user', { question: 'Which format?', options: ['PDF', { label: 'Markdown' }] }]);

describe('in the library', () => {
  test('ask_user emits interactive_request and waits for onAsk', async () => {
    const { events, server } = await openAgent([FORMAT, 'Done'], { tools: ['ask_user'] }, { onAsk: () => 'PDF' });
    expect((await events('Go')).find(({ type }) => type === 'interactive_request')?.payload).toMatchObject({
      kind: 'ask_user',
      payload: { question: 'Which format?', options: [{ label: 'PDF' }, { label: 'Markdown' }] },
    });
    expect(server.results()).toEqual(['The user answered: PDF']);
  });

  test('with nobody to ask, the run waits, and goes on once it is answered', async () => {
    const { agent, kit, server } = await openAgent([FORMAT, 'Done'], { tools: ['ask_user'] });
    const { status, pending, conversation } = await agent.run('Go');
    expect([status, (await agent.resume(conversation)).status, server.sent.length]).toEqual(['waiting', 'waiting', 1]);
    await kit.questions.answer(pending[0] as AskRequest, { approved: true, values: { answer: 'Markdown' } });
    expect(await agent.resume(conversation)).toMatchObject({ success: true, turns: 2 });
    expect(server.results()).toEqual(['The user answered: Markdown']);
  });

  test('leaving the stream at the question and answering in the next prompt closes the question', async () => {
    const { agent, kit, server } = await openAgent([FORMAT, 'Done'], { tools: ['ask_user'] });
    for await (const { type } of agent.stream('Go', { session: 's' })) if (type === 'interactive_request') break;
    await agent.run('PDF, please', { session: 's' });
    expect(server.sent[1].messages.slice(-2)).toMatchObject([
      { role: 'tool' },
      { role: 'user', content: 'PDF, please' },
    ]);
    expect(await kit.questions.pending()).toEqual([]);
  });

  test('a script that paused does not repeat the calls that it had made', async () => {
    let count = 0;
    const next = tool('next', () => `${++count}`, { effect: 'write', approval: 'never' });
    const script = "print(tool('next'), tool('next'), tool('ask_user', {question: 'Which?'}), tool('next'))";
    const { agent, server } = await openAgent([calling(['run', { script }]), 'Done'], {
      tools: ['run', 'ask_user', next],
    });
    const { status, conversation } = await agent.run('Go');
    await agent.resume(conversation, { onAsk: () => 'Red' });
    expect([status, count]).toEqual(['waiting', 3]);
    expect(server.results()[0]).toContain('1 2 The user answered: Red 3');
  });

  test('nothing after a review runs before it is approved, or at all if it is refused', async () => {
    const wipe = vi.fn(() => 'wiped');
    const step = calling(['human_review', { summary: 'Wipe it', risk: 'high' }], ['wipe', {}]);
    const { agent, server } = await openAgent([step, 'Stopped'], {
      tools: ['human_review', tool('wipe', wipe, { effect: 'destructive' })],
    });
    const { conversation, pending } = await agent.run('Go');
    expect(pending).toMatchObject([{ kind: 'human_review', message: 'Wipe it\nRisk: high' }]);
    await agent.resume(conversation, { onAsk: () => false });
    expect(server.results()).toEqual([expect.stringContaining('refused'), expect.stringContaining('did not run')]);
    expect(wipe).not.toHaveBeenCalled();
  });
});

test('over MCP, ask_user is an elicitation', async () => {
  const client = await connectStdio(['-c', configFile('tools: [ask_user]')], {
    client: { capabilities: { elicitation: {} } },
  });
  client.setRequestHandler('elicitation/create', ({ params }) => ({
    action: 'accept',
    content: { answer: `re: ${params.message}` },
  }));
  expect((await client.call('ask_user', { question: 'Name?' })).text).toBe('The user answered: re: Name?');
});

async function startShop(...script: Script) {
  const server = await startModel(...script);
  const shop = await startUpstream(({ path }) => (path === '/hang' ? undefined : { ok: true }));
  const post = (name: string, more = '') =>
    `  - { kind: rest_tool, name: ${name}, fetch: { url: "${shop.origin}/${name}", method: POST }${more} }\n`;
  const config = configFile(
    `${server.yaml}tools:\n  - ask_user\n${post('note')}${post('hang')}${post('refund', ', approval: always')}`,
  );
  return { server, config, home: folderWith(), paths: () => shop.requests.map(({ path }) => path) };
}

describe('toolrig run', () => {
  test.each([
    ['the printed command', (stderr: string) => /To go on: toolrig (.*)/.exec(stderr)?.[1]?.split(' ') ?? []],
    ['--resume alone', (_stderr: string, first: string[]) => [...first.slice(0, -1), '--resume']],
    ['the same command', (_stderr: string, first: string[]) => first],
  ])('with no terminal exits 3, and %s goes on without repeating a call', async (_way, next) => {
    const { server, config, home, paths } = await startShop(
      { text: 'On it.', ...calling(['note', {}], ['refund', {}]) },
      'Refunded.',
    );
    const command = ['run', '-c', config, 'Refund it'];
    const paused = await runCli(command, { home });
    expect(paused).toMatchObject({ status: 3, stdout: '', stderr: expect.stringContaining('toolrig approve') });
    expect(paths()).toEqual(['/note']);
    const { questions } = await openKit({}, { home });
    await questions.answer((await questions.pending())[0] as AskRequest, { approved: true });
    expect(await runCli(next(paused.stderr, command), { home })).toMatchObject({ status: 0, stdout: 'Refunded.\n' });
    expect([paths(), server.sent.length]).toEqual([['/note', '/refund'], 2]);
  });

  test('a write that was running when the process died is reported as unknown, not repeated', async () => {
    const { server, config, home, paths } = await startShop(calling(['note', {}], ['hang', {}]), 'Checked.');
    const { child, ended } = spawnCli(['run', '-c', config, '--session', 's', 'Go'], { home });
    await vi.waitUntil(() => paths().length === 2, WAIT);
    child.kill('SIGKILL');
    await ended;
    // The dead process's lease would run out by itself, after longer than a test should wait.
    await (await openKit({}, { home })).runtime.store.collection({ user: '' }, 'leases').clear();
    expect((await runCli(['run', '-c', config, '--session', 's', '--resume'], { home })).status).toBe(0);
    expect(paths()).toEqual(['/note', '/hang']);
    expect(server.results()[1]).toContain('outcome is unknown');
  });

  test('exits 2 for a missing model, dependency or conversation, and 1 for a failed run', async () => {
    const server = await startModel();
    const needy = `${server.yaml}dependencies: [{ name: frob, check: frob-is-absent, install: { linux: get frob, darwin: get frob } }]`;
    const [noModel, noProgram, noRun] = await Promise.all([
      runCli(['run', '-c', configFile('tools: []'), 'Go']),
      runCli(['run', '-c', configFile(needy), 'Go']),
      runCli(['run', '-c', configFile(server.yaml), '--resume', 'nothing']),
    ]);
    expect(noModel).toMatchObject({ status: 2, stderr: expect.stringContaining('provider: openai-compatible') });
    expect(noProgram).toMatchObject({ status: 2, stderr: expect.stringContaining('get frob') });
    expect([noRun.status, server.sent.length]).toEqual([2, 0]);
    const failed = await runCli(['run', '-c', configFile(server.yaml), '--json', '-'], { input: 'From stdin' });
    expect([failed.status, JSON.parse(failed.stdout).error.code, server.sent[0].messages[1].content]).toEqual([
      1,
      'model_error',
      'From stdin',
    ]);
  });
});

describe('toolrig chat', () => {
  test('sends the model neither a mistyped command nor a message for a conversation that is not there', async () => {
    const server = await startModel();
    const config = configFile(`${server.yaml}tools: [ask_user]`);
    const [command, conversation] = await Promise.all([
      runCli(['chat', '-c', config], { input: '/help\n' }),
      runCli(['chat', '-c', config, '--resume', 'typo'], { input: 'Go on\n' }),
    ]);
    expect(command).toMatchObject({ status: 0, stderr: expect.stringContaining('/new starts afresh') });
    expect(conversation).toMatchObject({ status: 2, stderr: expect.stringContaining('no conversation "typo"') });
    expect(server.sent).toEqual([]);
  });

  test('streams, asks and remembers in a terminal', async () => {
    const { server, config } = await startShop(FORMAT, 'Markdown it is.\u001b[2J', 'Bye.');
    const { child, output, ended } = spawnInTerminal(['chat', '-c', config]);
    const typeAfter = async (shown: RegExp, typed: string) => {
      await vi.waitFor(() => expect(output.stdout).toMatch(shown), WAIT);
      child.stdin.write(typed);
    };
    await typeAfter(/> /, 'Report\ron owls\r');
    await typeAfter(/→ ask_user.*Which format\?.*Answer: /s, '2\r');
    await typeAfter(/Markdown it is\..*> /s, 'Thanks\r');
    await typeAfter(/Bye\..*> /s, '/exit\r');
    expect((await ended).status).toBe(0);
    expect(output.stdout).not.toContain('\u001b[2J');
    expect(server.sent[2].messages).toMatchObject([
      {},
      { content: 'Report\non owls' },
      {},
      { content: 'The user answered: Markdown' },
      {},
      { content: 'Thanks' },
    ]);
  });

  test('takes one message a line from a pipe', async () => {
    const { server, config } = await startShop('One.', 'Two.');
    expect(await runCli(['chat', '-c', config], { input: 'a\r\n\nb\n' })).toMatchObject({
      status: 0,
      stdout: 'One.\nTwo.\n',
    });
    expect(server.sent[1].messages).toHaveLength(4);
  });
});
