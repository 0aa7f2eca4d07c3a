import { ConfigError, ConfigMistake, explain, messageOf } from '../../core/errors.js';
import { connections } from '../../engines/connections/connections.js';
import { connectLinks } from '../../engines/connections/links.js';
import { servedAt } from '../../engines/connections/served-at.js';
import { type Service, serviceNamed, serviceNames } from '../../engines/connections/services.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { connectService } from '../connecting.js';
import { EXIT, type ExitStatus, print } from '../output.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

interface ConnectFlags extends ToolkitFlags {
  user?: string;
  key?: boolean;
  remove?: boolean;
  port?: string;
  open: boolean;
}

async function listServices(kit: Toolkit, user: string): Promise<void> {
  const names = serviceNames(kit.settings);
  const width = Math.max(...names.map((name) => name.length));
  for (const name of names) {
    const isConnected = await kit.runtime.use(connections).isConnected(user, serviceNamed(name, kit.settings));
    print(`${name.padEnd(width)}  ${isConnected ? 'connected' : 'not connected'}`);
  }
}

function fieldsIn(pairs: readonly string[], { fields = {}, name }: Service): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, key = '', value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (Object.hasOwn(fields, key)) return [key, value];
    // The word is not repeated, since it may be a key.
    const taken =
      Object.keys(fields)
        .map((field) => `${field}=VALUE`)
        .join(' ') || 'nothing more';
    throw new ConfigError(
      `\`toolrig connect ${name}\` takes ${taken}. A key is pasted or piped in, which keeps it out of the shell's history.`,
    );
  });
  return Object.fromEntries(entries);
}

async function listenOn(kit: Toolkit, port: string): Promise<void> {
  try {
    kit.runtime.use(servedAt).origin = await kit.runtime.use(connectLinks).listen(Number(port));
  } catch (error) {
    throw new ConfigError(`Cannot wait on port ${port}: ${messageOf(error)}.`);
  }
}

export function connect(name: string | undefined, pairs: string[], flags: ConnectFlags): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    const { user } = kit.session({ user: flags.user });
    if (name === undefined) return listServices(kit, user).then(() => EXIT.success);
    const service = serviceNamed(name, kit.settings);
    if (flags.remove) {
      const wasConnected = await kit.runtime.use(connections).remove(user, service);
      print(`${service.title} ${wasConnected ? 'is no longer' : 'was not'} connected for ${user}.`);
      return EXIT.success;
    }
    if (flags.port !== undefined) await listenOn(kit, flags.port);
    await connectService(kit, service, { user, key: flags.key, open: flags.open, given: fieldsIn(pairs, service) });
    print(`${service.title} is connected for ${user}.`);
    return EXIT.success;
  }).catch((error) => Promise.reject(error instanceof ConfigMistake ? new ConfigError(explain(error)) : error));
}
