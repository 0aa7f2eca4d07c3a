import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';

// Windows runs other kinds of file, such as .cmd, only through a shell.
const ENDINGS = process.platform === 'win32' ? ['.exe', '.com', ''] : [''];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of a program, given by name or by path. Relative entries of PATH are skipped: a model may write there. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  const candidates = basename(name) === name ? folders.map((folder) => join(folder, name)) : [resolve(name)];
  return candidates.flatMap((path) => ENDINGS.map((ending) => path + ending)).find(isProgram);
}
