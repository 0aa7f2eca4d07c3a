import * as z from 'zod';
import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { isSecretName } from '../../core/secret-names.js';
import type { Tool } from '../../core/tool.js';
import { mcpServers, type ServerSpec } from '../../engines/mcp-client/servers.js';
import { Scope } from '../../engines/template/scope.js';
import { Templates } from '../../engines/template/template.js';
import { joinedPrefix, namePatterns, safeNames, select } from '../../engines/tool-names.js';
import { defineKind, type KindHost } from '../kind.js';
import { effectOf, inputSchemaOf, outputOf } from './translate.js';

const texts = z.record(z.string(), z.coerce.string()).default({});

const config = z.strictObject({
  command: z.string().optional().describe('The program of a stdio server. It runs without a shell.'),
  args: z.array(z.coerce.string()).default([]).describe("The program's arguments."),
  env: texts.describe("Variables for the program, beside a few harmless ones. Values may use `env_var('NAME')`."),
  cwd: z.string().default('.').describe("The program's working directory."),
  url: z.string().optional().describe('The address of a Streamable HTTP server, or of an older SSE one.'),
  headers: texts.describe("Sent with each request. Values may use `env_var('NAME')`."),
  type: z
    .enum(['stdio', 'http', 'streamable-http', 'sse'])
    .optional()
    .describe("As in a client's entry. It is not needed: `command` or `url` decides, and an SSE server is recognised."),
  prefix: z.string().optional().describe("Put before each tool's name. Default: the server's name; `''` for none."),
  include: namePatterns.optional().describe("Only these tools, by the server's own names. `*` stands for any text."),
  exclude: namePatterns.optional().describe('Not these tools.'),
  start_timeout_secs: z.number().positive().default(30).describe('How long the server may take to answer at first.'),
});

function specOf(own: z.output<typeof config>, name: string, host: KindHost): ServerSpec {
  const { secrets } = host.runtime;
  const templates = new Templates(secrets);
  const render = (source: string, path: KeyPath, holdsSecret = false): string =>
    templates.compile(source, path, { holdsSecret }).text(Scope.of({}));
  const renderAll = (key: 'env' | 'headers'): Record<string, string> =>
    Object.fromEntries(
      Object.entries(own[key]).map(([field, source]) => {
        const value = render(source, [key, field], isSecretName(field));
        if (isSecretName(field)) secrets.add(value.replace(/^(?:Bearer|Basic) /i, ''));
        return [field, value];
      }),
    );
  const common = { name, startTimeoutMs: own.start_timeout_secs * 1000 };
  if (own.command !== undefined && own.url === undefined) {
    const args = own.args.map((arg, index) => render(arg, ['args', index]));
    return {
      ...common,
      command: render(own.command, ['command']),
      args,
      env: renderAll('env'),
      cwd: host.resolve(own.cwd),
    };
  }
  if (own.url === undefined || own.command !== undefined)
    throw new ConfigMistake([], 'A server needs either `command` or `url`.', 'Give exactly one.');
  const url = render(own.url, ['url']);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new ConfigMistake(['url'], 'This is not an http or https address.', 'Give the full address.');
  return { ...common, url, headers: renderAll('headers'), isSse: own.type === 'sse' };
}

export const mcpServer = defineKind({
  summary: "Another MCP server's tools, behind Toolrig's search, limits and approval.",
  config,
  // Only the server knows its tools, so this kind may have to ask it while the config loads.
  async create(own, host) {
    const name = host.declared.name ?? 'mcp';
    const server = host.runtime.use(mcpServers).serverFor(specOf(own, name, host));
    const prefix = joinedPrefix(own.prefix ?? name);
    const offered = await server.toolsInTime();
    if (!offered) {
      host.warn([], 'This server is slow to start. Its tools are added when it answers.');
      return [];
    }
    const chosen = select(offered, own, (tool) => [tool.name, prefix + tool.name]);
    const names = safeNames(chosen.map((tool) => prefix + tool.name));
    return chosen.map((tool, index): Tool => {
      const effect = effectOf(tool);
      return {
        name: names[index] as string,
        title: tool.title,
        description: tool.description ?? tool.title ?? '',
        inputSchema: inputSchemaOf(tool),
        effect,
        approval: 'writes',
        server: name,
        run: async (args, context) => outputOf(name, await server.call(tool.name, args, context, effect !== 'read')),
      };
    });
  },
});
