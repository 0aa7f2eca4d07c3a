import * as z from 'zod';
import { ConfigMistake } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import { type JsonSchema, objectSchema, type Tool } from '../../core/tool.js';
import { drawn } from '../../engines/visual/app.js';
import { type ComponentBlock, humanized } from '../../engines/visual/blocks.js';
import { defineKind } from '../kind.js';
import { BUILT_IN_COMPONENTS, type BuiltInComponent } from './built-in-components.js';

const BUILT_INS = Object.keys(BUILT_IN_COMPONENTS) as (keyof typeof BUILT_IN_COMPONENTS)[];

const config = z.strictObject({
  component: z.enum(BUILT_INS).optional().describe('The built-in to use, for an entry under another name.'),
  source: z
    .union([z.literal(true), z.enum(BUILT_INS)])
    .optional()
    .describe('The short form of an entry: `true`, or the name of a built-in.'),
  props: z
    .union([z.record(z.string(), z.union([z.looseObject({}), z.string(), z.array(z.string())])), z.array(z.string())])
    .optional()
    .describe(
      'The props: a list of names, or a map from name to a type or a JSON Schema, which may hold `required: true`.',
    ),
});

function schemaOfProps(props: z.output<typeof config>['props']): JsonSchema | undefined {
  if (props === undefined) return undefined;
  if (Array.isArray(props)) return objectSchema(Object.fromEntries(props.map((name) => [name, { type: 'string' }])));
  if (props.type === 'object' && isRecord(props.properties)) return props as JsonSchema;
  const all = Object.entries(props).map(([name, given]) => {
    const { required, ...rest } = isRecord(given) ? given : ({ type: given } as Record<string, unknown>);
    return { name, isRequired: required === true, schema: (Array.isArray(required) ? given : rest) as JsonSchema };
  });
  return objectSchema(
    Object.fromEntries(all.map(({ name, schema }) => [name, schema])),
    all.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  );
}

/** Declared props replace a built-in's, except the list that a form is made from. */
function inputSchemaOf(
  builtIn: BuiltInComponent | undefined,
  declared: JsonSchema | undefined,
): JsonSchema | undefined {
  if (!builtIn || !declared) return builtIn?.schema ?? (declared && { type: 'object', ...declared });
  const { properties, required = [] } = builtIn.schema;
  const asked = builtIn.asks ? { [builtIn.asks]: properties?.[builtIn.asks] ?? {} } : {};
  const needed = required.filter((name) => name in asked || name in (declared.properties ?? {}));
  return objectSchema({ ...declared.properties, ...asked }, [...new Set([...needed, ...(declared.required ?? [])])]);
}

export const component = defineKind({
  summary: 'A `render_<name>` tool that shows a card, a form or a player.',
  config,
  create({ component: chosen, source, props }, { runtime, declared }): Tool[] {
    const name = declared.name ?? '';
    const kind = chosen ?? BUILT_INS.find((known) => known === source) ?? BUILT_INS.find((known) => known === name);
    const builtIn: BuiltInComponent | undefined = kind && BUILT_IN_COMPONENTS[kind];
    const inputSchema = inputSchemaOf(builtIn, schemaOfProps(props) ?? declared.parameters);
    if (!inputSchema)
      throw new ConfigMistake(
        [],
        `"${name}" is no built-in component, and has no \`props\`.`,
        suggest(name, BUILT_INS),
      );
    const noun = humanized(name).toLowerCase();
    return [
      {
        ...drawn(runtime),
        name: `render_${name}`,
        description: declared.description?.trim() ?? builtIn?.description ?? `Shows the user the ${noun}.`,
        inputSchema,
        effect: 'read',
        openWorld: false,
        async run(args, context) {
          const block: ComponentBlock = { type: 'component', component: kind ?? name, props: args };
          if (builtIn?.asks) return (await import('./form.js')).askForm(block, args[builtIn.asks], context);
          const visual =
            kind === 'audio_player'
              ? await (await import('./audio-player.js')).playerBlocks(block, runtime, context)
              : [block];
          return { content: `Showing the ${noun}.`, data: args, visual };
        },
      },
    ];
  },
});
