// A throwaway MariaDB server on loopback, for tests and benchmarks.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { findProgram } from '../../scripts/programs.mjs';

export async function startMariaDb(port) {
  const folder = mkdtempSync(join(tmpdir(), 'toolrig-mariadb-'));
  const flags = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    `--user=${userInfo().username}`,
    '--innodb-log-file-size=16M',
    '--innodb-flush-log-at-trx-commit=0',
  ];
  execFileSync(findProgram('mariadb-install-db'), [...flags, '--auth-root-authentication-method=normal'], {
    stdio: 'ignore',
  });
  const address = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${join(folder, 'socket')}`];
  const server = spawn(findProgram('mariadbd'), [...flags, ...address, '--character-set-server=utf8mb4'], {
    stdio: 'ignore',
  });
  const url = `mysql://root@127.0.0.1:${port}/test`;

  async function query(sql) {
    const connection = await mysql.createConnection({ uri: url, multipleStatements: true });
    const [rows] = await connection.query(sql).finally(() => connection.end());
    return { rows };
  }

  for (let attempt = 0; ; attempt++) {
    try {
      await query('ALTER DATABASE test CHARACTER SET utf8mb4');
      break;
    } catch (error) {
      if (attempt > 600) throw error;
      await sleep(50);
    }
  }
  async function close() {
    if (server.kill('SIGKILL')) await once(server, 'exit');
    rmSync(folder, { recursive: true, force: true });
  }
  return { url, port, query, close };
}
