import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { browserOf, descendantsOf, isRunning } from '../support/processes.js';
import { lacks } from '../support/programs.js';
import { MODERN, startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { eventually, IS_SOAK, LONG } from './scale.js';

describe.skipIf(process.platform !== 'linux' || lacks('chromium-headless-shell'))(
  'Chromium killed under a server',
  () => {
    test('each session is told, then works again, and nothing of the old browser stays', LONG, async () => {
      const site = await startUpstream(({ path }) =>
        path === '/hang' ? undefined : '<h1>Alive</h1><button>Go</button>',
      );
      const TMPDIR = folderWith();
      const server = await startHttp(['-c', configFile('tools: [browser]'), '--allow-host', site.host], {
        env: { TMPDIR },
      });
      const pid = server.child.pid as number;
      const clients = [await server.connect(), await server.connect(MODERN)];
      const [busy, idle] = clients;
      const browse = async () => {
        for (const client of clients)
          expect((await client.call('navigate', { url: site.origin })).text).toContain('button "Go"');
      };

      await browse();
      for (let kills = 1; kills <= (IS_SOAK ? 30 : 2); kills++) {
        const loading = busy.call('navigate', { url: `${site.origin}/hang` });
        await eventually(() => expect(site.requests.filter(({ path }) => path === '/hang')).toHaveLength(kills));
        const processes = descendantsOf(pid);
        process.kill(browserOf(pid) as number, 'SIGKILL');
        const told = { isError: true, text: expect.stringContaining('The browser crashed') };
        expect(await loading).toMatchObject(told);
        expect(await idle.call('snapshot')).toMatchObject(told);
        await eventually(() => expect(processes.filter(isRunning)).toEqual([]));
        await browse();
      }
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith('toolrig-'))).toHaveLength(1);
    });
  },
);
