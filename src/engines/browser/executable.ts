import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ToolError } from '../../core/errors.js';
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

const INSTALL_LINE = INSTALL_LINES[process.platform] ?? 'sudo apt install chromium-headless-shell chromium';

export const INSTALL_HINT = `Install one with \`${INSTALL_LINE}\`, or name one with --chrome-path.`;

export type Wanted = Pick<BrowserSettings, 'headed' | 'chrome_path'>;

export const cacheOf = (home: string): string => join(home, 'browsers');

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
