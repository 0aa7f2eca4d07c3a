import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { ToolResult } from '../../core/result.js';
import { packagePath } from '../../engines/package.js';
import { tell } from '../output.js';
import { askInTerminal } from '../terminal.js';
import type { ToolkitFlags } from '../toolkit-flags.js';
import { type Address, type CallRequest, type ClientMessage, converse, type ServerMessage } from './wire.js';

const MAX_STARTS = 3;

/** Undefined if no server took the call, which then has not run. */
function send({ path, secret }: Address, call: CallRequest, signal: AbortSignal): Promise<ToolResult | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect({ path, signal });
    const over = new AbortController();
    let isSent = false;
    const say = converse<ServerMessage, ClientMessage>(socket, (message) => {
      if ('tell' in message) tell(message.tell);
      else if ('ask' in message)
        void askInTerminal(message.ask, { signal: over.signal }).then((answer) =>
          say({ answered: message.number, answer }),
        );
      else if ('result' in message) {
        resolve(message.result);
        socket.end();
      } else {
        isSent = true;
        say({ call, secret });
      }
    });
    socket.on('close', () => {
      over.abort();
      if (!isSent && !signal.aborted) return resolve(undefined);
      const cause = signal.aborted ? 'The call was cancelled' : 'The background server ended during the call';
      reject(
        new ToolError(
          'action_uncertain',
          `${cause}, so its outcome is unknown.`,
          'Check whether it took effect before you repeat it.',
        ),
      );
    });
  });
}

async function start(flags: ToolkitFlags, address: Address): Promise<void> {
  const server = spawn(process.execPath, [packagePath('dist/toolrig.js'), 'resident'], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    windowsHide: true,
  });
  server.send({ flags, address });
  await once(server, 'disconnect');
  server.unref();
}

/** Calls a tool in the background server. Undefined if there is none and `starts` is false. */
export async function callResident(
  address: Address,
  call: CallRequest,
  options: { flags: ToolkitFlags; starts: boolean; signal: AbortSignal },
): Promise<ToolResult | undefined> {
  for (let starts = 0; starts <= MAX_STARTS; starts++) {
    if (starts > 0) await start(options.flags, address);
    const result = await send(address, call, options.signal);
    if (result || !options.starts) return result;
  }
  throw new ToolError('server_failed', 'The background server did not start.', 'Run `toolrig doctor`.');
}

export const hasOtherServers = ({ path }: Address): boolean =>
  process.platform !== 'win32' &&
  readdirSync(dirname(path)).some((name) => name.endsWith('.sock') && !path.endsWith(name));
