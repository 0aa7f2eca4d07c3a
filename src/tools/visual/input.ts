// Where a visual tool's data comes from: the call, the config or a file.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import * as z from 'zod';
import { ConfigMistake, ToolError } from '../../core/errors.js';
import type { JsonSchema } from '../../core/tool.js';
import type { Data } from '../../engines/data-files/data-files.js';
import { localeSchema } from '../../engines/values/locale.js';
import type { KindHost } from '../kind.js';

export const dataKeys = {
  data: z.unknown().optional().describe('The data itself. A `data` argument in the call replaces it.'),
  data_file: z.string().optional().describe('A JSON, JSON-lines or CSV file, read again whenever it changes.'),
  locale: localeSchema.optional(),
};

type DataConfig = z.output<z.ZodObject<typeof dataKeys>>;

export const dataArgument = (description: string): JsonSchema => ({
  anyOf: [{ type: 'array', items: { type: 'object' } }, { type: 'object' }, { type: 'string' }],
  description,
});

const reader = (): Promise<typeof import('../../engines/data-files/data-files.js')> =>
  import('../../engines/data-files/data-files.js');

/** Returns the function that gives one call's data: its own, else the configured. */
export function dataOf({ data, data_file, locale }: DataConfig, host: KindHost): (given: unknown) => Promise<Data> {
  if (data !== undefined && data_file !== undefined)
    throw new ConfigMistake(['data'], 'There is also a `data_file`.', 'Keep one of the two.');
  const path = data_file === undefined ? undefined : host.resolve(data_file);
  if (path && !existsSync(path)) host.warn(['data_file'], `There is no file ${path} yet.`);
  let kept: { version: string; data: Data } | undefined;

  return async (given = data) => {
    if (typeof given === 'string') return (await reader()).parseData(given, { locale });
    if (given !== undefined) return { value: given, notes: [] };
    if (!path) throw new ToolError('invalid_arguments', 'There is no data to show.', 'Pass it as `data`.');
    const version = await stat(path).then(
      ({ mtimeMs, ctimeMs, size }) => `${mtimeMs} ${ctimeMs} ${size}`,
      () => '',
    );
    if (kept?.version !== version) kept = { version, data: await (await reader()).readDataFile(path, { locale }) };
    return kept.data;
  };
}
