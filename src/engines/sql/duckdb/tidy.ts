// SQL compares and sorts text as text, so a column of amounts or dates must not stay text unnoticed.
import { clip } from '../../../core/content.js';
import { explain } from '../../../core/errors.js';
import {
  areIdentifiers,
  type ColumnOptions,
  isMissing,
  Misfit,
  readDates,
  readNumbers,
  splitQuantity,
} from '../../data-files/columns.js';

type Row = Record<string, unknown>;

export interface Tidied {
  /** Set if the column's values were replaced. */
  type?: 'number' | 'date';
  note?: string;
}

function read(cells: string[], options: ColumnOptions): Tidied & { values?: unknown[] } {
  const filled = cells.filter((cell) => !isMissing(cell));
  if (filled.length === 0 || areIdentifiers(cells, options.name)) return {};
  const dates = readDates(cells, options);
  if (!(dates instanceof Misfit)) return { type: 'date', values: dates };
  const unit = splitQuantity(filled.find((cell) => /[\p{Sc}%]/u.test(cell)) ?? '')?.unit;
  const amounts = unit ? readNumbers(cells, options, true) : undefined;
  if (Array.isArray(amounts)) return { type: 'number', values: amounts, note: `is in ${unit}.` };
  const stray = filled.filter((cell) => splitQuantity(cell)?.unit !== '');
  // Whole numbers in quotes are most often ids, which nobody sorts or adds.
  if (stray.length === 0 && filled.some((cell) => /^-?\d+\.\d+$/.test(cell)))
    return { note: 'holds numbers as text, and sorts as text unless it is CAST.' };
  const units = new Set(stray.map((cell) => splitQuantity(cell)?.unit));
  const hasOneUnit = units.size === 1 && !units.has(undefined);
  if (stray.length === 0 || (stray.length > filled.length / 3 && !hasOneUnit)) return {};
  return { note: `is text, and sorts as text, because of values such as ${JSON.stringify(clip(stray[0] ?? '', 40))}.` };
}

/** Turns a column of text into dates, amounts of money or percentages, in place, where all of it is one of those. */
export function tidyColumn(rows: Row[], name: string, locale: string | undefined): Tidied {
  if (!rows.every((row) => typeof (row[name] ?? '') === 'string')) return {};
  const cells = rows.map((row) => String(row[name] ?? '').trim());
  const about = `Column ${JSON.stringify(name)}`;
  let assumed: string | undefined;
  const options: ColumnOptions = {
    name,
    locale,
    place: (index) => `row ${index + 1}`,
    note(text) {
      assumed = text;
    },
  };
  try {
    const { type, values, note } = read(cells, options);
    if (values) for (const [index, row] of rows.entries()) row[name] = values[index];
    return { type, note: note ? `${about} ${note}` : assumed };
  } catch (error) {
    return { note: `${explain(error)} Until then it is text.` };
  }
}
