import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { isRunning } from '../support/processes.js';
import { connectStdio, openKit, runCli } from '../support/toolrig.js';

const node = (script: string) => [process.execPath, '-e', script, '--'];
const ECHO = node('console.log(JSON.stringify(process.argv.slice(1)))');
const EVENTUALLY = { timeout: 20_000 };

const openCommand = async (config: object) => {
  const kit = await openKit({ bash_tools: { cmd: config } });
  return Object.assign(kit, {
    run: (args = {}, options = {}) => kit.call('cmd', args, options),
    argv: async (args: object) =>
      JSON.parse((await kit.call('cmd', args, { onAsk: config === FREE ? () => true : undefined })).content),
  });
};

const FREE = { command: [...ECHO, 'fixed'] };

describe('bash_tools', () => {
  test('free arguments need approval, and reach the program untouched', async () => {
    const cmd = await openCommand(FREE);
    const args = ['a b', '$(echo x); `id` | cat', '*', '', '--flag'];
    expect((await cmd.run({ args })).error?.code).toBe('approval_required');
    expect(await cmd.argv({ args })).toEqual(['fixed', ...args]);
  });

  const typed = {
    command: ECHO,
    params: {
      file: { required: true },
      count: { type: 'integer' },
      label: {},
      loud: { type: 'boolean', flag: '--loud' },
      order: { enum: ['--up', '--down'] },
      more: { type: 'array' },
    },
    args: [['-n', '{{count}}'], '--label={{label}}', '{{loud}}', '{{order}}', '{{ file }}', '{{more}}'],
  };

  test('typed values fill the template with no approval', async () => {
    const cmd = await openCommand(typed);
    expect(await cmd.argv({ file: 'a b; {{label}}' })).toEqual(['a b; {{label}}']);
    expect(await cmd.argv({ file: 'f', count: '3', label: '-x', loud: true, order: '--up', more: ['y', 'z'] })).toEqual(
      [...['-n', '3', '--label=-x', '--loud', '--up'], ...['f', 'y', 'z']],
    );
    expect((await cmd.run({ file: 'f', args: ['--evil'] })).error?.code).toBe('invalid_arguments');
    expect((await cmd.run({ file: 'f', count: 'many' })).error?.code).toBe('invalid_arguments');
  });

  test('a value cannot become a flag, nor leave an option to take the next argument', async () => {
    const cmd = await openCommand(typed);
    for (const args of [{ file: '--output=x' }, { file: 'f', more: ['a', '-r'] }, { file: 'f', count: -9 }])
      expect((await cmd.run(args)).content).toContain('would read it as a flag');
    const inLine = await openCommand({
      command: `printf '%s|' -n {{ count }} "a b"`,
      params: { count: { type: 'integer' } },
    });
    expect((await inLine.run({ count: 2 })).content).toBe('-n|2|a b|');
    expect((await inLine.run()).content).toContain('count is needed after -n');
  });

  test('names mistakes in its config', async () => {
    const bash_tools = {
      piped: { command: 'ls | wc' },
      chosen: { command: '{{program}}', params: { program: {} } },
      typo: { command: 'cat {{fiel}}', params: { file: {} } },
      unplaced: { command: 'cat', params: { file: {} } },
      assigned: { command: 'LANG=C sort' },
    };
    const errors = (await openKit({ bash_tools })).failures.map(({ error }) => error);
    expect(errors.join('\n')).toMatch(
      /No shell runs this.*fixed program.*Did you mean "file".*No argument uses this.*under `env`/s,
    );
    expect((await (await openCommand({ command: 'no-such-program', args: [] })).run()).error?.code).toBe(
      'missing_program',
    );
  });

  test('runs in the scratch folder with a minimal environment, and stdin closed', async () => {
    const report =
      "const fs = require('fs'); fs.writeFileSync('made.txt', 'hi'); console.log(JSON.stringify([process.env, fs.readFileSync(0, 'utf8')]))";
    const config = {
      tools: [{ kind: 'scratch_tool', name: 'read', op: 'read' }],
      bash_tools: {
        cmd: { command: node(report), args: [], env: { MODE: 7, KEY: "{{ env_var('PASSED_TOKEN') }}" } },
        there: { command: './where.sh', args: [], cwd: 'data' },
      },
    };
    const file = configFile(JSON.stringify(config), { 'data/a': '', 'where.sh': '#!/bin/sh\npwd' });
    chmodSync(join(dirname(file), 'where.sh'), 0o755);
    const client = await connectStdio(['--config', file], {
      env: { KEPT_TOKEN: 'stays-here', PASSED_TOKEN: 'goes-along' },
    });
    const [env, input] = JSON.parse((await client.call('cmd')).text);
    expect(env).toMatchObject({ MODE: '7', KEY: '[redacted]', PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' });
    expect([env.KEPT_TOKEN, env.TOOLRIG_HOME, input]).toEqual([undefined, undefined, '']);
    expect((await client.call('read', { path: 'made.txt' })).text).toBe('hi');
    expect((await client.call('there')).text).toMatch(/\/data$/);
  });

  test('a failure holds the exit code and the output, and labels become progress', async () => {
    const script = "console.log('out'); console.error('err'); process.exitCode = Number(process.argv[1])";
    const labels = { running: 'Scanning', finished: 'Scan complete' };
    const cmd = await openCommand({
      command: node(script),
      params: { code: { type: 'integer' } },
      args: '{{code}}',
      labels,
    });
    const seen: string[] = [];
    const options = { onProgress: ({ message }: { message: string }) => seen.push(message) };
    expect(await cmd.run({ code: 0 }, options)).toMatchObject({ success: true, content: 'out\n[stderr]\nerr' });
    const failed = await cmd.run({ code: 3 }, options);
    expect(failed).toMatchObject({ success: false, data: { exit_code: 3, stdout: 'out\n', stderr: 'err\n' } });
    expect(failed.content).toMatch(/exit code 3.*out.*err/s);
    expect(seen).toEqual(['Scanning', 'Scan complete', 'Scanning']);
  });

  test('caps output, keeping its start and its end', async () => {
    const cmd = await openCommand({
      command: node("process.stdout.write('start' + 'x'.repeat(5e6) + 'end')"),
      args: [],
      max_output_kb: 1,
    });
    const result = await cmd.run();
    expect(result.content).toMatch(/^startx+\n\[4998984 bytes of output left out here\]\nx+end$/);
    expect(result.data).toMatchObject({ truncated: true });
  });

  test('a timeout or a cancel ends the whole tree, also a child in a session of its own', async () => {
    const script = `const start = (detached) => require('child_process').spawn('sleep', ['600'], { detached, stdio: 'inherit' }).pid;
      process.on('SIGTERM', () => {}); require('fs').writeFileSync('pids', [process.pid, start(false), start(true)].join()); console.log('so far')`;
    for (const timeout_secs of [2, 600]) {
      const cwd = folderWith();
      const controller = new AbortController();
      const result = (await openCommand({ command: node(script), args: [], cwd, timeout_secs })).run(
        {},
        { signal: controller.signal },
      );
      const pids = () => readFileSync(join(cwd, 'pids'), 'utf8').split(',').map(Number);
      await expect.poll(pids, EVENTUALLY).toHaveLength(3);
      if (timeout_secs === 600) controller.abort();
      expect((await result).error?.code).toBe(timeout_secs === 600 ? 'cancelled' : 'timeout');
      await expect.poll(() => pids().filter(isRunning), EVENTUALLY).toEqual([]);
    }
  });

  test('does not wait for a process that the program left in the background', async () => {
    const { content } = await (await openCommand({ command: ['sh', '-c', 'sleep 600 & echo $!'], args: [] })).run();
    await expect.poll(() => isRunning(Number(content)), EVENTUALLY).toBe(false);
  });

  test('puts help text in the description, and runs the help command once', async () => {
    const config = { bash_tools: { cmd: { description: 'Scans.', command: 'true', help_command: 'sh help.sh' } } };
    const file = configFile(JSON.stringify(config), {
      'help.sh': 'echo run >> runs; echo "usage:   scan FILE" >&2; exit 2',
    });
    const home = folderWith();
    for (let load = 0; load < 2; load++)
      expect((await openKit(file, { home })).list()[0]?.description).toBe('Scans.\n\nusage: scan FILE');
    expect(readFileSync(join(dirname(file), 'runs'), 'utf8')).toBe('run\n');
    const lacking = await openCommand({ command: 'true', help_command: 'no-such-program --help' });
    expect([lacking.list()[0]?.description, lacking.warnings.join()]).toEqual([
      'Runs true.',
      expect.stringContaining('no help text'),
    ]);
  });
});

describe('dependencies', () => {
  test('check prints the install line of what is missing, and does not run it', async () => {
    const line = 'touch installed';
    const present = { name: 'shell', check: 'command -v sh', install: 'never shown' };
    const absent = {
      name: 'trivy',
      check: 'no-such-program --version',
      install: { [process.platform]: line, windows: 'other' },
    };
    const file = configFile(JSON.stringify({ tools: ['journal'], dependencies: [present, absent] }));
    const { status, stderr } = await runCli(['check', '--config', file], { cwd: dirname(file) });
    expect(status).toBe(2);
    expect(stderr).toMatch(/trivy is missing.*\n {2}touch installed\n$/);
    expect(stderr).not.toContain('never shown');
    expect(existsSync(join(dirname(file), 'installed'))).toBe(false);
    expect(
      (await runCli(['check', '--config', configFile(JSON.stringify({ tools: ['journal'], dependencies: [present] }))]))
        .status,
    ).toBe(0);
  });
});

test('a template takes {{ input.name }}, as those of other kinds do', async () => {
  const say = { command: 'echo', params: { word: { required: true } }, args: ['{{ input.word }}'] };
  const kit = await openKit({ bash_tools: { say } });
  expect((await kit.call('say', { word: 'hello' })).content).toBe('hello');
  expect((await kit.call('say', { word: '-n' })).error?.code).toBe('invalid_arguments');
});
