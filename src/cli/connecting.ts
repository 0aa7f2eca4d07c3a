import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { ConfigError, explain, ToolError } from '../core/errors.js';
import { checkedValues, connections } from '../engines/connections/connections.js';
import { connectLinks } from '../engines/connections/links.js';
import { clientOf, clientVariables, type Values } from '../engines/connections/oauth.js';
import { type Service, servicesNeededBy } from '../engines/connections/services.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import { tell } from './output.js';
import { hasTerminal, promptLine, promptSecret } from './terminal.js';

interface ConnectOptions {
  user: string;
  /** Takes a pasted key even where OAuth is set up. */
  key?: boolean;
  /** Answers to the service's `fields`. */
  given?: Record<string, string>;
  /** False prints the link and opens no browser. */
  open?: boolean;
}

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openInBrowser(url: string): void {
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  // The link has been printed, so a machine with no browser loses nothing.
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}

async function askValues(service: Service, given: Record<string, string> = {}): Promise<Values> {
  const answers: Record<string, string | undefined> = { ...given };
  for (const [name, { description }] of Object.entries(service.fields ?? {})) {
    if (answers[name] !== undefined) continue;
    if (!hasTerminal()) throw new ConfigError(`Add ${name}=VALUE to the command: ${description}.`);
    answers[name] = await promptLine(`Enter ${description}: `);
  }
  return checkedValues(service, answers);
}

async function readKey(service: Service): Promise<string> {
  const wanted = service.key_help ?? `your ${service.title} key`;
  const other =
    service.oauth2 && !clientOf(service)
      ? `To sign in with a browser instead, set ${clientVariables(service).join(' and ')}.`
      : '';
  if (hasTerminal() && other) tell(other);
  const key = hasTerminal() ? await promptSecret(`Paste ${wanted}: `) : await text(process.stdin);
  if (!key?.trim()) throw new ConfigError(`No key was given. Paste or pipe in ${wanted}. ${other}`.trim());
  return key;
}

async function signIn(kit: Toolkit, service: Service, values: Values, { user, open }: ConnectOptions): Promise<void> {
  const links = kit.runtime.use(connectLinks);
  const { ticket, url: link } = await links.create(user, service);
  const url = await links.beginConsent(ticket, values);
  tell(`Open this address to connect ${service.title}:\n\n${url}\n`);
  tell(`The application must allow redirects to ${new URL(link).host}/connect/callback over http.`);
  const done = new AbortController();
  // Over SSH the browser cannot reach this machine, but the address that it ends at can be carried here.
  const takePasted = async (): Promise<void> => {
    for (;;) {
      const line = await promptLine('Waiting. If the last page does not load, paste its address here: ', done.signal);
      if (line === undefined) return done.abort();
      if (URL.canParse(line.trim()))
        await links.endConsent(new URL(line.trim()).searchParams).catch((error) => tell(explain(error)));
    }
  };
  if (hasTerminal()) void takePasted();
  if (hasTerminal() && open !== false) openInBrowser(url);
  const failure = await links.failureOf(ticket, done.signal).catch(() => 'Connecting was cancelled.');
  done.abort();
  if (failure !== undefined) throw new ToolError('auth_failed', failure, '');
}

/** Connects a user's account from the command line: in their browser where OAuth is set up, else by a pasted key. */
export async function connectService(kit: Toolkit, service: Service, options: ConnectOptions): Promise<void> {
  const values = await askValues(service, options.given);
  if (clientOf(service) && !options.key) return signIn(kit, service, values, options);
  await kit.runtime.use(connections).saveKey(options.user, service, await readKey(service), values);
}

/** Before an agent starts: offers each service that its tools need and the user has not connected. */
export async function offerConnections(kit: Toolkit, user: string): Promise<void> {
  for (const service of servicesNeededBy(kit.tools, kit.settings)) {
    if (await kit.runtime.use(connections).isConnected(user, service)) continue;
    const answer = hasTerminal()
      ? await promptLine(`${service.title} is not connected. Connect it now? [Y/n] `)
      : undefined;
    if (answer === undefined || /^n/i.test(answer.trim())) {
      tell(`${service.title} is not connected, so its tools will fail. Run \`toolrig connect ${service.name}\`.`);
    } else {
      await connectService(kit, service, { user }).then(
        () => tell(`${service.title} is connected.`),
        (error) => tell(`${service.title} is not connected. ${explain(error)}`),
      );
    }
  }
}
