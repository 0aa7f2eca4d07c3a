import { basename, dirname, parse, resolve } from 'node:path';
import { ConfigError, type ConfigMistake, type KeyPath } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import { withAbsolutePaths } from '../engines/browser/settings.js';
import { mistakesIn, parseConfig } from '../engines/config-schema.js';
import { valueAt } from '../engines/values/pointer.js';
import { YamlFault } from '../engines/yaml.js';
import { type AgentConfig, agentSchema, IGNORED_KEYS } from './agent-schema.js';
import { type ConfigDocument, type ConfigFiles, isFolder, problemOfFault } from './config-files.js';
import { formatProblem, Origin, type Problem } from './origin.js';

/** The path of an agent file, a tool file or a folder of tool files, or what such a file would hold. */
export type ConfigSource = string | Record<string, unknown> | undefined;

export interface AgentSource {
  agent: AgentConfig & { name: string };
  origin: Origin;
  /** Tool documents that came with the source itself. */
  documents: ConfigDocument[];
}

interface RawSource extends ConfigDocument {
  name: string;
  documents: ConfigDocument[];
}

const DEFAULT_AGENT = { tools: ['browser'] };

export const configError = (problems: readonly Problem[]): ConfigError =>
  new ConfigError(problems.map(formatProblem).join('\n'));

const isTool = ({ value }: ConfigDocument): boolean =>
  isRecord(value) && ['kind', 'fetch', 'parameters'].some((key) => key in value);

/** Names that say nothing, such as `tools/` and `agent.yaml`, give way to the folder around them. */
function nameAfter(path: string): string {
  const { name, dir } = parse(path);
  return (/^(?:tools|agent|toolrig)$/i.test(name) && basename(dir)) || name || 'default';
}

function fromDocuments(documents: ConfigDocument[], folder: string, file?: string): RawSource {
  const [first, ...others] = documents;
  if (first && !isTool(first)) return { ...first, name: file ? nameAfter(file) : 'default', documents: others };
  return { value: {}, origin: new Origin(folder, file), name: file ? nameAfter(folder) : 'default', documents };
}

function readFile(file: string, files: ConfigFiles): RawSource {
  try {
    const documents = files.read(file);
    if (documents.length === 0) throw new YamlFault('The file is empty.', '`toolrig init` writes a starter.');
    return fromDocuments(documents, dirname(file), file);
  } catch (error) {
    throw error instanceof YamlFault ? configError([problemOfFault(file, error)]) : error;
  }
}

function readRaw(source: ConfigSource, files: ConfigFiles): RawSource {
  if (typeof source !== 'string')
    return fromDocuments([{ value: source ?? DEFAULT_AGENT, origin: new Origin(process.cwd()) }], process.cwd());
  const path = resolve(source);
  if (!isFolder(path)) return readFile(path, files);
  const agentFile = files.inFolder(path).find((file) => /^agent\.ya?ml$/i.test(basename(file)));
  return agentFile
    ? readFile(agentFile, files)
    : { value: { tool_files: ['.'] }, origin: new Origin(path), name: nameAfter(path), documents: [] };
}

/** Lays command-line settings over the file's: maps merge, lists add up, and anything else is replaced. */
function overlay(base: unknown, extra: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(extra)) return [...base, ...extra];
  if (!isRecord(extra)) return extra ?? base;
  const given = Object.entries(extra).filter(([, value]) => value !== undefined);
  if (!isRecord(base)) return base ?? Object.fromEntries(given);
  return { ...base, ...Object.fromEntries(given.map(([key, value]) => [key, overlay(base[key], value)])) };
}

/** Reads the agent's own keys. A mistake in them leaves nothing to serve, so it throws a `ConfigError`. */
export function readAgentSource(
  source: ConfigSource,
  overrides: object,
  files: ConfigFiles,
  warnings: Problem[],
): AgentSource {
  const { value, origin, name, documents } = readRaw(source, files);
  if (!isRecord(value)) throw configError([origin.problem('The file must hold keys such as `tools` or `kind`.')]);
  const known = { ...value };
  for (const key of IGNORED_KEYS.filter((ignored) => ignored in value)) {
    warnings.push(origin.at(key).problem('This key has no effect in Toolrig.'));
    delete known[key];
  }
  try {
    const agent = parseConfig(agentSchema, overlay(known, overrides), ['kind']);
    agent.browser = withAbsolutePaths(agent.browser, origin.folder);
    return { agent: { ...agent, name: agent.name ?? name }, origin, documents };
  } catch (error) {
    // What the file does not hold came from a flag, and has no line there.
    const isFromFlag = (path: KeyPath): boolean =>
      valueAt(known, path.map(String)) === undefined && valueAt(overrides, path.slice(0, 2).map(String)) !== undefined;
    const problemOf = ({ path, message, hint }: ConfigMistake): Problem =>
      (isFromFlag(path) ? new Origin(origin.folder) : origin).at(...path).problem(message, hint);
    throw configError(mistakesIn(error).map(problemOf));
  }
}
