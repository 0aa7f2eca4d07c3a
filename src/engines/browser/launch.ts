import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { privateFolder } from '../home.js';
import { endGroup, endTree } from '../process/tree.js';
import { CdpSession, ignore, type Transport } from './cdp.js';
import { INSTALL_HINT } from './executable.js';
import type { BrowserSettings } from './settings.js';
import { within } from './within.js';

export interface Connection {
  root: CdpSession;
  /** Absent for a browser that someone else started. */
  pid?: number;
  close(): Promise<void>;
}

const UNWANTED_FEATURES = [
  // These call home, or load what was not asked for.
  ...['Translate', 'MediaRouter', 'DialMediaRouteProvider', 'OptimizationHints', 'AutofillServerCommunication'],
  ...['HttpsUpgrades', 'Prerender2', 'AimEnabled', 'Glic', 'LensOverlay'],
  // These take a third of the full browser's time for a page, for parts of its window and for smooth transitions.
  ...['RenderDocument', 'BackForwardCache', 'PaintHolding', 'GlobalMediaControls', 'PreloadTopChromeWebUI'],
  ...['InitialWebUI', 'WebUIReloadButton', 'WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
];

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-extensions',
  '--disable-sync',
  '--disable-breakpad',
  '--disable-client-side-phishing-detection',
  '--metrics-recording-only',
  '--no-pings',
  '--password-store=basic',
  '--use-mock-keychain',
  '--disable-dev-shm-usage',
  '--disable-popup-blocking',
  '--disable-prompt-on-repost',
  '--disable-hang-monitor',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-back-forward-cache',
  '--allow-pre-commit-input',
  `--disable-features=${UNWANTED_FEATURES.join(',')}`,
  // Pages connect through our gate alone: the browser resolves no name itself, and sends no UDP.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--disable-quic',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

const HEADLESS_FLAGS = [
  '--headless',
  '--hide-scrollbars',
  '--mute-audio',
  '--disable-gpu',
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
];
const START_MS = 30_000;
const GOODBYE_MS = 3000;
const KEPT_LOG_CHARS = 4000;

/** Chromium refuses to start its sandbox as root. */
export const hasSandbox = (): boolean => process.getuid?.() !== 0 && process.env.TOOLRIG_NO_SANDBOX !== '1';

function overPipes(input: Socket, output: Socket): Transport {
  input.on('error', ignore);
  return {
    send: (message) => void input.write(`${message}\0`),
    expect: (isAwaited) => void (isAwaited ? output.ref() : output.unref()),
    listen(onMessage, onClose) {
      let partial = '';
      output.setEncoding('utf8').on('error', ignore).on('close', onClose);
      output.on('data', (chunk: string) => {
        const parts = chunk.split('\0');
        parts[0] = partial + parts[0];
        partial = parts.pop() as string;
        for (const message of parts) onMessage(message);
      });
    },
  };
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

const profileInUse = (folder: string, by: string): ToolError =>
  new ToolError(
    'profile_locked',
    `The profile ${folder} is in use by ${by}.`,
    'Close that one, or give another --profile-dir.',
  );

/** The headless shell takes no lock of its own, and two browsers on one profile would damage it. Returns the lock's path. */
function lockProfile(folder: string): string {
  const lock = join(privateFolder(folder), 'toolrig.lock');
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return lock;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  const holder = Number(readFileSync(lock, 'utf8'));
  if (holder > 0 && isRunning(holder)) throw profileInUse(folder, `process ${holder}`);
  rmSync(lock, { force: true });
  return lockProfile(folder);
}

function launchFailure(executable: string, log: string, profile: string): ToolError {
  if (/ProcessSingleton|SingletonLock|existing browser session/.test(log))
    return profileInUse(profile, 'another browser');
  const fixes: [RegExp, string][] = [
    [
      /sandbox/i,
      "Chromium's sandbox cannot start here. Allow user namespaces or install chromium-sandbox; in a container that confines it, set TOOLRIG_NO_SANDBOX=1.",
    ],
    [
      /X server|\$DISPLAY|ozone|wayland/i,
      'There is no display for a window. Leave out --headed, or run under xvfb-run.',
    ],
    [/shared librar/, `A library that it needs is missing. ${INSTALL_HINT}`],
  ];
  const said = log
    .trim()
    .split('\n')
    .filter((line) => !/dbus|Broken pipe/.test(line))
    .slice(-6)
    .join('\n')
    .slice(-800);
  const hint = fixes.find(([symptom]) => symptom.test(log))?.[1] ?? `Run \`toolrig doctor\`. ${INSTALL_HINT}`;
  return new ToolError(
    'browser_failed',
    `The browser ${executable} did not start${said ? `. It said: ${said}` : '.'}`,
    hint,
  );
}

/** Starts a browser on a pipe. It ends when the pipe does, so it cannot outlive this process. */
export async function launch(executable: string, settings: BrowserSettings, proxyServer: string): Promise<Connection> {
  if (settings.profile_dir && statSync(settings.profile_dir, { throwIfNoEntry: false })?.isFile())
    throw new ToolError('browser_failed', `${settings.profile_dir} is a file.`, 'Give --profile-dir a folder.');
  const profile = settings.profile_dir ?? mkdtempSync(join(tmpdir(), 'toolrig-browser-'));
  const leftover = settings.profile_dir ? lockProfile(profile) : profile;
  const flags = [
    ...FLAGS,
    ...(settings.headed ? [] : HEADLESS_FLAGS),
    ...(hasSandbox() ? [] : ['--no-sandbox']),
    ...(settings.profile_dir
      ? [`--proxy-server=${proxyServer}`, '--proxy-bypass-list=<-loopback>']
      : ['--no-proxy-server']),
    `--user-data-dir=${profile}`,
  ];
  const child = spawn(executable, flags, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
    windowsHide: !settings.headed,
  });
  const [, , errors, input, output] = child.stdio as unknown as [null, null, Socket, Socket, Socket];
  let log = '';
  const note = (text: string): void => {
    log = (log + text).slice(-KEPT_LOG_CHARS);
  };
  errors.setEncoding('utf8').on('data', note);
  const ended = once(child, 'close').catch((error) => note(messageOf(error)));
  const root = CdpSession.over(overPipes(input, output));

  let isCleared = false;
  const clear = (): void => {
    if (isCleared) return;
    isCleared = true;
    process.off('exit', clear);
    if (child.pid) (child.exitCode === null && child.signalCode === null ? endTree : endGroup)(child.pid);
    try {
      rmSync(leftover, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // A temporary folder that stays is no reason to fail.
    }
  };
  process.on('exit', clear);
  const endWithin = async (ms: number): Promise<void> => {
    await within(ms, ended);
    clear();
  };

  const tooSlow = setTimeout(clear, START_MS);
  try {
    await root.send('Browser.getVersion');
  } catch {
    await endWithin(GOODBYE_MS);
    throw launchFailure(executable, log, profile);
  } finally {
    clearTimeout(tooSlow);
  }
  // A program that forgets to close its toolkit can still end.
  for (const handle of [child, errors, input]) handle.unref();
  return {
    root,
    pid: child.pid,
    async close() {
      // Cookies reach a kept profile only on an orderly exit.
      if (settings.profile_dir) root.post('Browser.close');
      else clear();
      await endWithin(GOODBYE_MS);
    },
  };
}
