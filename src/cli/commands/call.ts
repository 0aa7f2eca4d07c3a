import { WAITING_FOR_PERSON } from '../../core/asking.js';
import { ConfigError, explain, messageOf } from '../../core/errors.js';
import { isRecord, parseExactJson } from '../../core/json.js';
import type { ToolResult } from '../../core/result.js';
import type { Arguments, JsonSchema } from '../../core/tool.js';
import { needsDrawing } from '../../engines/visual/app.js';
import { osUser, type Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { interruption } from '../signals.js';
import { askInTerminal, hasTerminal } from '../terminal.js';
import { configPathOf, type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

interface CallFlags extends ToolkitFlags {
  args?: string;
  json?: boolean;
  out?: string;
  user?: string;
  session: string;
  scope?: string[];
}

const USAGE_CODES = ['unknown_tool', 'invalid_config', 'invalid_identity'];

async function parseArgsFlag(flag = '{}'): Promise<Arguments> {
  try {
    const args = parseExactJson(
      flag === '-' ? await (await import('node:stream/consumers')).text(process.stdin) : flag,
    );
    if (isRecord(args)) return args;
    throw new Error('it is another kind of value');
  } catch (error) {
    throw new ConfigError(`--args must be a JSON object: ${messageOf(error)}.`);
  }
}

/** The pipeline converts text to the declared type. Where any type will do, text that is JSON is taken as JSON. */
function typed(value: string, schema: JsonSchema | undefined): unknown {
  if (!schema || schema.type || schema.enum) return value;
  try {
    return parseExactJson(value);
  } catch {
    return value;
  }
}

function parsePairs(pairs: readonly string[], schema: JsonSchema | undefined): Arguments {
  const values = new Map<string, unknown[]>();
  for (const pair of pairs) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || value === undefined) throw new ConfigError(`Give arguments as key=value, not "${pair}".`);
    values.set(key, [...(values.get(key) ?? []), typed(value, schema?.properties?.[key])]);
  }
  // A key given more than once is a list.
  return Object.fromEntries([...values].map(([key, given]) => [key, given.length === 1 ? given[0] : given]));
}

function statusOf({ error }: ToolResult): ExitStatus {
  if (!error) return EXIT.success;
  if (error.code === WAITING_FOR_PERSON) return EXIT.waiting;
  return USAGE_CODES.includes(error.code) ? EXIT.usage : EXIT.failed;
}

/** Makes the call here, or in the background server that holds the open page. */
async function callIn(kit: Toolkit, tool: string, args: Arguments, flags: CallFlags): Promise<ToolResult> {
  const caller = { user: flags.user, session: flags.session, scopes: flags.scope };
  const signal = interruption();
  const onAsk = hasTerminal() ? askInTerminal : undefined;
  const callHere = (): Promise<ToolResult> =>
    kit.call(tool, args, { ...caller, signal, onAsk, onProgress: ({ message }) => message && tell(message) });
  const resident = kit.tool(tool)?.resident;
  if (!resident) return callHere();
  const [{ addressOf }, { callResident, hasOtherServers }] = await Promise.all([
    import('../resident/wire.js'),
    import('../resident/client.js'),
  ]);
  const address = addressOf(kit, flags);
  const request = { tool, args, ...caller, canAsk: onAsk !== undefined };
  const result =
    (await callResident(address, request, { flags, signal, starts: resident === 'starts' })) ?? (await callHere());
  if (result.error?.code === 'no_page' && hasOtherServers(address))
    tell('toolrig: a page may be open under other flags or another config. Give every call the same ones.');
  return result;
}

export async function call(name: string, pairs: string[], flags: CallFlags): Promise<ExitStatus> {
  const given = await parseArgsFlag(flags.args);
  const save = flags.out === undefined ? undefined : (await import('../save-block.js')).blockSaver(flags.out);
  return withToolkit(flags, {}, async (kit) => {
    const result = await callIn(kit, name, { ...given, ...parsePairs(pairs, kit.tool(name)?.inputSchema) }, flags);
    const status = statusOf(result);
    if (flags.json) print(JSON.stringify(result));
    else (status === EXIT.usage ? tell : print)(result.content);
    if (result.error?.code === 'unknown_tool' && !configPathOf(flags))
      tell('toolrig: no config was named, so these are the default tools. Name yours with --config.');
    if (!result.success) return status;
    if (save) {
      try {
        await save(result, { runtime: kit.runtime, user: flags.user ?? osUser() });
        tell(`Saved ${flags.out}`);
      } catch (error) {
        tell(explain(error));
        return EXIT.failed;
      }
    } else if (!flags.json && needsDrawing(result)) {
      const { blockText } = await import('../../engines/visual/text.js');
      for (const block of result.visual ?? []) print(`\n${blockText(block)}`);
    }
    return status;
  });
}
