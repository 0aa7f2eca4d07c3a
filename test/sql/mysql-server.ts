// A throwaway server of Oracle's MySQL on loopback. Debian has none, so its tests run only where one is found.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { vi } from 'vitest';
import { findProgram } from '../support/programs.js';

const onPath = findProgram('mysqld');

/** MariaDB installs a link of the same name. */
export const MYSQLD = process.env.MYSQLD ?? (onPath && !realpathSync(onPath).endsWith('mariadbd') ? onPath : '');

export async function startMysql(port: number) {
  const folder = mkdtempSync(join(tmpdir(), 'toolrig-mysql-'));
  const flags = ['--no-defaults', `--datadir=${folder}`, `--user=${userInfo().username}`, '--skip-log-bin'];
  execFileSync(MYSQLD, [...flags, '--initialize-insecure'], { stdio: 'ignore' });
  const address = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${join(folder, 'socket')}`, '--mysqlx=OFF'];
  const others = ['--innodb-flush-log-at-trx-commit=0', '--secure-file-priv='];
  const server = spawn(MYSQLD, [...flags, ...address, ...others], { stdio: 'ignore' });
  const origin = `mysql://root@127.0.0.1:${port}`;
  const url = `${origin}/test`;

  async function query(sql: string, uri = url) {
    const client = await mysql.createConnection({ uri, multipleStatements: true });
    return { rows: (await client.query(sql).finally(() => client.end()))[0] };
  }
  await vi.waitFor(() => query('CREATE DATABASE test COLLATE utf8mb4_0900_ai_ci', origin), { timeout: 60_000 });

  async function close() {
    if (server.kill('SIGKILL')) await once(server, 'exit');
    rmSync(folder, { recursive: true, force: true });
  }
  return { url, port, query, close };
}
