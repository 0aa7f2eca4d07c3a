import { resolve } from 'node:path';
import { ConfigMistake, type KeyPath } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import { merged } from '../core/merged.js';
import type { JsonSchema, Tool } from '../core/tool.js';
import { parseConfig } from '../engines/config-schema.js';
import type { Runtime } from '../engines/runtime.js';
import type { Settings } from '../engines/settings.js';
import { YamlFault } from '../engines/yaml.js';
import { commonKeys, type Declared, type KindHost, type ToolBody } from '../tools/kind.js';
import { type ConfigFiles, problemOfFault } from './config-files.js';
import { type Declaration, declareKind, declareListed, type Tables } from './declarations.js';
import { formatProblem, type Problem } from './origin.js';
import { publishable } from './publishable.js';

export interface BuildContext {
  runtime: Runtime;
  settings: Settings;
  tables: Tables;
  files: ConfigFiles;
  warnings: Problem[];
}

const COMMON_KEYS = Object.keys(commonKeys.shape);

function mergeSchemas(own: JsonSchema | undefined, declared: JsonSchema | undefined): JsonSchema {
  // The declared arguments come first in the listing, and win.
  const properties = { ...declared?.properties, ...own?.properties, ...declared?.properties };
  const schema: JsonSchema = { type: 'object', ...own, ...declared, properties };
  if (Array.isArray(declared?.required) && own?.required)
    schema.required = [...new Set([...declared.required, ...own.required])];
  return schema;
}

function withPolicy(tool: Tool, { effect, approval, timeout_secs, structured, ui }: Declared): Tool {
  if ((effect ?? approval ?? timeout_secs ?? structured ?? ui) === undefined) return tool;
  return {
    ...tool,
    ...(effect && { effect, effectOf: undefined }),
    approval: approval ?? tool.approval,
    timeoutSecs: timeout_secs ?? tool.timeoutSecs,
    structured: structured ?? tool.structured,
    ui: isRecord(ui) && isRecord(tool.ui) ? { ...tool.ui, ...ui } : (ui ?? tool.ui),
  };
}

function named(body: ToolBody, declared: Declared, fallbackName: string | undefined): Tool {
  return merged(body, {
    name: declared.name ?? body.name ?? fallbackName ?? '',
    description: declared.description?.trim() ?? body.description ?? '',
    inputSchema: mergeSchemas(body.inputSchema, declared.parameters),
  });
}

/** Makes the tools of one declaration. Throws mistakes whose paths start at the declaration's config. */
export async function buildTools(declaration: Declaration, context: BuildContext): Promise<Tool[]> {
  const { origin } = declaration;
  const warn = (key: KeyPath, message: string): void => void context.warnings.push(origin.at(...key).problem(message));
  if ('problem' in declaration) throw new ConfigMistake([], declaration.problem.message);
  if ('tool' in declaration) return [publishable(declaration.tool, warn)];

  const kind = await declaration.loadKind();
  const declared = parseConfig(commonKeys, declaration.config) as Declared;
  const own = Object.fromEntries(Object.entries(declaration.config).filter(([key]) => !COMMON_KEYS.includes(key)));
  const host: KindHost = {
    runtime: context.runtime,
    settings: context.settings,
    declared,
    warn,
    resolve: (path) => resolve(origin.folder, path),
    watch: (path) => context.files.files.set(path, context.files.files.get(path)),
    declare: (config) => buildTools(declareKind({ value: config, origin }, context.tables.kinds), context),
    async builtin(name, config) {
      const tools = await buildTools(declareListed({ name, config }, origin, context.tables), context);
      return tools.map((tool) => ({ ...tool, givesWay: true }));
    },
    readYaml(path, key) {
      const file = resolve(origin.folder, path);
      try {
        return context.files.read(file)[0]?.value;
      } catch (error) {
        throw error instanceof YamlFault ? new ConfigMistake(key, formatProblem(problemOfFault(file, error))) : error;
      }
    },
  };
  const created = await kind.create(parseConfig(kind.config, own, COMMON_KEYS), host);
  const tools = Array.isArray(created) ? created : [named(created, declared, declaration.name)];
  return tools.map((tool) => publishable(withPolicy(tool, declared), warn));
}
