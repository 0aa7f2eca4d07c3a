import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ConfigMistake, messageOf } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import { suggest } from '../core/suggest.js';
import type { Tool } from '../core/tool.js';
import { importModule } from '../engines/import-module.js';
import { YamlFault } from '../engines/yaml.js';
import type { Kind } from '../tools/kind.js';
import { type AgentSource, configError } from './agent-source.js';
import { type ConfigDocument, type ConfigFiles, problemOfFault } from './config-files.js';
import { type KindTable, LISTED_SECTIONS, NAMED_SECTIONS } from './kinds.js';
import { Origin, type Problem } from './origin.js';

/** One entry of the config that should become one or more tools. */
export type Declaration = {
  name?: string;
  origin: Origin;
  /** Its tools come from another program, which may take seconds to start. */
  isRemote?: boolean;
} & (
  | { tool: Tool }
  | { problem: Problem }
  | {
      /** Throws a `ConfigMistake` if the entry names no known kind. */
      loadKind(): Promise<Kind>;
      /** The common keys and the kind's own. */
      config: Record<string, unknown>;
      /** Where the kind's own keys stand, if not beside the common ones. */
      ownOrigin?: Origin;
    }
);

export interface Tables {
  kinds: KindTable;
  builtins: KindTable;
}

const isCodeTool = (value: unknown): value is Tool => typeof (value as Tool | undefined)?.run === 'function';

const isKind = (value: unknown): value is Kind => typeof (value as Kind | undefined)?.create === 'function';

export function withKinds(table: KindTable, kinds: readonly Kind[]): KindTable {
  return { ...table, ...Object.fromEntries(kinds.map((kind) => [kind.name, async () => kind])) };
}

// Node resolves an `import()` anew each time, which adds up over a thousand tools of one kind.
const loadedKinds = new WeakMap<() => Promise<Kind>, Promise<Kind>>();

function loadOnce(load: () => Promise<Kind>): Promise<Kind> {
  const kind = loadedKinds.get(load) ?? load();
  loadedKinds.set(load, kind);
  return kind;
}

function lookUp(table: KindTable, name: unknown, key: string[], noun: string): Promise<Kind> {
  const wanted = [String(name), String(name).trim().toLowerCase()].find((spelling) => Object.hasOwn(table, spelling));
  const load = wanted === undefined ? undefined : table[wanted];
  if (!load) throw new ConfigMistake(key, `There is no ${noun} "${name}".`, suggest(String(name), Object.keys(table)));
  return loadOnce(load);
}

export function declareKind({ value, origin }: ConfigDocument, kinds: KindTable): Declaration {
  const name = isRecord(value) && typeof value.name === 'string' ? value.name : undefined;
  if (!isRecord(value) || value.kind === undefined) {
    const hint = 'Add one, such as `kind: rest_tool`. If this is a shared profile, start its file name with "_".';
    return { name, origin, problem: origin.problem('A tool needs a `kind`.', hint) };
  }
  const { kind, ...config } = value;
  return { name, origin, config, loadKind: () => lookUp(kinds, kind, ['kind'], 'kind') };
}

export function declareListed(entry: unknown, origin: Origin, tables: Tables): Declaration {
  if (isCodeTool(entry)) return { name: entry.name, origin, tool: entry };
  if (isRecord(entry) && 'kind' in entry) return declareKind({ value: entry, origin }, tables.kinds);
  const { name, config, ...common } = isRecord(entry) ? entry : { name: entry, config: undefined };
  if (typeof name !== 'string' || !isRecord(config ?? {})) {
    return { origin, problem: origin.problem('Must be the name of a built-in tool, or {name, config}.') };
  }
  const loadKind = (): Promise<Kind> => lookUp(tables.builtins, name, [], 'built-in tool');
  return { name, origin, ownOrigin: origin.at('config'), config: { ...common, ...(config as object) }, loadKind };
}

function declareSections({ agent, origin }: AgentSource): Declaration[] {
  const declare = (load: () => Promise<Kind>, value: unknown, at: Origin, name?: string): Declaration => {
    // A lone text is an entry's short form, and reaches the kind as `source`.
    const config = isRecord(value) ? value : { source: value };
    return {
      name,
      origin: at,
      loadKind: () => loadOnce(load),
      config: name === undefined ? config : { name, ...config },
    };
  };
  const entries = (key: string): [string, unknown][] => Object.entries((agent as Record<string, unknown>)[key] ?? {});
  return [
    ...Object.entries(NAMED_SECTIONS).flatMap(([key, load]) =>
      entries(key).map(([name, value]) => ({
        ...declare(load, value ?? {}, origin.at(key, name), name),
        isRemote: key === 'mcp_servers',
      })),
    ),
    ...Object.entries(LISTED_SECTIONS).flatMap(([key, load]) =>
      entries(key).map(([, value], index) => declare(load, value, origin.at(key, index))),
    ),
  ];
}

async function declareFiles(
  { agent, origin }: AgentSource,
  kinds: KindTable,
  files: ConfigFiles,
  warnings: Problem[],
): Promise<Declaration[]> {
  const paths = new Set<string>();
  for (const [index, pattern] of agent.tool_files.entries()) {
    const found = await files.expand(pattern, origin.folder);
    if (found.length === 0)
      warnings.push(origin.at('tool_files', index).problem(`No tool file matches ${resolve(origin.folder, pattern)}.`));
    for (const path of found) if (path !== origin.file) paths.add(path);
  }
  return [...paths].flatMap((file): Declaration[] => {
    try {
      return files.read(file).map((document) => declareKind(document, kinds));
    } catch (error) {
      if (!(error instanceof YamlFault)) throw error;
      return [{ origin: new Origin(origin.folder, file), problem: problemOfFault(file, error) }];
    }
  });
}

export async function importPlugins({ agent, origin }: AgentSource): Promise<{ tools: Tool[]; kinds: Kind[] }> {
  const exported = new Set<unknown>();
  for (const [index, path] of agent.plugins.entries()) {
    try {
      const module: object = await importModule<object>(pathToFileURL(resolve(origin.folder, path)).href);
      for (const value of Object.values(module).flat()) exported.add(value);
    } catch (error) {
      throw configError([origin.at('plugins', index).problem(`The module cannot be loaded: ${messageOf(error)}`)]);
    }
  }
  return { tools: [...exported].filter(isCodeTool), kinds: [...exported].filter(isKind) };
}

/** Every declaration of the config, in the order in which tools are listed. */
export async function collectDeclarations(
  source: AgentSource,
  tables: Tables,
  files: ConfigFiles,
  warnings: Problem[],
): Promise<Declaration[]> {
  return [
    ...source.agent.tools.map((entry, index) => declareListed(entry, source.origin.at('tools', index), tables)),
    ...source.documents.map((document) => declareKind(document, tables.kinds)),
    ...(await declareFiles(source, tables.kinds, files, warnings)),
    ...declareSections(source),
  ];
}
