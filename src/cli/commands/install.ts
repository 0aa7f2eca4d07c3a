import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ConfigError, messageOf } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';
import { packagePath } from '../../engines/package.js';
import { isFolder } from '../../toolkit/config-files.js';
import { CLIENTS, type ServerEntry } from '../clients.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { configPathOf } from '../toolkit-flags.js';

interface InstallFlags {
  config?: string;
  name: string;
  file?: string;
  force?: boolean;
  print?: boolean;
}

/** Absolute paths, since a desktop client has neither the shell's PATH nor its working directory. */
function entryFor(flags: InstallFlags): ServerEntry {
  const config = configPathOf(flags);
  if (config && !existsSync(config))
    throw new ConfigError(`${config} does not exist. \`toolrig init\` writes a starter.`);
  const args = [packagePath('dist', 'toolrig.js'), 'serve', ...(config ? ['--config', resolve(config)] : [])];
  const home = process.env.TOOLRIG_HOME;
  return { command: process.execPath, args, ...(home && { env: { TOOLRIG_HOME: resolve(home) } }) };
}

/** Replaces the file in one step, through any link to it, and keeps a copy of what it held. */
function replaceFile(file: string, text: string): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  mkdirSync(dirname(target), { recursive: true });
  if (exists) copyFileSync(target, `${target}.before-toolrig`);
  writeFileSync(`${target}.toolrig-new`, text, { mode: exists ? statSync(target).mode : 0o600 });
  renameSync(`${target}.toolrig-new`, target);
}

export async function install(clientName: string, flags: InstallFlags): Promise<ExitStatus> {
  const client = CLIENTS.get(clientName.toLowerCase());
  if (!client) throw new ConfigError(`There is no client "${clientName}". ${suggest(clientName, CLIENTS.keys())}`);
  const { format } = client;
  const entry = { ...client.extra, ...entryFor(flags) };
  if (flags.print) {
    print(format.withEntry('', flags.name, entry).trim());
    return EXIT.success;
  }
  const file = resolve(flags.file ?? client.file());
  if (isFolder(file)) throw new ConfigError(`${file} is a folder. Give --file the client's config file.`);
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
  let existing: object | undefined;
  try {
    existing = format.entryIn(text, flags.name);
  } catch (error) {
    throw new ConfigError(
      `${file} cannot be parsed, so it was left alone: ${messageOf(error)}. Mend it, or use --print and edit by hand.`,
    );
  }
  // Keys that the user added to our entry, such as `env`, stay.
  const merged = {
    ...existing,
    ...entry,
    ...(entry.env && { env: { ...(existing as ServerEntry | undefined)?.env, ...entry.env } }),
  };
  if (existing && isDeepStrictEqual(JSON.parse(JSON.stringify(existing)), merged)) {
    tell(`${file} has this entry already.`);
    return EXIT.success;
  }
  if (existing && !flags.force) {
    throw new ConfigError(
      `${file} has another server named "${flags.name}", so it was left alone. Use --name, or --force to replace it.`,
    );
  }
  replaceFile(file, format.withEntry(text, flags.name, merged));
  print(`Added "${flags.name}" to ${file}. Restart ${client.title} to use it.`);
  return EXIT.success;
}
