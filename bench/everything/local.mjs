// What is kept on this machine, and the programs that run on it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { builtIn, ofKind, prose, rows, sentence, times } from './inputs.mjs';

/** A bare call of a program, which gives what it printed. */
const running = (program, args) => () => async () => {
  const { stdout, stderr } = await promisify(execFile)(program, args, { maxBuffer: 2 ** 28 });
  return stdout + stderr;
};

/** Earlier calls would each cost the CLI a process, so it is left out. */
const after = (before) => ({ before, without: ['CLI'] });

const stored = (op) => ({ kind: 'state_tool', name: op, op, scope: 'user', key: 'items' });

export const LOCAL_CASES = {
  state_tool: (scale) => ({
    config: { tools: [stored('set'), stored('get')] },
    before: [['set', { value: rows(10 * scale) }]],
    tool: 'get',
    expect: 'Item 10',
    last: `Item ${10 * scale}`,
  }),
  scratch_tool: (scale) => ({
    ...ofKind('scratch_tool', { op: 'write' }),
    args: { path: 'notes.txt', content: 'a line\n'.repeat(100 * scale) },
    expect: `Wrote notes.txt (${700 * scale} bytes)`,
  }),
  artifacts: (scale) => ({
    ...builtIn('artifacts', 'artifacts', { approval: 'never' }),
    args: { operation: 'save', name: 'items.csv', rows: rows(100 * scale) },
    expect: 'items.csv',
  }),
  journal: (scale) => ({
    ...builtIn('journal'),
    args: (round) => ({ text: `${round} ${prose(Math.min(scale, 40))}` }),
    expect: 'Noted as',
  }),
  recall: (scale) => ({
    config: { tools: ['journal', 'recall'] },
    ...after(times(20 * scale, (id) => ['journal', { text: sentence(id) }])),
    tool: 'recall',
    args: { query: `item${20 * scale}x` },
    expect: sentence(20 * scale),
  }),
  memory: (scale) => ({
    config: { tools: ['memory'], memory: 'local' },
    ...after(times(5 * scale, (id) => ['memory_remember', { key: `item${id}x`, value: `Item ${id}` }])),
    tool: 'memory_recall',
    args: { query: `item${5 * scale}x` },
    expect: `Item ${5 * scale}`,
  }),
  trace_tool: (scale) => ({
    config: { tools: ['plan_task', { kind: 'trace_tool', name: 'it', op: 'calls' }] },
    ...after(times(20 * scale, (id) => ['plan_task', { goal: `Item ${id}` }])),
    tool: 'it',
    expect: 'plan_task',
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
    args: (round) => ({ text: prose(scale), output: `speech${round}.wav` }),
    expect: '.wav',
  }),
  audio_mixer: (scale) => ({
    ...builtIn('audio_mixer'),
    args: (round) => ({ segments: [{ silence: 5 * scale }], output: `mix${round}.flac` }),
    expect: `.flac (${5 * scale} s)`,
    last: '.flac',
    bare: running('ffmpeg', ['-y', '-f', 'lavfi', '-i', 'anullsrc=r=48000:cl=mono', '-t', 5 * scale, 'bare.flac']),
  }),
};
