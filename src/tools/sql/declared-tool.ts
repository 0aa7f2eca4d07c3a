import { ConfigMistake, ToolError } from '../../core/errors.js';
import { type Arguments, type Effect, objectSchema } from '../../core/tool.js';
import { boundValueOf, compileSql } from '../../engines/sql/placeholders.js';
import type { KindHost, ToolBody } from '../kind.js';
import { type Backend, refuseWrite } from './backend.js';
import type { DatabaseConfig } from './config.js';
import { present } from './present.js';

/** The tool that runs the config's `operations` with a model's values. */
export function declaredTool(config: DatabaseConfig, backend: Backend, { declared, warn }: KindHost): ToolBody {
  const { readonly, emit_visual: emitsVisual } = config;
  const maxRows = Math.min(config.limit, config.max_rows);
  const operations = Object.entries(config.operations ?? {}).map(([name, { sql, mode, description }]) => {
    const path = ['operations', name];
    const template = compileSql(sql, backend.dialect(), path);
    if (template.names.includes('operation'))
      throw new ConfigMistake(path, 'The argument `operation` chooses the statement.', 'Rename {{operation}}.');
    if (mode === 'execute' && readonly) warn(path, 'This operation is refused until the tool has `readonly: false`.');
    const signature = `${name}(${[...new Set(template.names)].join(', ')})${description ? `: ${description}` : ''}`;
    return { ...template, name, signature, isRead: mode === 'query' };
  });
  type Operation = (typeof operations)[number];
  const byName = new Map(operations.map((operation) => [operation.name, operation]));
  const chosen = (args: Arguments): Operation | undefined =>
    args.operation === undefined && operations.length === 1 ? operations[0] : byName.get(args.operation as string);
  const effectOf = (operation: Operation | undefined): Effect =>
    !operation || operation.isRead || readonly ? 'read' : 'destructive';
  const names = [...new Set(operations.flatMap((operation) => operation.names))];
  const description = operations.map(({ signature }) => signature).join('\n');
  return {
    description: `Runs a prepared operation on ${backend.subject}.`,
    inputSchema: objectSchema(
      {
        operation: { type: 'string', enum: [...byName.keys()], description },
        ...Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
      },
      operations.length > 1 ? ['operation'] : [],
    ),
    ignoredArguments: names.includes('sql') || declared.parameters?.properties?.sql ? undefined : ['sql'],
    effect: operations.some((operation) => effectOf(operation) !== 'read') ? 'destructive' : 'read',
    effectOf: (args) => effectOf(chosen(args)),
    async run(args, context) {
      const operation = chosen(args);
      if (!operation)
        throw new ToolError(
          'invalid_arguments',
          'There is no such operation.',
          `Use one of: ${[...byName.keys()].join(', ')}.`,
        );
      const { pieces, isRead } = operation;
      if (!isRead && readonly) refuseWrite();
      const values = operation.names.map((name) => (args[name] === '' ? null : boundValueOf(args[name])));
      const outcome = await backend.database.run({ pieces, values, isRead, isDeclared: true, maxRows }, context);
      // A filter that was given and had no effect would pass for one that matched.
      const unused = names.filter((name) => args[name] !== undefined && !operation.names.includes(name));
      const notes = unused.length > 0 ? [`${operation.name} does not use: ${unused.join(', ')}.`] : [];
      return present(outcome, { isRead, emitsVisual, nextStep: 'narrow the call to see the others', notes });
    },
  };
}
