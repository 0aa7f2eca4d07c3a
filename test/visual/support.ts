import { Resvg } from '@resvg/resvg-js';
import { type Browser, chromium } from 'playwright-core';
import { expect } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { findProgram } from '../support/programs.js';
import { startUpstream } from '../support/upstream.js';

export const ORDERS = [
  { region: 'North', day: '2026-03-14', item: 'desk', amount: 0.1 },
  { region: 'South', day: '2026-01-02', item: 'desk', amount: 80 },
  { region: 'North', day: '2026-02-20', item: 'lamp', amount: 0.2 },
  { region: 'South', day: '2026-03-14', item: 'lamp', amount: 20 },
  { region: 'West', day: '2026-01-02', item: 'desk', amount: null },
];

export const SALES = { type: 'bar', title: 'Продажи', labels: ['Q1', 'Q2'], series: [{ name: 'Sales', data: [3, 5] }] };

/** Text that would show itself if a page took it as markup. */
export const MARKUP = '</script><img src=x id=injected> & <b>bold</b>';

const TILE = new Resvg(
  '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"><rect width="256" height="256" fill="#0f0"/></svg>',
)
  .render()
  .asPng();

/** A server of green tiles, and the map tool that uses it. */
export async function startTiles() {
  const server = await startUpstream((_request, response) => {
    response.setHeader('content-type', 'image/png');
    return TILE;
  });
  const tool = {
    kind: 'map_tool',
    name: 'map',
    provider: 'custom',
    tile_url: `${server.origin}/{z}/{x}/{y}.png`,
    attribution: MARKUP,
  };
  return { ...server, tool };
}

/** The share of a PNG's pixels that have this colour. */
export function shareOf(png: Buffer, hex: string) {
  const size = `width="${png.readUInt32BE(16)}" height="${png.readUInt32BE(20)}"`;
  const { pixels } = new Resvg(
    `<svg xmlns="http://www.w3.org/2000/svg" ${size}><image ${size} href="data:image/png;base64,${png.toString('base64')}"/></svg>`,
    { font: { loadSystemFonts: false } },
  ).render();
  let count = 0;
  for (let at = 0; at < pixels.length; at += 4) if (pixels.readUIntBE(at, 3) === Number.parseInt(hex, 16)) count++;
  return count / (pixels.length / 4);
}

/** A Chromium that can resolve no name, so that no request leaves this machine. */
export async function launchChromium() {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell'), args });
  cleanUp(() => browser.close());
  return browser;
}

/** A page whose test fails on a script error, or on an attempt to reach beyond loopback. */
export async function openPage(browser: Browser) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 900 } });
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'request',
    (request) => /^(?:http:\/\/127\.0\.0\.1|data:|blob:|file:)/.test(request.url()) || faults.push(request.url()),
  );
  cleanUp(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** `expect.poll`, with patience for a loaded machine. */
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
