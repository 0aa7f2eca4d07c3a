import { type Command, Option } from 'commander';
import type { Toolkit, ToolkitOptions } from '../toolkit/toolkit.js';
import { type BrowserFlags, browserOverrides, withBrowserFlags } from './browser-flags.js';

export interface ToolkitFlags extends BrowserFlags {
  config?: string;
  store?: string;
  memory?: string;
  confirmSubmit?: boolean;
  tools?: string;
  allowPrivate?: boolean;
  allowHost?: string[];
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Adds the flags that decide which addresses may be reached. */
export function withNetworkFlags(command: Command): Command {
  return command
    .showHelpAfterError('A config is named with --config PATH. Add --help for usage.')
    .option('-c, --config <path>', 'an agent file, a tool file or a folder of them (default: TOOLRIG_CONFIG)')
    .option('--allow-private', 'let tools reach loopback and private addresses')
    .option('--allow-host <host>', 'let tools reach this private host or host:port (repeatable)', collect);
}

/** Adds the flags of every command that loads tools. */
export function withToolkitFlags(command: Command): Command {
  return withBrowserFlags(withNetworkFlags(command))
    .option('--store <url>', 'where state is kept (default: TOOLRIG_STORE, else a file in TOOLRIG_HOME)')
    .addOption(
      new Option('--tools <profile>', 'which tools are listed')
        .choices(['auto', 'core', 'forms', 'research', 'all', 'search'])
        .env('TOOLRIG_TOOLS'),
    )
    .option(
      '--memory <where>',
      'keep facts about the user: local, ephemeral or a Qdrant URL (default: TOOLRIG_MEMORY, else off)',
    )
    .option('--confirm-submit', "hold a page's writing requests until a person approves each");
}

export const configPathOf = (flags: ToolkitFlags): string | undefined =>
  flags.config ?? (process.env.TOOLRIG_CONFIG || undefined);

/** The flags as keys of an agent file. */
function overridesOf(flags: ToolkitFlags): Record<string, unknown> {
  return {
    profile: flags.tools,
    memory: flags.memory ?? (process.env.TOOLRIG_MEMORY || undefined),
    confirm_submit: flags.confirmSubmit,
    limits: { timeout_secs: process.env.TOOLRIG_TOOL_TIMEOUT_SECS || undefined },
    browser: browserOverrides(flags),
    network: { allow_private: flags.allowPrivate, allow_hosts: flags.allowHost },
  };
}

/** Loads the toolkit that the flags name, and closes it after `work`. */
export async function withToolkit<T>(
  flags: ToolkitFlags,
  options: ToolkitOptions,
  work: (kit: Toolkit) => Promise<T>,
): Promise<T> {
  const { loadToolkit } = await import('../agent/toolkit.js');
  const kit = await loadToolkit(configPathOf(flags), { store: flags.store, overrides: overridesOf(flags), ...options });
  try {
    return await work(kit);
  } finally {
    await kit.close();
  }
}
