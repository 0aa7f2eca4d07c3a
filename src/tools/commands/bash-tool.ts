import { basename } from 'node:path';
import * as z from 'zod';
import { head } from '../../core/content.js';
import { ConfigMistake, messageOf } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { objectSchema, type ToolOutput } from '../../core/tool.js';
import { scratch } from '../../engines/files/scratch.js';
import { Scope } from '../../engines/template/scope.js';
import { Templates } from '../../engines/template/template.js';
import { defineKind, type KindHost } from '../kind.js';
import { checkTemplate, fillTemplate, namesIn, parameter, schemaOf, splitWords, word } from './command-line.js';

const config = z.strictObject({
  command: z
    .union([z.array(word), word])
    .describe(
      'The program and its fixed arguments, as a line or a list. No shell runs it. `./` starts at the config file.',
    ),
  params: z
    .record(z.string(), parameter)
    .optional()
    .describe('Typed arguments for the model, in place of a free list.'),
  args: z
    .union([z.array(z.union([word, z.array(word)])), z.string()])
    .optional()
    .describe(
      'The argument template, with `{{name}}` for each of `params`. An inner list is left out when it lacks a value.',
    ),
  help_command: z.string().optional().describe('A shell line whose output is added to the description.'),
  labels: z
    .strictObject({
      running: z.string().optional().describe('When the command starts.'),
      finished: z.string().optional().describe('When it has succeeded.'),
    })
    .default({})
    .describe('Progress messages for people.'),
  env: z
    .record(z.string(), word)
    .default({})
    .describe("Added to a minimal environment. `{{ env_var('NAME') }}` passes a variable on."),
  cwd: z.string().optional().describe("The working directory. Default: the session's scratch folder."),
  max_output_kb: z
    .int()
    .positive()
    .default(128)
    .describe('Of longer stdout or stderr, the start and the end are kept.'),
});

const MAX_HELP_CHARS = 4000;
const FREE_ARGUMENTS = objectSchema({
  args: {
    type: 'array',
    items: { type: 'string' },
    description: 'One item for each argument. No shell: no quoting, pipes or globs.',
  },
});

const loadRunner = lazy(() => import('./run-command.js'));

/** Loading waits for this only once: the text is cached. */
async function helpOf(line: string, { resolve, runtime, warn }: KindHost): Promise<string> {
  try {
    const { helpText } = await import('../../engines/process/help.js');
    const text = runtime.secrets.redact(await helpText(line, resolve('.'), runtime.home));
    const shown = head(text, MAX_HELP_CHARS);
    return `\n\n${shown}${shown === text ? '' : `\n[${text.length - shown.length} more characters of help left out]`}`;
  } catch (error) {
    warn(['help_command'], `The description has no help text: ${messageOf(error)}`);
    return '';
  }
}

export const bashTool = defineKind({
  summary:
    "One fixed program. The model gives a list of arguments, which a person approves, or typed values for the config's template.",
  config,
  async create({ command, params, args: given, help_command, labels, env, cwd, max_output_kb }, host) {
    const { declared, resolve, runtime } = host;
    const words = typeof command === 'string' ? splitWords(command, ['command']) : command;
    const [program, ...fixed] = words.map((part, index) =>
      /^\.\.?\//.test(part) || (index === 0 && part !== basename(part)) ? resolve(part) : part,
    );
    if (!program || namesIn(program).length > 0)
      throw new ConfigMistake(['command'], 'Must start with a fixed program.', 'A model chooses only arguments.');
    if (/^\w+=/.test(words[0] ?? ''))
      throw new ConfigMistake(['command'], 'No shell runs this, so it cannot set a variable.', 'Set it under `env`.');
    if (declared.parameters)
      throw new ConfigMistake(
        ['parameters'],
        'A command does not take this key.',
        'Declare its arguments under `params`.',
      );
    const isFree = params === undefined && given === undefined;
    const template = [...fixed, ...(typeof given === 'string' ? splitWords(given, ['args']) : (given ?? []))];
    checkTemplate(template, params ?? {});
    const templates = new Templates(runtime.secrets);
    const variables = Object.entries(env).map(
      ([name, value]) => [name, templates.compile(value, ['env', name])] as const,
    );

    const summary = declared.description?.trim() ?? `Runs ${basename(program)}.`;
    return [
      {
        name: declared.name ?? '',
        description: summary + (help_command ? await helpOf(help_command, host) : ''),
        inputSchema: isFree ? FREE_ARGUMENTS : schemaOf(params ?? {}),
        effect: isFree ? 'destructive' : 'write',
        approval: isFree ? 'always' : undefined,
        exactDecimals: true,
        async run(args, context) {
          const list = isFree
            ? [...fixed, ...((args.args as string[] | undefined) ?? [])]
            : fillTemplate(template, params ?? {}, args);
          const options = {
            env: Object.fromEntries(variables.map(([name, value]) => [name, value.text(new Scope({}))])),
            maxOutputBytes: max_output_kb * 1024,
          };
          if (labels.running) context.progress({ message: labels.running });
          const runIn = async (folder: string): Promise<ToolOutput> =>
            (await loadRunner()).runCommand(program, list, { ...options, cwd: folder }, context);
          const output = await (cwd === undefined
            ? runtime.use(scratch).lend(context.session, runIn)
            : runIn(resolve(cwd)));
          if (labels.finished) context.progress({ message: labels.finished });
          return output;
        },
      },
    ];
  },
});
