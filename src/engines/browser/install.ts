import { Browser, install } from '@puppeteer/browsers';
import { EnvHttpProxyAgent, request } from 'undici';
import { messageOf, ToolError } from '../../core/errors.js';
import { privateFolder } from '../home.js';
import { cacheOf, INSTALL_HINT, type Wanted } from './executable.js';

const BAR_CELLS = 20;

/** Downloads Chrome for Testing into the data folder, from `TOOLRIG_CHROME_MIRROR` if that is set. */
export async function downloadBrowser(
  { headed }: Wanted,
  home: string,
  report: (line: string) => void,
): Promise<string> {
  const baseUrl = process.env.TOOLRIG_CHROME_MIRROR?.replace(/\/$/, '') || undefined;
  let shown = -1;
  const downloadProgressCallback = (done: number, total: number): void => {
    const cells = total > 0 ? Math.floor((done / total) * BAR_CELLS) : 0;
    if (cells === shown) return;
    shown = cells;
    report(
      `Downloading the browser [${'#'.repeat(cells).padEnd(BAR_CELLS, '.')}] ${cells * 5}% of ${Math.ceil(total / 1e6)} MB`,
    );
  };
  try {
    const browser = headed ? Browser.CHROME : Browser.CHROMEHEADLESSSHELL;
    const buildId = await stableBuild(baseUrl);
    return (
      await install({ browser, buildId, baseUrl, cacheDir: privateFolder(cacheOf(home)), downloadProgressCallback })
    ).executablePath;
  } catch (error) {
    throw new ToolError(
      'browser_missing',
      `No browser was found, and the download failed: ${messageOf(error).replace(/\s+/g, ' ').replace(/\.?$/, '.')}`,
      INSTALL_HINT,
    );
  }
}

async function stableBuild(mirror: string | undefined): Promise<string> {
  if (process.env.TOOLRIG_CHROME_VERSION) return process.env.TOOLRIG_CHROME_VERSION;
  const url = `${mirror ?? 'https://googlechromelabs.github.io/chrome-for-testing'}/LATEST_RELEASE_STABLE`;
  const { statusCode, body } = await request(url, {
    dispatcher: new EnvHttpProxyAgent(),
    signal: AbortSignal.timeout(15_000),
  });
  const version = (await body.text()).trim();
  if (!/^[\d.]+$/.test(version)) throw new Error(`${url} gave no version (HTTP ${statusCode}).`);
  return version;
}
