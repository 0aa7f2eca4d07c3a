// What is kept on this machine, and the programs that run on it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { builtIn, prose, rows, sentence, times } from './inputs.mjs';

/** A bare call of a program, which gives what it printed. */
const running = (program, args) => () => async () => {
  const { stdout, stderr } = await promisify(execFile)(program, args, { maxBuffer: 2 ** 28 });
  return stdout + stderr;
};

const stateTool = (op) => ({ kind: 'state_tool', name: op, op, scope: 'user', key: 'items' });

/** Every operation, in a folder that already holds other files. */
function scratchCase(scale) {
  const [path, content] = ['notes.txt', `${'a line\n'.repeat(100 * scale)}the end`];
  const write = ['write', { path, content }];
  const calls = {
    write: {
      before: [['fill']],
      args: write[1],
      expect: `Wrote notes.txt (${content.length} bytes)`,
    },
    read: { args: { path, start_char: content.length - 100 }, expect: 'the end' },
    edit: { beforeEach: [write], args: { path, old_text: 'the end', new_text: 'no end' }, expect: 'Replaced it' },
    list: { expect: 'old/1 ' },
    mkdir: { args: (mark) => ({ path: mark }), expect: 'Made' },
    move: { beforeEach: [write], args: (mark) => ({ from: path, to: `${mark}.txt` }), expect: 'Moved' },
    delete: { beforeEach: [write], args: { path }, expect: 'Deleted' },
  };
  const tools = Object.keys(calls).map((op) => ({ kind: 'scratch_tool', name: op, op, approval: 'never' }));
  const fill = { command: ['sh', '-c', `mkdir -p old && cd old && touch $(seq ${40 * scale})`], args: [] };
  return {
    config: { tools, bash_tools: { fill } },
    calls: Object.fromEntries(
      Object.entries(calls).map(([op, call]) => [`scratch_tool: ${op}`, { tool: op, ...call }]),
    ),
  };
}

export const LOCAL_CASES = {
  state_tool: (scale) => ({
    config: { tools: [stateTool('set'), stateTool('get')] },
    calls: {
      'state_tool: set': { tool: 'set', args: { value: rows(10 * scale) }, expect: 'stored' },
      'state_tool: get': { tool: 'get', expect: 'Item 10', last: `Item ${10 * scale}` },
    },
  }),
  scratch_tool: scratchCase,
  artifacts: (scale) => ({
    ...builtIn('artifacts', 'artifacts', { approval: 'never' }),
    args: { operation: 'save', name: 'items.csv', rows: rows(100 * scale) },
    expect: 'items.csv',
  }),
  journal: (scale) => ({
    ...builtIn('journal'),
    args: (mark) => ({ text: `${mark} ${prose(Math.min(scale, 40))}` }),
    expect: 'Noted as',
  }),
  recall: (scale) => ({
    config: { tools: ['journal', 'recall'] },
    stored: times(20 * scale, (id) => ['journal', { text: sentence(id) }]),
    args: { query: `item${20 * scale}x` },
    expect: sentence(20 * scale),
  }),
  memory(scale) {
    const fact = (mark) => ({ key: `new_${mark}`, value: sentence(1) });
    return {
      config: { tools: ['memory'], memory: 'local' },
      stored: times(5 * scale, (id) => ['memory_remember', { key: `item${id}x`, value: `Item ${id}` }]),
      calls: {
        memory_recall: { args: { query: `item${5 * scale}x` }, expect: `Item ${5 * scale}` },
        memory_list: { expect: `Item ${5 * scale}` },
        memory_remember: { args: fact, expect: 'Saved new_' },
        memory_forget: {
          beforeEach: [['memory_remember', fact]],
          args: (mark) => ({ key: fact(mark).key }),
          expect: 'Forgot new_',
        },
      },
    };
  },
  trace_tool: (scale) => ({
    config: { tools: ['plan_task', { kind: 'trace_tool', name: 'it', op: 'calls' }] },
    stored: times(20 * scale, (id) => ['plan_task', { goal: `Item ${id}` }]),
    tool: 'it',
    args: { tool: 'plan_task' },
    expect: 'plan_task',
  }),
  dependencies: (scale) => ({
    config: {
      tools: ['plan_task'],
      dependencies: times(scale, (id) => ({ name: `program${id}`, check: 'seq --version' })),
    },
    commandLine: ['check'],
    expect: 'OK: 1 tool',
  }),
  bash_tools: (scale) => ({
    config: {
      bash_tools: {
        it: { description: 'Counts.', command: 'seq', params: { last: { type: 'integer' } }, args: ['{{last}}'] },
      },
    },
    tool: 'it',
    args: { last: 200 * scale },
    expect: '199\n200',
    bare: running('seq', [200 * scale]),
  }),
  mcp_servers: (scale) => ({
    config: {
      mcp_servers: {
        inner: {
          command: process.execPath,
          args: [join(import.meta.dirname, '../../dist/toolrig.js'), 'serve', '--config', 'inner.yaml'],
          prefix: 'inner',
        },
      },
    },
    files: () => ({ 'inner.yaml': 'tools: [plan_task]' }),
    tool: 'inner_plan_task',
    args: { goal: prose(scale) },
    expect: sentence(1),
  }),
  tts: (scale) => ({
    ...builtIn('tts'),
    args: (mark) => ({ text: prose(scale), output: `speech${mark}.wav` }),
    expect: '.wav',
  }),
  audio_mixer: (scale) => ({
    ...builtIn('audio_mixer'),
    args: (mark) => ({ segments: [{ silence: 5 * scale }], output: `mix${mark}.flac` }),
    expect: `.flac (${5 * scale} s)`,
    last: '.flac',
    bare: running('ffmpeg', ['-y', '-f', 'lavfi', '-i', 'anullsrc=r=48000:cl=mono', '-t', 5 * scale, 'bare.flac']),
  }),
};
