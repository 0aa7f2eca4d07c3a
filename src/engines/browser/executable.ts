import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.js';
import { privateFolder } from '../home.js';
import { findProgram } from '../process/find.js';
import type { BrowserSettings } from './settings.js';

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];

const WINDOWS_FOLDERS = [process.env.PROGRAMFILES, process.env['PROGRAMFILES(X86)'], process.env.LOCALAPPDATA];

const FULL_BROWSERS = [
  ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge', 'brave-browser'],
  ...['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'].flatMap((name) =>
    ['/', homedir()].map((root) => join(root, `Applications/${name}.app/Contents/MacOS/${name}`)),
  ),
  ...['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'].flatMap((path) =>
    WINDOWS_FOLDERS.flatMap((folder) => (folder ? [join(folder, path)] : [])),
  ),
];

const INSTALL_LINES: Record<string, string> = {
  darwin: 'brew install --cask google-chrome',
  win32: 'winget install Google.Chrome',
};

export const INSTALL_HINT = `Install one with \`${INSTALL_LINES[process.platform] ?? 'sudo apt install chromium-headless-shell chromium'}\`, or name one with --chrome-path.`;

type Wanted = Pick<BrowserSettings, 'headed' | 'chrome_path'>;

const cacheOf = (home: string): string => join(home, 'browsers');

const productOf = (isHeaded: boolean): string => (isHeaded ? 'chrome' : 'chrome-headless-shell');

async function findDownloaded(home: string, isHeaded: boolean): Promise<string | undefined> {
  try {
    readdirSync(join(cacheOf(home), productOf(isHeaded)));
  } catch {
    return undefined;
  }
  const { getInstalledBrowsers } = await import('@puppeteer/browsers');
  const installed = await getInstalledBrowsers({ cacheDir: cacheOf(home) });
  return installed.findLast(
    ({ browser, executablePath }) => browser === productOf(isHeaded) && findProgram(executablePath),
  )?.executablePath;
}

/** The browser on this machine, if there is one. The headless shell starts in a third of the time. */
export async function findBrowser({ headed, chrome_path }: Wanted, home: string): Promise<string | undefined> {
  const named = chrome_path ?? (process.env.TOOLRIG_CHROME || undefined);
  if (named) {
    const path = findProgram(named);
    if (path) return path;
    throw new ToolError(
      'browser_missing',
      `There is no program at ${named}.`,
      'Mend --chrome-path (or TOOLRIG_CHROME), or leave it out.',
    );
  }
  for (const name of headed ? FULL_BROWSERS : [...SHELLS, ...FULL_BROWSERS]) {
    const path = findProgram(name);
    if (path) return path;
  }
  return findDownloaded(home, headed);
}

const BAR_CELLS = 20;

/** Downloads Chrome for Testing into the data folder, from `TOOLRIG_CHROME_MIRROR` if that is set. */
export async function downloadBrowser(
  { headed }: Wanted,
  home: string,
  report: (line: string) => void,
): Promise<string> {
  const { Browser, install } = await import('@puppeteer/browsers');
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
      `No browser was found, and the download failed: ${messageOf(error).replace(/\s+/g, ' ')}`,
      INSTALL_HINT,
    );
  }
}

async function stableBuild(mirror: string | undefined): Promise<string> {
  if (process.env.TOOLRIG_CHROME_VERSION) return process.env.TOOLRIG_CHROME_VERSION;
  const { EnvHttpProxyAgent, request } = await import('undici');
  const url = `${mirror ?? 'https://googlechromelabs.github.io/chrome-for-testing'}/LATEST_RELEASE_STABLE`;
  const { statusCode, body } = await request(url, {
    dispatcher: new EnvHttpProxyAgent(),
    signal: AbortSignal.timeout(15_000),
  });
  const version = (await body.text()).trim();
  if (!/^[\d.]+$/.test(version)) throw new Error(`${url} gave no version (HTTP ${statusCode}).`);
  return version;
}
