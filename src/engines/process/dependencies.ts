import { withDeadline } from '../../core/deadline.js';
import { messageOf } from '../../core/errors.js';
import type { Settings } from '../settings.js';
import { runOperatorLine } from './run.js';

export interface Dependency {
  name: string;
  check: string;
  /** A line for every platform, or one for each. */
  install?: string | Partial<Record<string, string>>;
  /** Where the check runs: the folder of the config. */
  folder: string;
}

const CHECK_TIMEOUT_MS = 20_000;

const byConfig = new WeakMap<Settings, Dependency[]>();

export function declareDependency(settings: Settings, dependency: Dependency): void {
  byConfig.set(settings, [...(byConfig.get(settings) ?? []), dependency]);
}

async function faultOf({ name, check, install, folder }: Dependency): Promise<string | undefined> {
  const cause = await withDeadline(CHECK_TIMEOUT_MS, (deadline) => runOperatorLine(check, folder, deadline)).then(
    ({ exitCode, signal }) => (exitCode === 0 ? undefined : `ended with ${signal ?? `exit code ${exitCode}`}.`),
    (error) => `failed. ${messageOf(error)}`,
  );
  if (!cause) return undefined;
  const line =
    typeof install === 'object' ? install[process.platform === 'win32' ? 'windows' : process.platform] : install;
  const advice = line ? `To install it, run:\n  ${line}` : `The config has no install line for ${process.platform}.`;
  return `${name} is missing: \`${check}\` ${cause} ${advice}`;
}

/** Runs the checks under `dependencies`, and returns a message for each that fails. An install line is shown, never run. */
export async function missingDependencies(settings: Settings): Promise<string[]> {
  const faults = await Promise.all((byConfig.get(settings) ?? []).map(faultOf));
  return faults.filter((fault) => fault !== undefined);
}
