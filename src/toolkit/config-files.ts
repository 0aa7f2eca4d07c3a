import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseYaml, readYamlText, type YamlFault } from '../engines/yaml.js';
import { Origin, type Problem } from './origin.js';

export interface ConfigDocument {
  value: unknown;
  origin: Origin;
}

export const isYamlFile = (name: string): boolean => /\.ya?ml$/i.test(name);

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

const isToolFile = (path: string): boolean => !/^[_.]/.test(basename(path));

/** Reads the files of one load, and remembers where a change would matter. */
export class ConfigFiles {
  /** Each file is read once, however many tools name it. */
  readonly files = new Map<string, ConfigDocument[] | undefined>();
  /** Folders in which a new file may belong to the config. */
  readonly folders = new Set<string>();

  /** The file's documents, without empty ones. Throws a `YamlFault`. */
  read(file: string): ConfigDocument[] {
    const known = this.files.get(file);
    if (known) return known;
    this.files.set(file, undefined);
    const text = readYamlText(file);
    const originOf = Origin.ofDocuments(dirname(file), file, text);
    const documents = parseYaml(text).flatMap((value, index) =>
      value === null || value === undefined ? [] : [{ value, origin: originOf(index) }],
    );
    this.files.set(file, documents);
    return documents;
  }

  inFolder(folder: string): string[] {
    this.folders.add(folder);
    return readdirSync(folder)
      .filter((name) => isYamlFile(name) && isToolFile(name))
      .sort()
      .map((name) => join(folder, name));
  }

  /** The files that one entry of `tool_files` stands for. */
  async expand(pattern: string, from: string): Promise<string[]> {
    const portable = pattern.replaceAll('\\', '/');
    const globAt = portable.search(/[*?[{]/);
    if (globAt < 0)
      return isFolder(resolve(from, portable)) ? this.inFolder(resolve(from, portable)) : [resolve(from, portable)];
    const { globSync } = await import('tinyglobby');
    const found = globSync(portable, { cwd: from, absolute: true }).map((file) => resolve(file));
    for (const file of [resolve(from, `${portable.slice(0, globAt)}_`), ...found]) this.folders.add(dirname(file));
    return found.filter(isToolFile).sort();
  }
}

export function problemOfFault(file: string, { message, hint, line }: YamlFault): Problem {
  return { file, line, message: `${message} ${hint}` };
}
