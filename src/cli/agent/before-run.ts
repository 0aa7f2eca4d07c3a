import { connectModel } from '../../agent/model/connect.js';
import { ConfigError } from '../../core/errors.js';
import { missingDependencies } from '../../engines/process/dependencies.js';
import type { Toolkit } from '../../toolkit/toolkit.js';

/** Returns what is missing, each with its remedy. It may first offer to mend it, if there is a terminal. */
type RunCheck = (kit: Toolkit, user: string) => Promise<string[]>;

/** What `run` and `chat` make sure of, in this order, before the first token is spent. */
const CHECKS: readonly RunCheck[] = [
  (kit) => missingDependencies(kit.settings),
  // A missing connection is no fault: the run may never need it.
  async (kit, user) => {
    if (kit.tools.some(({ connection }) => connection))
      await (await import('../connecting.js')).offerConnections(kit, user);
    return [];
  },
];

export async function checkBeforeRun(kit: Toolkit, user: string | undefined): Promise<void> {
  for (const check of CHECKS) {
    const faults = await check(kit, kit.session({ user }).user);
    if (faults.length > 0) throw new ConfigError(faults.join('\n'));
  }
  await connectModel(undefined, kit.runtime);
}
