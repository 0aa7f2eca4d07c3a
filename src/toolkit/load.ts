import type { Catalog } from '../core/pipeline.js';
import type { Tool } from '../core/tool.js';
import { keysAt, mistakesIn, UNKNOWN_KEY } from '../engines/config-schema.js';
import type { Runtime } from '../engines/runtime.js';
import type { Settings } from '../engines/settings.js';
import type { Kind } from '../tools/kind.js';
import { agentSchema } from './agent-schema.js';
import { type ConfigSource, configError, readAgentSource } from './agent-source.js';
import { buildTools } from './build-tools.js';
import { ConfigFiles } from './config-files.js';
import { collectDeclarations, type Declaration, declareListed, importPlugins, withKinds } from './declarations.js';
import { BUILTINS, KINDS, type KindTable } from './kinds.js';
import { formatProblem, type Origin, type Problem } from './origin.js';
import { searchProfileTools } from './search-profile.js';

export interface Extensions {
  /** Tools made with `defineTool`, beside those of the config. */
  tools?: readonly Tool[];
  /** Kinds made with `defineKind`, which the config may then name. */
  kinds?: readonly Kind[];
  /** Keys of an agent file, laid over the config's own. */
  overrides?: Record<string, unknown>;
  /** Built-ins of a layer above this one, which the ways in supply. */
  builtins?: KindTable;
  /** Has the last word on the settings, before any tool is made. */
  restrict?(settings: Settings): Partial<Settings>;
}

/** A declaration that gave no tool. */
export interface LoadFailure {
  name?: string;
  file?: string;
  error: string;
}

interface LoadedTool {
  tool: Tool;
  origin: Origin;
  declaredAs: string | undefined;
}

export interface Loaded {
  settings: Settings;
  runtime: Runtime;
  tools: LoadedTool[];
  failures: LoadFailure[];
  warnings: Problem[];
  files: ConfigFiles;
}

/** Where a key that a tool does not know belongs, if it is one of the agent's. */
function placeOf(key: unknown, { name = '' }: Declaration): string | undefined {
  const isAt = (...path: string[]): boolean => keysAt(agentSchema, path).includes(String(key));
  if (isAt(name)) return `It belongs under the agent file's top-level \`${name}:\`.`;
  return isAt() ? 'It belongs at the top level of an agent file.' : undefined;
}

function problemsOf(error: unknown, declaration: Declaration): Problem[] {
  if ('problem' in declaration) return [declaration.problem];
  const origin = ('ownOrigin' in declaration && declaration.ownOrigin) || declaration.origin;
  return mistakesIn(error).map(({ path, message, hint }) => {
    const isMisplaced = message === UNKNOWN_KEY && path.length === 1 && !hint.startsWith('Did you mean');
    const place = isMisplaced ? placeOf(path[0], declaration) : undefined;
    return (path.length > 0 ? origin.at(...path) : declaration.origin).problem(message, place ?? hint);
  });
}

function withUniqueNames(tools: readonly LoadedTool[]): LoadedTool[] {
  const byName = new Map<string, LoadedTool>();
  for (const entry of tools) {
    const { tool, origin } = entry;
    const first = byName.get(tool.name);
    if (!first || (first.tool.givesWay && !tool.givesWay)) byName.set(tool.name, entry);
    else if (!tool.givesWay) {
      throw configError([
        origin.problem(`Two tools are named "${tool.name}". Rename one.`),
        first.origin.problem('The other is here.'),
      ]);
    }
  }
  return [...byName.values()];
}

/** Reads the config and makes its tools. A broken tool takes out only itself; a broken agent throws a `ConfigError`. */
export async function loadConfig(
  source: ConfigSource,
  extensions: Extensions,
  runtimeFor: (settings: Settings) => Runtime,
): Promise<Loaded> {
  const files = new ConfigFiles();
  const warnings: Problem[] = [];
  const agentSource = readAgentSource(source, extensions.overrides ?? {}, files, warnings);
  const { agent: settings, origin } = agentSource;
  Object.assign(settings, extensions.restrict?.(settings));
  const plugins = await importPlugins(agentSource);
  const tables = {
    kinds: withKinds(KINDS, [...plugins.kinds, ...(extensions.kinds ?? [])]),
    builtins: { ...BUILTINS, ...extensions.builtins },
  };
  const declarations = await collectDeclarations(agentSource, tables, files, warnings);
  if (settings.delegate_agents && !declarations.some(({ name }) => name === 'delegate'))
    declarations.push(declareListed('delegate', origin.at('delegate_agents'), tables));
  for (const tool of [...plugins.tools, ...(extensions.tools ?? [])])
    declarations.push({ name: tool.name, origin, tool });

  const runtime = runtimeFor(settings);
  const loaded: Loaded = { settings, runtime, tools: [], failures: [], warnings, files };
  const context = { runtime, settings, tables, files, warnings };
  const build = (declaration: Declaration): Promise<Tool[] | LoadFailure> =>
    buildTools(declaration, context).catch((error) => {
      const text = problemsOf(error, declaration).map(formatProblem).join('\n');
      return { name: declaration.name, file: declaration.origin.file, error: runtime.secrets.redact(text) };
    });
  const begun = new Map(declarations.filter(({ isRemote }) => isRemote).map((remote) => [remote, build(remote)]));
  for (const declaration of declarations) {
    const built = await (begun.get(declaration) ?? build(declaration));
    if (!Array.isArray(built)) loaded.failures.push(built);
    else
      for (const tool of built) loaded.tools.push({ tool, origin: declaration.origin, declaredAs: declaration.name });
  }
  if (settings.profile === 'search') {
    const taken = loaded.tools.map(({ tool }) => tool);
    for (const tool of await searchProfileTools(taken, origin, context))
      loaded.tools.push({ tool, origin, declaredAs: tool.name });
  }
  return { ...loaded, tools: withUniqueNames(loaded.tools) };
}

/** After a reload, a tool whose config broke keeps its last good form, in its old place. */
export function keepLastGood(next: Loaded, previous: Loaded): void {
  const names = new Set(next.tools.map(({ tool }) => tool.name));
  for (const [index, old] of previous.tools.entries()) {
    // A failure with no name is a file that cannot be read, or an entry such as `openapi`. That must not keep a removed tool.
    const isBroken = next.failures.some(
      ({ file, name }) =>
        file === old.origin.file && (name === old.declaredAs || (file !== undefined && !next.files.files.get(file))),
    );
    if (isBroken && !names.has(old.tool.name)) next.tools.splice(index, 0, old);
  }
}

export function catalogOf({ settings, tools: loaded, failures }: Loaded): Catalog {
  const tools = loaded.map(({ tool }) => tool);
  return {
    agent: settings.name,
    limits: settings.limits,
    tools,
    byName: new Map(tools.map((tool) => [tool.name, tool])),
    loadErrors: new Map(failures.flatMap(({ name, error }) => (name ? [[name, error] as const] : []))),
    storesResults: tools.some((tool) => tool.readsEarlierResults),
  };
}
