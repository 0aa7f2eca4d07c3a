import type { Script } from 'node:vm';

// An `import` would read every export of these modules, and so load much that those exports need.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const vm = process.getBuiltinModule('node:vm');

type Command = typeof import('./main.js');

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** V8's compiled code is good for one version of Node only. @public for scripts/ */
export const CODE_CACHE = beside(`command.${process.version}.${process.arch}.cache`);

/**
 * The whole command as one script. Unlike a module on Node 20, a script can start from compiled code,
 * which halves the time to the first answer. The build writes it in ASCII.
 * @public for scripts/
 */
export function compileCommand(cachedData?: Buffer): Script {
  const filename = beside('command.cjs');
  return new vm.Script(readFileSync(filename).toString('latin1'), { filename, cachedData });
}

/** @public for scripts/ */
export function evaluateCommand(script: Script): Command {
  const module = { exports: {} };
  script.runInThisContext()(
    module,
    createRequire(import.meta.url),
    import.meta.url,
    (specifier: string) => import(specifier),
  );
  return module.exports as Command;
}

/** The command, if the package was built for this very Node. */
export function cachedCommand(): Command | undefined {
  return existsSync(CODE_CACHE) ? evaluateCommand(compileCommand(readFileSync(CODE_CACHE))) : undefined;
}
