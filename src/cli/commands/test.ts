import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clip } from '../../core/content.js';
import { ConfigError } from '../../core/errors.js';
import type { ToolResult } from '../../core/result.js';
import { suggest } from '../../core/suggest.js';
import type { Tool } from '../../core/tool.js';
import { connections } from '../../engines/connections/connections.js';
import { serviceNamed } from '../../engines/connections/services.js';
import { net } from '../../engines/net/net.js';
import { Recording } from '../../engines/replay/record.js';
import { Replay, STAND_IN } from '../../engines/replay/replay.js';
import type { ToolTest } from '../../engines/replay/schema.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { askInTerminal, hasTerminal } from '../terminal.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

interface TestFlags extends ToolkitFlags {
  record?: boolean;
  recordWrites?: boolean;
  user?: string;
}

interface Case {
  tool: Tool;
  test: ToolTest;
  index: number;
  title: string;
}

const MAX_FAULT_CHARS = 600;

function casesOf(kit: Toolkit, names: readonly string[]): Case[] {
  const unknown = names.find((name) => !kit.tool(name));
  if (unknown !== undefined)
    throw new ConfigError(
      `There is no tool "${unknown}". ${suggest(
        unknown,
        kit.tools.map(({ name }) => name),
      )}`,
    );
  const tools = kit.tools.filter(({ name }) => names.length === 0 || names.includes(name));
  return tools.flatMap((tool) =>
    ((tool.tests ?? []) as ToolTest[]).map((test, index) => ({
      tool,
      test,
      index,
      title: `${tool.name}: ${test.name ?? `test ${index + 1}`}`,
    })),
  );
}

/** One offline call, as a user with no history and with stand-ins for all credentials. */
async function replayOnce(kit: Toolkit, { tool, test }: Case): Promise<{ result: ToolResult; faults: string[] }> {
  const { runtime } = kit;
  const user = randomUUID();
  if (tool.connection) {
    const service = serviceNamed(tool.connection, kit.settings);
    const values = Object.fromEntries(Object.keys(service.fields ?? {}).map((name) => [name, 'example']));
    await runtime.use(connections).saveKey(user, service, STAND_IN, values);
  }
  const replay = new Replay(test);
  runtime.use(net).interceptor = replay.answer;
  // No request leaves, so there is nothing for a person to approve.
  const result = await kit.call(tool.name, test.args, { user, onAsk: () => true });
  return { result, faults: replay.faultsOf(result) };
}

async function replay(kit: Toolkit, testCase: Case): Promise<{ result: ToolResult; faults: string[] }> {
  const before = { ...process.env };
  Object.assign(process.env, testCase.test.env);
  try {
    for (;;) {
      const outcome = await replayOnce(kit, testCase);
      const missing = outcome.result.metadata?.missing_variable;
      if (typeof missing !== 'string' || process.env[missing]) return outcome;
      process.env[missing] = /URL|URI|BASE|ENDPOINT|ORIGIN/.test(missing) ? 'https://example.invalid' : STAND_IN;
    }
  } finally {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

/** A toolkit with an empty store of its own, so that a test reads and changes nobody's data. */
async function offline<T>(flags: TestFlags, work: (kit: Toolkit) => Promise<T>): Promise<T> {
  const home = mkdtempSync(join(tmpdir(), 'toolrig-test-'));
  try {
    return await withToolkit(flags, { home, store: `sqlite:${join(home, 'store.db')}` }, work);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** Makes the real call, and writes its replies into the tool's file. Returns why it could not. */
async function record(kit: Toolkit, { tool, test, index, title }: Case, flags: TestFlags): Promise<string | undefined> {
  const file = kit.fileOf(tool.name);
  if (!file || !readFileSync(file, 'utf8').includes('tests')) return 'its tests are not in a file of this config';
  if (tool.effect !== 'read' && !flags.recordWrites) return 'it writes; add --record-writes to make the real request';
  const recording = new Recording();
  kit.runtime.use(net).interceptor = recording.pass;
  const caller = { user: flags.user, session: 'cli', onAsk: hasTerminal() ? askInTerminal : undefined };
  const result = await kit.call(tool.name, test.args, caller);
  const { secrets } = kit.session(caller);
  const replies = await recording.replies(secrets);
  if (!replies || result.error?.code !== test.expect?.error)
    return result.error
      ? result.content
      : replies
        ? 'the call succeeded, and the test expects an error'
        : 'it got no reply that is text or JSON';
  // What the test expects of its requests was written by a person, and stays.
  const earlier = [test.reply ?? []].flat();
  const reply = replies.map((fresh, at) => ({ ...fresh, request: earlier[at]?.request ?? fresh.request }));
  const { updateTest } = await import('../yaml-writing.js');
  const expect = test.expect ? {} : { expect: { data: secrets.redactDeep(result.data) } };
  updateTest(file, tool.name, index, { reply: reply.length === 1 ? reply[0] : reply, ...expect });
  tell(`Recorded ${title} in ${file}.`);
  return undefined;
}

async function recordAll(kit: Toolkit, names: string[], flags: TestFlags): Promise<number> {
  // Without names, only what is missing is recorded.
  const cases = casesOf(kit, names).filter(({ test }) => names.length > 0 || test.reply === undefined);
  let failed = 0;
  for (const testCase of cases) {
    if (testCase.test.expect?.error === 'invalid_arguments') continue;
    const reason = await record(kit, testCase, flags);
    if (reason === undefined) continue;
    tell(`toolrig: ${testCase.title} was not recorded: ${reason}`);
    failed++;
  }
  return failed;
}

export async function test(names: string[], flags: TestFlags): Promise<ExitStatus> {
  const isRecording = flags.record || flags.recordWrites;
  const unrecorded = isRecording ? await withToolkit(flags, {}, (kit) => recordAll(kit, names, flags)) : 0;
  return offline(flags, async (kit) => {
    const cases = casesOf(kit, names);
    let failed = 0;
    for (const testCase of cases) {
      const { faults } = await replay(kit, testCase);
      print(`${faults.length === 0 ? 'ok  ' : 'FAIL'} ${testCase.title}`);
      for (const fault of faults)
        print(`     ${clip(kit.runtime.secrets.redact(fault), MAX_FAULT_CHARS).replaceAll('\n', '\n     ')}`);
      if (faults.length > 0) failed++;
    }
    print(`${cases.length - failed} passed, ${failed} failed.`);
    if (cases.length === 0) tell('toolrig: no tool has `tests`.');
    if (kit.failures.length > 0 || cases.length === 0) return EXIT.usage;
    return failed + unrecorded === 0 ? EXIT.success : EXIT.failed;
  });
}
