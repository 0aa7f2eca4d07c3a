import { lstatSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Answer, AskRequest } from '../../core/asking.js';
import { digest } from '../../core/digest.js';
import { ConfigError } from '../../core/errors.js';
import { parseExactJson, stringifyJson } from '../../core/json.js';
import type { ToolResult } from '../../core/result.js';
import type { Arguments } from '../../core/tool.js';
import { keptSecret, privateFolder } from '../../engines/home.js';
import { packagePath, VERSION } from '../../engines/package.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { configPathOf, type ToolkitFlags } from '../toolkit-flags.js';

export interface CallRequest {
  tool: string;
  args: Arguments;
  user?: string;
  session: string;
  scopes?: string[];
  /** A person is at the client's terminal. */
  canAsk: boolean;
}

export type ClientMessage = { call: CallRequest; secret: string } | { answered: number; answer?: Answer };

export type ServerMessage =
  { isReady: true } | { tell: string } | { ask: AskRequest; number: number } | { result: ToolResult };

export interface Address {
  path: string;
  /** Proves that a client can read the user's data folder, which a Windows pipe does not check. */
  secret: string;
}

/** The limit on a socket's path is a little over this. */
const MAX_PATH_BYTES = 100;
/** A server keeps the environment that it started with, so these must be the same for a call to go to it. */
const SHAPING_VARIABLE = /^(?:TOOLRIG_.*|(?:https?|all|no)_proxy|.*_API_KEY|DISPLAY)$/i;

function ownFolderInTemp(): string {
  const folder = privateFolder(tmpdir(), `toolrig-${process.getuid?.()}`);
  const found = lstatSync(folder);
  if (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0) return folder;
  throw new ConfigError(`${folder} is not private to you. Remove it, or set a shorter TOOLRIG_HOME.`);
}

/** Calls share a server only if they would load the same toolkit, so that no call runs under another's flags. */
export function addressOf({ runtime: { home }, settings }: Toolkit, flags: ToolkitFlags): Address {
  const secret = keptSecret(home, 'resident.key');
  const config = configPathOf(flags);
  const variables = Object.entries(process.env).filter(
    ([name]) => SHAPING_VARIABLE.test(name) && !/^TOOLRIG_(?:HOME|CONFIG)$/.test(name),
  );
  const name = digest(
    secret,
    VERSION,
    packagePath(),
    config ? resolve(config) : '',
    flags.store ?? '',
    settings,
    variables.sort(),
  ).slice(0, 20);
  if (process.platform === 'win32') return { path: `\\\\.\\pipe\\toolrig-${name}`, secret };
  const inHome = join(privateFolder(home, 'run'), `${name}.sock`);
  return {
    path: Buffer.byteLength(inHome) <= MAX_PATH_BYTES ? inHome : join(ownFolderInTemp(), `${name}.sock`),
    secret,
  };
}

/** Reads one JSON message a line, and returns the function that sends one. */
export function converse<In, Out>(socket: Socket, onMessage: (message: In) => void): (message: Out) => void {
  const drop = (): void => void socket.destroy();
  socket.on('error', drop);
  createInterface({ input: socket })
    .on('error', drop)
    .on('line', (line) => {
      try {
        onMessage(parseExactJson(line) as In);
      } catch {
        drop();
      }
    });
  // Line readers also end a line at these two characters.
  return (message) =>
    void socket.write(
      `${stringifyJson(message).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)}\n`,
    );
}
