// Finds or installs a newer Node, for the conformance suite, peers that need one, and the smoke test.
// As a command, `node scripts/newer-node.mjs 24` prints its path.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findProgram } from './programs.mjs';

/** The path of Node `major` or later: this one, or conda-forge's build in an ignored folder. Undefined if neither is to be had. */
export function newerNode(major = 24) {
  if (Number.parseInt(process.versions.node, 10) >= major) return process.execPath;
  const prefix = resolve(import.meta.dirname, `../.cache/node${major}`);
  const micromamba = findProgram('micromamba');
  if (!existsSync(`${prefix}/bin/node`) && micromamba) {
    execFileSync(micromamba, ['create', '-qy', '-p', prefix, '-c', 'conda-forge', `nodejs=${major}`], {
      stdio: ['ignore', 2, 2],
    });
  }
  return existsSync(`${prefix}/bin/node`) ? `${prefix}/bin/node` : undefined;
}

if (process.argv[1] === import.meta.filename) {
  const path = newerNode(Number(process.argv[2]));
  if (path) console.log(path);
  else console.error(`Install Node ${process.argv[2]} or later, or micromamba.`);
  process.exitCode = path ? 0 : 1;
}
