import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { connectStdio, library, openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { eventually, launchChromium, MARKUP, openPage, SALES, startTiles } from './support.js';

/** A host on the SDK's own bridge, with the app in a frame that may only run scripts. */
const HOST = `
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
window.heard = [];
window.show = async (html, result) => {
  const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', width: 700, height: 600 }));
  const bridge = new AppBridge(null, { name: 'host', version: '1' }, { openLinks: {}, message: { text: {} } }, { hostContext: { theme: 'dark' } });
  bridge.onmessage = bridge.onopenlink = async (params) => (heard.push(params), {});
  bridge.oninitialized = () => bridge.sendToolResult(result);
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
};`;

describe.skipIf(lacks('chromium-headless-shell'))('in Chromium', async () => {
  const browser = await launchChromium();
  const tiles = await startTiles();
  const config = configFile(
    JSON.stringify({
      tools: [{ kind: 'chart_tool', name: 'chart', data: SALES }, { kind: 'table_tool', name: 'table' }, tiles.tool],
      ui_components: { form: {}, email_card: {} },
    }),
  );

  async function openSaved(tool: string, args: object) {
    const path = join(folderWith(), 'block.html');
    await runCli(['call', tool, '--args', '-', '--out', path, '-c', config], { input: JSON.stringify(args) });
    const page = await openPage(browser);
    await page.goto(pathToFileURL(path).href);
    return page;
  }

  test('amounts of money keep their spelling and sort by value', async () => {
    const page = await openSaved('table', { data: ['$1,200.50', '$30', '-$7', '$5.25'].map((price) => ({ price })) });
    await page.getByRole('button', { name: 'price' }).click();
    await eventually(() => page.locator('tbody td').allTextContents()).toEqual(['-$7', '$5.25', '$30', '$1,200.50']);
  });

  test('a saved table of 10,000 rows sorts, searches and pages', async () => {
    const page = await openSaved('table', {
      data: Array.from({ length: 10_000 }, (_, n) => ({ n, name: `row ${n}` })),
    });
    const first = () => page.locator('tbody td').first().textContent();
    await page.getByRole('button', { name: 'Next' }).click();
    await eventually(first).toBe('15');
    await page.getByRole('button', { name: 'n', exact: true }).press('Enter');
    await page.getByRole('columnheader').first().getByRole('button').press('Enter');
    await eventually(first).toBe('9999');
    await page.getByLabel('Search rows').fill('ROW 777');
    await page.getByText('1–15 of 19 matching rows').waitFor();
    expect(await page.locator('tbody tr').count()).toBe(15);
  });

  test.each([
    ['table', { data: [{ [MARKUP]: MARKUP, link: 'javascript:void 0' }] }, 'td'],
    ['chart', { data: { title: MARKUP, labels: [MARKUP], series: [{ name: MARKUP, data: [1] }] } }, '.chart'],
    ['map', { lat: 1, lon: 1, label: MARKUP, title: MARKUP }, '.pin'],
    ['render_email_card', { from: MARKUP, subject: MARKUP, body: MARKUP, url: 'javascript:void 0' }, 'dd'],
  ])('text in a %s stays text', async (tool, args, hovered) => {
    const page = await openSaved(tool, args);
    await page.locator(hovered).first().hover();
    await eventually(() => page.getByText(MARKUP).count()).toBeGreaterThan(1);
    expect(await page.locator('#injected, b, a[href^=javascript]').count()).toBe(0);
  });

  test('every picture is well-formed XML, whatever its text', async () => {
    const kit = await openKit(config);
    const text = `${MARKUP} ]]> \u0000\u001b\ud800`;
    const results = await Promise.all([
      ...['bar', 'pie'].map((type) =>
        kit.call('chart', { data: { type, title: text, labels: [text], series: [{ name: text, data: [1] }] } }),
      ),
      kit.call('table', { data: [{ [text]: text }] }),
      kit.call('map', { lat: 1, lon: 1, label: text }),
      kit.call('render_email_card', { from: text, subject: text }),
    ]);
    const page = await openPage(browser);
    for (const { visual = [] } of results) {
      const svg = String(await library.renderBlock(kit, visual[0] ?? { type: '' }, 'svg'));
      expect(
        await page.evaluate(
          (xml) =>
            new DOMParser().parseFromString(xml, 'image/svg+xml').querySelector('parsererror, img, b')?.textContent,
          svg,
        ),
      ).toBeUndefined();
    }
  });

  describe('the MCP App', async () => {
    const script = (await build({ stdin: { contents: HOST, resolveDir: '.' }, bundle: true, write: false }))
      .outputFiles[0]?.text;
    const client = await connectStdio(['-c', config]);

    async function openApp(name: string, args: Record<string, unknown>) {
      const { tools } = await client.listTools();
      const uri =
        (tools.find((tool) => tool.name === name)?._meta as { ui: { resourceUri: string } } | undefined)?.ui
          .resourceUri ?? '';
      const [app] = (await client.readResource({ uri })).contents;
      expect(app).toMatchObject({
        mimeType: 'text/html;profile=mcp-app',
        _meta: { ui: { csp: { resourceDomains: [tiles.origin] } } },
      });
      const host = await startUpstream((_request, response) => {
        response.setHeader(
          'content-security-policy',
          `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: ${tiles.origin}`,
        );
        return `<body><script>${script}</script>`;
      });
      const page = await openPage(browser);
      await page.goto(host.origin);
      await page.evaluate(
        `show(...${JSON.stringify([(app as { text: string }).text, await client.callTool({ name, arguments: args })])})`,
      );
      return { frame: page.frameLocator('iframe'), heard: () => page.evaluate('heard') };
    }

    test("draws a chart in the host's theme", async () => {
      const { frame } = await openApp('chart', {});
      await frame.locator('html[data-theme=dark] svg path[fill="#748ffc"]').first().waitFor();
      await frame.getByRole('button', { name: 'Data' }).click();
      await frame.getByRole('cell', { name: 'Q2' }).waitFor();
    });

    test('draws a map, and opens its link through the host', async () => {
      const { frame, heard } = await openApp('map', { lat: 1, lon: 2 });
      await frame.locator('.leaflet-tile-loaded').first().waitFor();
      await frame.getByText('Open in maps').click();
      await eventually(heard).toMatchObject([{ url: expect.stringContaining('mlat=1&mlon=2') }]);
    });

    test("sends a form's answers as a message", async () => {
      const { frame, heard } = await openApp('render_form', {
        title: 'Order',
        fields: [
          { name: 'count', type: 'number' },
          { name: 'size', options: ['S', 'M'] },
        ],
      });
      await frame.getByLabel('Count').fill('3');
      await frame.getByLabel('M', { exact: true }).check();
      await frame.getByRole('button', { name: 'Send' }).click();
      await expect.poll(heard).toEqual([
        {
          role: 'user',
          content: [{ type: 'text', text: 'My answers to the form "Order": {"count": 3, "size": "M"}' }],
        },
      ]);
    });
  });
});
