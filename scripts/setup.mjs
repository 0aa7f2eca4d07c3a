// Installs the npm packages and, unless --packages-only, the system programs that the tests use.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { findProgram, PROGRAMS } from './programs.mjs';

function run(command, args) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(command, args, { stdio: ['ignore', 2, 2], env, shell: process.platform === 'win32' }).status === 0;
}

const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});

const { packages: locked } = readJson('package-lock.json');
const wanted = Object.keys({ ...locked[''].dependencies, ...locked[''].devDependencies }).map(
  (name) => `node_modules/${name}`,
);
const isInstalled = wanted.every((folder) => readJson(`${folder}/package.json`).version === locked[folder].version);
if (!isInstalled && !run('npm', ['ci'])) process.exit(1);

const missing = Object.keys(PROGRAMS).filter((name) => !findProgram(name));
if (missing.length > 0 && !process.argv.includes('--packages-only')) {
  const packages = missing.map((name) => PROGRAMS[name]);
  if (process.getuid?.() === 0 && findProgram('apt-get')) {
    run('apt-get', ['update', '-qq']);
    // One at a time, so that a package this release lacks does not keep out the others.
    for (const name of packages) run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', name]);
  } else {
    console.error(`Tests that need ${missing.join(', ')} will be skipped. On Debian or Ubuntu:`);
    console.error(`  sudo apt-get install ${packages.join(' ')}`);
  }
}
