import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const ROOT = resolve(import.meta.dirname, '../..');

/** The start of the command line of the built CLI. */
export const TOOLRIG = [process.execPath, join(ROOT, 'dist/toolrig.js')];

export const scratch = mkdtempSync(join(tmpdir(), 'toolrig-bench-'));

const children = new Set();
process
  .on('SIGINT', () => process.exit(130))
  .on('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });

export function scratchFile(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

/** Starts a process that ends with the benchmark, with the scratch folder as its home. */
export function launch([command, ...args], { env, ...options } = {}) {
  const environment = { PATH: process.env.PATH, HOME: scratch, TOOLRIG_HOME: join(scratch, 'home'), ...env };
  const child = spawn(command, args.map(String), {
    cwd: scratch,
    env: environment,
    stdio: ['pipe', 'pipe', 'ignore'],
    ...options,
  });
  children.add(child.on('exit', () => children.delete(child)));
  return child;
}

export const stop = async (child) => children.has(child) && child.kill('SIGTERM') && once(child, 'exit');

/** Installs a peer's npm packages into an ignored folder, once, and returns its node_modules. */
export function installPeer(name, ...packages) {
  const folder = join(ROOT, '.cache/peers', name);
  if (!existsSync(join(folder, 'package-lock.json'))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }\n');
    execFileSync('npm', ['install', '--silent', ...packages], { cwd: folder, stdio: ['ignore', 2, 2] });
  }
  return join(folder, 'node_modules');
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A connection to a loopback port, as soon as something listens there. */
export async function dial(port) {
  for (let attempt = 0; ; attempt++) {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    try {
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      if (attempt > 1000) throw error;
      await sleep(20);
    }
  }
}

export const residentMb = ({ pid }) =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** User and system time so far, in microseconds. */
export function cpuMicros({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10_000;
}
