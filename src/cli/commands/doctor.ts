import { statSync } from 'node:fs';
import { explain } from '../../core/errors.js';
import { SHARED } from '../../core/store.js';
import { soundProgram } from '../../engines/audio/programs.js';
import { privateFolder } from '../../engines/home.js';
import { proxyVariables } from '../../engines/net/proxy-variables.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus, print } from '../output.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

interface MachineCheck {
  subject: string;
  /** What only some tools need: its absence is reported, and is no failure. */
  isOptional?: boolean;
  /** Says what it found, or throws an error that says how to mend it. */
  run(kit: Toolkit): string | Promise<string>;
}

function checkNode(): string {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    throw new Error(`${process.version} is too old. Install Node 20.19 or later.`);
  return process.version;
}

function checkHome({ runtime: { home } }: Toolkit): string {
  if (statSync(home, { throwIfNoEntry: false })?.isFile())
    throw new Error(`${home} is a file. Set TOOLRIG_HOME to a folder.`);
  const isOpenToOthers = process.platform !== 'win32' && (statSync(privateFolder(home)).mode & 0o077) !== 0;
  return isOpenToOthers ? `${home} (others can list it; to stop that: chmod 700 ${home})` : home;
}

async function checkStore({ runtime: { store, vault } }: Toolkit): Promise<string> {
  const probes = store.collection<string>(SHARED, 'doctor');
  await probes.set('write', vault.seal('probe'), { ttlMs: 60_000 });
  vault.open((await probes.get('write')) ?? '');
  return `takes writes, with the key from ${process.env.TOOLRIG_KEY ? 'TOOLRIG_KEY' : 'the home folder'}`;
}

function checkProxy(): string {
  const names = proxyVariables();
  const broken = names.find((name) => !URL.canParse(process.env[name] ?? ''));
  if (broken) throw new Error(`${broken} is not a URL. Set it to http://HOST:PORT.`);
  return names.length > 0 ? `from ${names.join(', ')}` : 'none';
}

function checkTools({ tools, failures }: Toolkit): string {
  if (failures.length > 0) throw new Error(`${failures.length} did not load. \`toolrig check\` says why.`);
  return `${tools.length} loaded`;
}

function checkVariables({ unsetVariables }: Toolkit): string {
  if (unsetVariables.length > 0) throw new Error(unsetVariables.join('\n         '));
  return 'all that the config names are set';
}

const CHECKS: readonly MachineCheck[] = [
  { subject: 'Node', run: checkNode },
  { subject: 'Home', run: checkHome },
  { subject: 'Store', run: checkStore },
  { subject: 'Proxy', run: checkProxy },
  { subject: 'ffmpeg', isOptional: true, run: () => soundProgram('ffmpeg') },
  { subject: 'espeak-ng', isOptional: true, run: () => soundProgram('espeak-ng') },
  {
    subject: 'Browser',
    isOptional: true,
    run: async ({ runtime }) => (await import('../../engines/browser/check.js')).checkBrowser(runtime),
  },
  { subject: 'Variables', isOptional: true, run: checkVariables },
  { subject: 'Tools', run: checkTools },
];

export function doctor(flags: ToolkitFlags): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    let status: ExitStatus = EXIT.success;
    for (const { subject, isOptional, run } of CHECKS) {
      try {
        print(`ok       ${subject}: ${await run(kit)}`);
      } catch (error) {
        print(`${isOptional ? 'missing' : 'FAILED '}  ${subject}: ${explain(error)}`);
        if (!isOptional) status = EXIT.failed;
      }
    }
    return status;
  });
}
