// The three ways in, as users take them: the built library, the built command and a stock MCP client.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, type ClientOptions, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { ConfigSource, ToolkitOptions } from '../../src/index.js';
import { cleanUp } from './cleanup.js';
import { folderWith } from './files.js';

export const CLI = fileURLToPath(new URL('../../dist/toolrig.js', import.meta.url));

export const LIBRARY = new URL('../../dist/index.js', import.meta.url).href;

export const library: typeof import('../../src/index.js') = await import(LIBRARY);

export async function openKit(config: ConfigSource, options: ToolkitOptions = {}) {
  const warnings: string[] = [];
  const kit = await library.loadToolkit(config, {
    home: folderWith(),
    onWarning: (text) => warnings.push(text),
    ...options,
  });
  cleanUp(() => kit.close());
  return Object.assign(kit, { warnings });
}

export interface ProcessOptions {
  /** Default: a new one. */
  home?: string;
  env?: Record<string, string>;
  cwd?: string;
}

const environment = ({ home = folderWith(), env }: ProcessOptions) =>
  ({ ...process.env, TOOLRIG_HOME: home, ...env }) as Record<string, string>;

export function spawnCommand(command: string, args: string[], options: ProcessOptions = {}) {
  const child = spawn(command, args, { env: environment(options), cwd: options.cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, 'close').then(([status]) => ({ status: status as number, ...output }));
  cleanUp(() => child.kill() && ended);
  return { child, output, ended };
}

export const spawnCli = (args: string[], options?: ProcessOptions) =>
  spawnCommand(process.execPath, [CLI, ...args], options);

export function runCli(args: string[], options: ProcessOptions & { input?: string } = {}) {
  const { child, ended } = spawnCli(args, options);
  child.stdin.on('error', () => {}).end(options.input);
  return ended;
}

/** Runs the command on a pseudo-terminal. Write to `child.stdin` to type; all output arrives as `stdout`. */
export function spawnInTerminal(args: string[], options?: ProcessOptions) {
  const line = [process.execPath, CLI, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return spawnCommand('script', ['-qefc', line, '/dev/null'], options);
}

export const MODERN: ClientOptions = { versionNegotiation: { mode: 'auto' } };

async function connected(transport: Parameters<Client['connect']>[0], options?: ClientOptions) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  cleanUp(() => client.close());
  /** The result, with its text blocks joined as `text`. */
  const call = async (name: string, args: Record<string, unknown> = {}) => {
    const result = await client.callTool({ name, arguments: args });
    return { ...result, text: result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n') };
  };
  return Object.assign(client, { call });
}

/** A client of `toolrig serve ARGS` on stdio. */
export async function connectStdio(args: string[], options: ProcessOptions & { client?: ClientOptions } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'serve', ...args],
    env: environment(options),
    stderr: 'pipe',
  });
  const output = { stderr: '' };
  transport.stderr?.on('data', (text) => {
    output.stderr += text;
  });
  return Object.assign(await connected(transport, options.client), { output, pid: transport.pid as number });
}

export function connectHttp(url: string, headers: Record<string, string>, options?: ClientOptions) {
  return connected(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), options);
}

/** Starts `toolrig serve --http 0 ARGS`. */
export async function startHttp(args: string[], options: ProcessOptions = {}) {
  const server = spawnCli(['serve', '--http', '0', ...args], options);
  const url = await new Promise<string>((resolve, reject) => {
    server.child.stderr.on('data', () => {
      const printed = /http:\/\/\S+\/mcp/.exec(server.output.stderr);
      if (printed) resolve(printed[0]);
    });
    server.ended.then(({ stderr }) => reject(new Error(stderr)), reject);
  });
  const token = options.env?.TOOLRIG_TOKEN ?? /Bearer ([\w-]+)/.exec(server.output.stderr)?.[1];
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const connect = (client?: ClientOptions, more?: Record<string, string>) =>
    connectHttp(url, { ...headers, ...more }, client);
  return { ...server, url, token, headers, connect };
}
