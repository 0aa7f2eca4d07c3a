// A throwaway PostgreSQL server on loopback, for tests and benchmarks.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { findProgram } from '../../scripts/programs.mjs';

/** PostgreSQL refuses to run as root. */
function serverUser() {
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

export async function startPostgres(port) {
  const program = findProgram('postgres');
  const folder = mkdtempSync(join(tmpdir(), 'toolrig-postgres-'));
  chmodSync(folder, 0o777);
  const options = { ...serverUser(), cwd: folder, stdio: 'ignore' };
  execFileSync(
    join(dirname(program), 'initdb'),
    ['-A', 'trust', '-U', 'postgres', '-E', 'UTF8', '--locale=C.UTF-8', '-N', 'data'],
    options,
  );
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let server;

  async function query(sql, values) {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    return client.query(sql, values).finally(() => client.end());
  }

  async function start() {
    server = spawn(program, ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'], options);
    for (let attempt = 0; ; attempt++) {
      try {
        return void (await query('SELECT 1'));
      } catch (error) {
        if (attempt > 600) throw error;
        await sleep(50);
      }
    }
  }

  const stop = async () => void (server.kill('SIGQUIT') && (await once(server, 'exit')));
  await start();
  return {
    url,
    port,
    query,
    start,
    stop,
    close: () => stop().then(() => rmSync(folder, { recursive: true, force: true })),
  };
}
