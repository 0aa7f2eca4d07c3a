import { describe, expect, test } from 'vitest';
import { calling, startModel } from '../agent/scripted-model.js';
import { eventually } from '../faults/scale.js';
import { cleanUp } from '../support/cleanup.js';
import { folderWith } from '../support/files.js';
import { startPostgres } from '../support/postgres.mjs';
import { lacks } from '../support/programs.js';
import { runCli, startHttp } from '../support/toolrig.js';
import { freePort } from '../support/upstream.js';
import { callerAt, env, newMark, startTeam } from './belongings.js';

describe.skipIf(lacks('postgres'))('replicas with one PostgreSQL and nothing else in common', async () => {
  const postgres = await startPostgres(await freePort());
  cleanUp(postgres.close);
  const team = await startTeam();
  const store = ['--store', postgres.url];
  const [a, b] = await Promise.all(
    ['a', 'b'].map(async (TOOLRIG_REPLICA) => {
      const server = await startHttp(['-c', team.config(), ...store], { env: { ...env, TOOLRIG_REPLICA } });
      return { ...server, ann: await callerAt(server.url, env.ANN), bob: await callerAt(server.url, env.BOB) };
    }),
  );

  test.each(Object.entries(team.inStore))('all serve %s', async (_name, { keep, find }) => {
    const mark = newMark();
    await keep(a.ann, mark);
    // The log is written in batches.
    await eventually(async () => expect(await find(b.ann)).toContain(mark));
  });

  test('all serve a session whose scratch folder is empty', async () => {
    for (const { bob } of [a, b, a]) expect(await bob.text('read_file', { path: 'a.txt' })).toContain('no such file');
  });

  test('all serve the newest earlier result', async () => {
    await b.ann.text('duck_memory', { sql: 'FROM range(2)' });
    await a.ann.text('duck_memory', { sql: 'FROM range(3)' });
    await eventually(async () =>
      expect(await b.ann.text('show', { source: { tool: 'duck_memory' }, as: 'table' })).toContain('3 rows'),
    );
  });

  test.each(Object.entries(team.onReplica))(
    'a call for %s on another is told where to go',
    async (_name, { keep, find }) => {
      const mark = newMark();
      await keep(a.ann, mark);
      expect(await find(b.ann)).toContain('on replica a, and this call reached b');
      expect(await find(a.ann)).toContain(mark);
    },
  );

  test('once a replica has died its sessions move, but its databases only when the operator says so', async () => {
    a.child.kill('SIGKILL');
    await eventually(async () =>
      expect(await b.ann.text('write_file', { path: 'a.txt', content: 'new' })).not.toContain('replica'),
    );
    expect(await b.ann.text('sqlite', { sql: 'SELECT 7' })).toContain('toolrig store forget a');
    expect((await runCli(['store', 'forget', 'c', ...store], { env })).status).toBe(2);
    expect((await runCli(['store', 'forget', 'a', ...store], { env })).stdout).toContain('replica a: 2.');
    expect(await b.ann.text('sqlite', { sql: 'SELECT 7' })).toContain('(1 row)');
  });

  test('`store copy` carries all that a user has in the store, with their connections and paused runs', async () => {
    const model = await startModel(calling(['pay', {}]), 'Paid.');
    const [home, config] = [folderWith(), team.config({ model: model.model })];
    const asBob = ['-c', config, '--user', 'bob'];
    const alone = await startHttp(['-c', team.config()], { env, home });
    const bob = await callerAt(alone.url, env.BOB);
    const mark = newMark();
    const belongings = Object.values(team.inStore);
    for (const { keep } of belongings) await keep(bob, mark);
    alone.child.kill();
    await alone.ended;
    await runCli(['connect', 'acme', '--key', ...asBob], { home, env, input: 'key-of-bob\n' });
    expect((await runCli(['run', 'Pay', ...asBob], { home, env })).status).toBe(3);

    expect((await runCli(['store', 'copy', postgres.url, '--user', 'bob'], { home, env })).status).toBe(0);
    for (const { find } of belongings) expect(await find(b.bob)).toContain(mark);
    await b.bob.text('me');
    expect(team.site.requests.at(-1)?.headers.authorization).toBe('Bearer key-of-bob');
    const [shown] = (await b.bob.console('status')).done.pending;
    expect((await b.bob.console('answer', { shown, approved: true })).status).toBe(200);
    expect(await runCli(['run', 'Pay', ...asBob, ...store], { env })).toMatchObject({ status: 0, stdout: 'Paid.\n' });
    expect(team.site.requests.filter(({ path }) => path === '/pay')).toHaveLength(1);
  });
});
