import { describe, expect, it } from 'vitest';
import { library, openKit } from '../support/toolrig.js';

const { defineTool } = library;

async function open(config: object = {}, options: Parameters<typeof openKit>[1] = {}) {
  const saved: unknown[] = [];
  const tools = [
    defineTool({
      name: 'echo',
      description: 'Echo.',
      effect: 'read',
      inputSchema: { type: 'object', additionalProperties: true },
      run: (data) => ({ data }),
    }),
    defineTool({
      name: 'page',
      description: 'A page.',
      effect: 'read',
      run: () => ({ content: { outside: `Price: 5\n${'x\n'.repeat(30_000)}price: 7` } }),
    }),
    defineTool({ name: 'save', description: 'Save.', run: (args) => String(saved.push(args)) }),
  ];
  const kit = await openKit({ tools: [{ name: 'run', config }, 'use_tool'] }, { tools, ...options });
  return { kit, saved, run: (script: string, more = {}) => kit.call('run', { script, ...more }) };
}

const fenced = (text: string) => `<page_content untrusted="true">\n${text}\n</page_content>`;

describe('run', () => {
  it('leaves nothing of one script to the next, however the first ended', async () => {
    const { run } = await open();
    for (const ending of ['print("x".repeat(9000))', 'throw 1', 'new Uint8Array(4e7).length']) {
      await run(`globalThis.kept = Object.prototype.kept = 1; ${ending}`);
      expect((await run('[typeof kept, typeof {}.kept, new Uint8Array(4e7).length].join()')).content).toBe(
        fenced('undefined,undefined,40000000'),
      );
    }
  });

  it('gives a script whole results with no await, and returns only what it prints and its last value', async () => {
    const { run } = await open();
    const result = await run(
      'const text = tool("page"); print(grep(text, "price"), lines(text).length); tool.data("echo", { a: "я\\0😀" })',
    );
    expect(result).toMatchObject({
      success: true,
      content: fenced('["Price: 5","price: 7"] 30002\n{"a":"я\\u0000😀"}'),
      metadata: { tool_calls: 2 },
    });
  });

  it.each([
    ['return 1 + 1', '2'],
    ['const { a } = JSON.parse(await tool("echo", { a: 3 })); a', '3'],
    ['async function main() { await null; console.log("late"); } main(); undefined', 'late'],
    ['new Map([["a", new Set([1n])]])', '{"a":["1"]}'],
  ])('takes %s', async (script, output) => {
    expect((await (await open()).run(script)).content).toBe(fenced(output));
  });

  it('fails on a failed call with its code, and owns up to one that was caught', async () => {
    const { run } = await open();
    const failed = await run('print("before");\ntool("nope")');
    expect(failed.error).toMatchObject({ code: 'unknown_tool', message: expect.stringContaining('Line 2') });
    expect(failed.content).toContain('before');
    expect((await run('try { tool("nope") } catch (error) { print(error.code) }')).content).toContain(
      '1 of 1 tool calls failed',
    );
  });

  it('has no way out but its tools', async () => {
    const { run } = await open();
    expect(
      (await run('[typeof process, typeof require, typeof fetch, typeof eval, typeof send, typeof setTimeout].join()'))
        .content,
    ).toBe(fenced(Array(6).fill('undefined').join()));
    for (const script of [
      'Function("1")',
      '(async () => {}).constructor("1")',
      'await import("fs")',
      'await new Promise(() => {})',
      'let x = (',
    ])
      expect((await run(script)).error?.code, script).toBe('script_error');
  });

  it('cannot call run, by any way', async () => {
    const { run } = await open();
    for (const script of [
      'tool("run", { script: "1" })',
      'tool("use_tool", { name: "run", arguments: { script: "1" } })',
    ])
      expect((await run(script)).content).toContain('run cannot call run');
  });

  it('stops at 60 calls, whatever the script catches', async () => {
    const result = await (await open()).run('for (;;) try { tool("echo") } catch {}');
    expect(result).toMatchObject({
      success: false,
      content: expect.stringContaining('60 tool calls'),
      metadata: { tool_calls: 60 },
    });
  });

  it.each([
    'for (;;) {}',
    '/(a+)+$/.test("a".repeat(50) + "!")',
    'const a = Array(1e5).fill("x"); for (;;) a.join().split(",").sort()',
  ])('ends %s at its time limit', async (script) => {
    expect((await (await open({ max_compute_secs: 0.2 })).run(script)).error?.code).toBe('script_timeout');
  });

  it.each([
    'const kept = []; for (;;) try { kept.push(Array(1000).fill(1)) } catch {}',
    '"x".repeat(2e8).split("")',
    'new ArrayBuffer(2e9)',
  ])('ends %s at its memory limit', async (script) => {
    expect((await (await open({ max_memory_mb: 16, max_compute_secs: 30 })).run(script)).content).toContain(
      'out of memory',
    );
  });

  it('survives endless recursion, and starts each script afresh', async () => {
    const { run } = await open();
    expect((await run('globalThis.left = 1; const f = () => f(); f()')).content).toContain('stack overflow');
    expect((await run('typeof left')).content).toBe(fenced('undefined'));
  });

  it('says how much output was cut, and keeps the last value', async () => {
    const { content } = await (await open()).run('for (let n = 0; n < 1000; n++) print("123456789"); "the end"', {
      max_chars: 207,
    });
    expect(content).toContain('[9799 more characters cut');
    expect(content).toContain('the end');
  });

  it('asks once a session before a tool writes, and runs nothing unanswered', async () => {
    const unasked = await open();
    expect((await unasked.run('tool("save")')).success).toBe(false);
    expect(unasked.saved).toEqual([]);
    let questions = 0;
    const { run, saved } = await open({}, { onAsk: async () => ({ approved: ++questions > 0 }) });
    expect((await run('tool("save"); tool("save"); null.x')).content).toContain('Calls to save had already run');
    expect([questions, saved.length]).toEqual([1, 2]);
  });

  it('ends when its caller cancels', async () => {
    const { kit } = await open({ max_compute_secs: 600 });
    const result = await kit.call('run', { script: 'for (;;) {}' }, { signal: AbortSignal.timeout(200) });
    expect(result.error?.code).toBe('cancelled');
  });

  it('queues scripts beyond those that may run at once', async () => {
    const { run } = await open();
    const results = await Promise.all(Array.from({ length: 10 }, (_, at) => run(`${at} * 2`)));
    expect(results.map(({ content }) => content)).toEqual(results.map((_, at) => fenced(String(at * 2))));
  });
});
