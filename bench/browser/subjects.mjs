// Each subject opens, finds and clicks in the fewest calls that show the outcome, and returns all that a model would read.
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stdioClient } from '../support/clients.mjs';
import { installPeer, launch, scratch, scratchFile, stop, TOOLRIG } from '../support/processes.mjs';

const modules = installPeer(
  'browser',
  '--ignore-scripts',
  '@playwright/mcp@0.0.88',
  'chrome-devtools-mcp@1.17.0',
  'agent-browser@0.41.2',
);

/** Nothing beyond loopback resolves. */
const OFFLINE = [
  '--no-sandbox',
  '--disable-background-networking',
  '--disable-component-update',
  '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
  '--no-proxy-server',
];

export const refIn = (snapshot, role, name) =>
  snapshot
    .split('\n')
    .filter((line) => line.toLowerCase().includes(`${role} "${name}"`.toLowerCase()))
    .map((line) => /(?:ref=|uid=|^(?:[+~] )?(?=e\d))(\w+)/.exec(line)?.[1])
    .find(Boolean);

const listOf = async (client) =>
  JSON.stringify(
    (await client.request('tools/list')).tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    })),
  );

async function toolrig(chromium, { host }) {
  const config = scratchFile(
    'browser.json',
    JSON.stringify({ tools: ['browser'], network: { allow_hosts: [host], only_hosts: [host] } }),
  );
  const client = await stdioClient([
    ...TOOLRIG,
    'serve',
    '--config',
    config,
    ...(chromium ? ['--chrome-path', chromium] : []),
  ]);
  return {
    call: client.call,
    tools: () => listOf(client),
    open: (url) => client.call('navigate', { url }),
    find: (query) => client.call('snapshot', { query }),
    click: (ref) => client.call('click', { ref }),
    close: () => stop(client.child),
  };
}

async function playwright(chromium) {
  const config = scratchFile('playwright.json', JSON.stringify({ browser: { launchOptions: { args: OFFLINE } } }));
  const flags = ['--headless', '--isolated', '--no-sandbox', '--executable-path', chromium, '--config', config];
  const client = await stdioClient([process.execPath, join(modules, '@playwright/mcp/cli.js'), ...flags]);
  /** Its replies name a file that holds the snapshot. */
  const seen = async (name, args) => {
    const reply = await client.call(name, args);
    const file = /\[Snapshot\]\((.+?)\)/.exec(reply)?.[1];
    return reply + (file ? readFileSync(resolve(scratch, file), 'utf8') : await client.call('browser_snapshot'));
  };
  return {
    call: client.call,
    tools: () => listOf(client),
    open: (url) => seen('browser_navigate', { url }),
    click: (target) => seen('browser_click', { target }),
    close: () => client.call('browser_close').then(() => stop(client.child)),
  };
}

async function devtools(chromium) {
  const folder = join(modules, 'chrome-devtools-mcp');
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const flags = [
    '--headless',
    '--isolated',
    '--executablePath',
    chromium,
    '--no-usage-statistics',
    '--no-performance-crux',
  ];
  const env = { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  const client = await stdioClient(
    [
      process.execPath,
      join(folder, bin['chrome-devtools-mcp']),
      ...flags,
      ...OFFLINE.map((flag) => `--chromeArg=${flag}`),
    ],
    { env },
  );
  return {
    call: client.call,
    tools: () => listOf(client),
    open: async (url) =>
      (await client.call('navigate_page', { pageId: 1, url })) + (await client.call('take_snapshot', { pageId: 1 })),
    click: (uid) => client.call('click', { pageId: 1, uid, includeSnapshot: true }),
    close: () => stop(client.child),
  };
}

/** Its command line with `batch` and `snapshot -i`, which is its cheapest documented use. That snapshot has no body text. */
async function agentBrowser(chromium) {
  const program = join(modules, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(program, 0o755);
  const env = {
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
    AGENT_BROWSER_SOCKET_DIR: mkdtempSync(join(scratch, 'ab-')),
    AGENT_BROWSER_EXECUTABLE_PATH: chromium,
    AGENT_BROWSER_ARGS: OFFLINE.join('\n'),
  };
  const run = async (...args) => {
    const child = launch([program, ...args], { env });
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    if (status !== 0) throw new Error(`agent-browser ${args.join(' ')}: ${output.slice(0, 300)}`);
    return output;
  };
  return {
    run,
    tools: () => run('skills', 'get', 'core'),
    open: (url) => run('batch', `open ${url}`, 'snapshot -i'),
    click: (ref) => run('batch', `click @${ref}`, 'snapshot -i'),
    close: () => run('close'),
  };
}

export const STARTERS = {
  Toolrig: toolrig,
  'Playwright MCP': playwright,
  'Chrome DevTools MCP': devtools,
  'agent-browser': agentBrowser,
};
