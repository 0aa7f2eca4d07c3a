import { clip } from '../../core/content.js';
import { EXIT, type ExitStatus, print } from '../output.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

export function list(flags: ToolkitFlags & { json?: boolean }): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    const tools = kit.list({ permits: () => true });
    const loaded = kit.tools.length;
    if (flags.json) {
      print(
        JSON.stringify({
          tools,
          tools_declared: loaded + kit.failures.length,
          tools_loaded: loaded,
          tools_failed: kit.failures,
        }),
      );
      return EXIT.success;
    }
    const width = Math.max(0, ...tools.map(({ name }) => name.length));
    for (const { name, description } of tools)
      print(`${name.padEnd(width)}  ${clip(description.split('\n', 1)[0] ?? '', 100)}`);
    return EXIT.success;
  });
}
