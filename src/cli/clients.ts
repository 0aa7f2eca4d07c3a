import { homedir } from 'node:os';
import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/json.js';

export interface ServerEntry {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** Edits a client's config as text, so that its comments and layout stay. */
interface ConfigFormat {
  /** Throws if the text is not valid. */
  entryIn(text: string, name: string): object | undefined;
  withEntry(text: string, name: string, entry: object): string;
}

interface Client {
  title: string;
  file(): string;
  format: ConfigFormat;
  extra?: object;
}

const json = (section: string): ConfigFormat => ({
  entryIn(text, name) {
    const errors: ParseError[] = [];
    const config = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0])
      throw new Error(
        `${printParseErrorCode(errors[0].error)} on line ${text.slice(0, errors[0].offset).split('\n').length}`,
      );
    const isObject = (value: unknown): boolean => value === undefined || isRecord(value);
    if (!isObject(config) || !isObject(config?.[section]))
      throw new Error(`it must be an object, as must "${section}"`);
    return config?.[section]?.[name];
  },
  withEntry(text, name, entry) {
    const source = text.trim() === '' ? '{}\n' : text;
    return applyEdits(
      source,
      modify(source, [section, name], entry, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    );
  },
});

const toml: ConfigFormat = {
  entryIn: (text, name) => (parseToml(text).mcp_servers as Record<string, object> | undefined)?.[name],
  withEntry(text, name, entry) {
    const isOurs = (table: string): boolean => /^\s*\[mcp_servers\."?([^".\]]+)/.exec(table)?.[1] === name;
    const others = text.split(/^(?=[ \t]*\[[\w"])/m).filter((table) => !isOurs(table));
    const edited =
      `${others.join('').trimEnd()}\n\n${stringifyToml({ mcp_servers: { [name]: entry } }).trim()}\n`.trimStart();
    try {
      parseToml(edited);
    } catch {
      throw new ConfigError(
        'The file declares its servers inline, so it was left alone. Use --print and edit it by hand.',
      );
    }
    return edited;
  },
};

function applicationSettings(...path: string[]): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', ...path);
  const base = process.platform === 'win32' ? process.env.APPDATA : process.env.XDG_CONFIG_HOME;
  return join(base || join(homedir(), '.config'), ...path);
}

const STDIO = { type: 'stdio' };

export const CLIENTS: ReadonlyMap<string, Client> = new Map([
  [
    'claude-code',
    {
      title: 'Claude Code',
      file: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
      format: json('mcpServers'),
      extra: STDIO,
    },
  ],
  [
    'claude-desktop',
    {
      title: 'Claude Desktop',
      file: () => applicationSettings('Claude', 'claude_desktop_config.json'),
      format: json('mcpServers'),
    },
  ],
  ['cursor', { title: 'Cursor', file: () => join(homedir(), '.cursor', 'mcp.json'), format: json('mcpServers') }],
  [
    'vscode',
    {
      title: 'VS Code',
      file: () => applicationSettings('Code', 'User', 'mcp.json'),
      format: json('servers'),
      extra: STDIO,
    },
  ],
  [
    'codex',
    {
      title: 'Codex',
      file: () => join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml'),
      format: toml,
    },
  ],
]);
