import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { loadToolkit } from '../../agent/toolkit.js';
import { ConfigError, ConfigMistake, explain } from '../../core/errors.js';
import { isSecretName } from '../../core/secret-names.js';
import { readCurl } from '../../engines/curl/command.js';
import { shellWords } from '../../engines/curl/shell-words.js';
import { curlTool } from '../../engines/curl/tool-config.js';
import { nodeOf, OpenApiDocument, specUrl, textIn } from '../../engines/openapi/document.js';
import { operationsOf, serverOf } from '../../engines/openapi/operations.js';
import { type Credential, isSupported, schemesOf } from '../../engines/openapi/security.js';
import { compileOperations } from '../../engines/openapi/tool-config.js';
import { envCode, variableName } from '../../engines/template/source.js';
import { joinedPrefix, safeNames, select } from '../../engines/tool-names.js';
import { isYamlFile } from '../../toolkit/config-files.js';
import { EXIT, type ExitStatus, tell, write } from '../output.js';
import { withYamlNumbers } from '../yaml-writing.js';

interface OutputFlags {
  out?: string;
  force?: boolean;
}

interface OpenApiFlags extends OutputFlags {
  baseUrl?: string;
  include?: string[];
  exclude?: string[];
  prefix?: string;
  uploadDir?: string;
}

const toYaml = (tool: object): string =>
  stringify(withYamlNumbers(tool), { lineWidth: 0, aliasDuplicateObjects: false });

/** One file for all the tools, or in a folder one for each. */
function filesFor(tools: readonly { name?: unknown }[], out: string): [path: string, text: string][] {
  if (isYamlFile(out)) return [[out, tools.map(toYaml).join('---\n')]];
  // A folder's loader passes over `_*` and takes `agent.yaml` for the agent, and some disks ignore letter case.
  const names = safeNames(['agent', ...tools.map(({ name }) => String(name).toLowerCase().replace(/^_+/, ''))]).slice(
    1,
  );
  return tools.map((tool, index) => [join(out, `${names[index]}.yaml`), toYaml(tool)]);
}

function emit(
  tools: readonly object[],
  variables: ReadonlyMap<string, string>,
  { out, force }: OutputFlags,
): ExitStatus {
  if (out === undefined) write(tools.map(toYaml).join('---\n'));
  else {
    const files = filesFor(tools, out);
    const [existing] = files.find(([path]) => existsSync(path)) ?? [];
    if (existing && !force)
      throw new ConfigError(`${existing} exists, so nothing was written. Add --force to replace it.`);
    for (const [path, content] of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
    tell(`Wrote ${tools.length} tool${tools.length === 1 ? '' : 's'} to ${out}. Try: toolrig list --config ${out}`);
  }
  if (variables.size > 0) tell('Set these environment variables:');
  for (const [name, meaning] of variables) tell(`  ${name}: ${meaning}`);
  return EXIT.success;
}

function convert(document: OpenApiDocument, flags: OpenApiFlags): ExitStatus {
  const stem = variableName(...textIn(nodeOf(document.root.info).title).split(/\s+/, 2)) || 'API';
  const meanings = new Map([[`${stem}_BASE_URL`, "the service's address, which the document does not give"]]);
  const credentials = new Map<string, Credential>();
  for (const [name, scheme] of schemesOf(document)) {
    if (!isSupported(scheme)) continue;
    const variable = variableName(stem, name, isSecretName(name) ? '' : 'secret');
    credentials.set(name, { variable, isOptional: true });
    meanings.set(
      variable,
      `${/basic/i.test(`${scheme.type} ${scheme.scheme}`) ? 'user:password' : 'the key or token'} for "${name}"`,
    );
  }
  const operations = select(operationsOf(document, joinedPrefix(flags.prefix ?? '')), flags, ({ labels }) => labels);
  const tools = compileOperations(operations, document, {
    baseOf: (operation) => ({
      base: flags.baseUrl ?? serverOf(operation, document)?.href ?? `{{ ${envCode(`${stem}_BASE_URL`)} }}`,
    }),
    credentials,
    uploadDir: flags.uploadDir && resolve(flags.uploadDir),
  }).map(({ config }) => config);
  for (const warning of document.warnings) tell(`toolrig: ${warning}`);
  if (tools.length === 0) return EXIT.success;
  const requests = JSON.stringify(tools.map(({ fetch }) => fetch));
  return emit(tools, new Map([...meanings].filter(([name]) => requests.includes(envCode(name)))), flags);
}

export async function importOpenApi(spec: string, flags: OpenApiFlags): Promise<ExitStatus> {
  const kit = await loadToolkit({});
  try {
    return convert(await OpenApiDocument.load(specUrl(spec, resolve), kit.runtime), flags);
  } catch (error) {
    throw error instanceof ConfigMistake ? new ConfigError(explain(error)) : error;
  } finally {
    await kit.close();
  }
}

/** The command as one quoted text, as a file, on stdin, or as words that the user's shell has already split. */
async function commandWords(given: string[]): Promise<string[]> {
  const [only = '-', ...more] = given;
  if (more.length > 0) return given;
  if (only !== '-') return shellWords(existsSync(only) ? readFileSync(only, 'utf8') : only);
  if (process.stdin.isTTY) tell('Paste the command, then press Ctrl-D.');
  return shellWords(await text(process.stdin));
}

export async function importCurl(given: string[], flags: OutputFlags & { name?: string }): Promise<ExitStatus> {
  const request = readCurl(await commandWords(given));
  const { tool, variables } = curlTool(request, flags.name);
  const kit = await loadToolkit({ tools: [tool] }, { onWarning: () => undefined });
  await kit.close();
  if (kit.failures[0])
    throw new ConfigError(`The command makes no valid tool: ${kit.failures[0].error.replace('tools[0].', '')}`);
  for (const option of new Set(request.dropped)) tell(`toolrig: ${option} was left out.`);
  return emit([tool], variables, flags);
}
