import { ArgumentReader } from '../../core/arguments.js';
import { messageOf } from '../../core/errors.js';
import { missingDependencies } from '../../engines/process/dependencies.js';
import { plural } from '../../engines/visual/blocks.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { configPathOf, type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

/** Loading puts off compiling schemas until the first call; a check does it now. */
async function schemaFaults(kit: Toolkit): Promise<string[]> {
  const faults: string[] = [];
  for (const tool of kit.tools) {
    await ArgumentReader.of(tool).catch((error) => faults.push(`${tool.name}: ${messageOf(error)}`));
  }
  return faults;
}

export function check(flags: ToolkitFlags): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    const faults = [...(await schemaFaults(kit)), ...(await missingDependencies(kit.settings))];
    // The config is sound without them, and is often checked where the secrets are not.
    const { unsetVariables } = kit;
    for (const fault of [...faults, ...unsetVariables]) tell(`toolrig: ${fault}`);
    if (!configPathOf(flags))
      tell('toolrig: no config was named, so this is the default agent. Name yours with --config.');
    const failed = kit.failures.length + faults.length;
    const tools = plural(kit.tools.length, 'tool');
    const unset =
      unsetVariables.length > 0 ? ` Calls need ${plural(unsetVariables.length, 'more environment variable')}.` : '';
    print(`${failed === 0 ? `OK: ${tools}.` : `${failed} to mend; ${tools} loaded.`}${unset}`);
    return failed === 0 ? EXIT.success : EXIT.usage;
  });
}
