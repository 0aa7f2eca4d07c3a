import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { connectStdio } from '../support/toolrig.js';
import { EVENTUALLY } from './support.js';

const ENDLESS = 'WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT 1 FROM c) SELECT count(*) FROM c';

/** Its state and the clock ticks that it has computed, or nothing once it has ended. */
function statusOf(pid: string) {
  const fields = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ') : [];
  return { isAlive: fields.length > 0 && fields[2] !== 'Z', ticks: Number(fields[13]) };
}

test.runIf(process.platform === 'linux').each(['{ name: sqlite }', '{ kind: duckdb_tool, name: sqlite }'])(
  "a database's process ends in the middle of a query when Toolrig is killed: %s",
  async (tool) => {
    const client = await connectStdio(['--config', configFile(`tools: [${tool}]`)]);
    await client.call('sqlite', { sql: 'SELECT 1' });
    const child = readFileSync(`/proc/${client.pid}/task/${client.pid}/children`, 'utf8').trim();
    const idle = statusOf(child).ticks;
    client.call('sqlite', { sql: ENDLESS }).catch(() => undefined);
    await expect.poll(() => statusOf(child).ticks, EVENTUALLY).toBeGreaterThan(idle + 20);
    process.kill(client.pid, 'SIGKILL');
    await expect.poll(() => statusOf(child).isAlive, EVENTUALLY).toBe(false);
  },
);
