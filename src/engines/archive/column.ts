import { parseJson } from '../../core/json.js';
import { parsePointer, valueAt } from '../values/pointer.js';
import { comparable } from './comparable.js';
import type { Database } from './database.js';

const OWN_COLUMNS = ['id', 'title', 'url'];
const BATCH_ROWS = 2000;

const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'base' });

/** Numbers come before other values. */
function compareValues(a: number | string, b: number | string): number {
  if (typeof a === 'number') return typeof b === 'number' ? a - b : -1;
  return typeof b === 'number' ? 1 : collator.compare(a, b);
}

/** One field of every document. Each distinct value is held, tested and ordered once. */
export class Column {
  /** The first stands for a document without the field. */
  private readonly values: unknown[] = [undefined];
  /** By document number, the place of its value. */
  private readonly places: Uint32Array;
  private ranks: Float64Array | undefined;

  constructor(database: Database, field: string) {
    const [top = '', ...rest] = parsePointer(field);
    const last: number = database.prepare('SELECT coalesce(max(number), 0) AS last FROM documents').get().last;
    this.places = new Uint32Array(last + 1);
    const isOwn = OWN_COLUMNS.includes(field);
    const value = isOwn ? `json_quote(${field})` : '(fields -> :path)';
    const paths = isOwn ? {} : { path: `$.${JSON.stringify(top)}` };
    const read = database.prepare(
      `SELECT json_group_array(number) AS numbers, json_group_array(${value} || '') AS texts FROM documents WHERE number >= :start AND number < :end`,
    );
    const known = new Map<string | null, number>([
      [null, 0],
      ['null', 0],
    ]);
    for (let start = 0; start <= last; start += BATCH_ROWS) {
      const batch = read.get({ ...paths, start, end: start + BATCH_ROWS });
      const texts: (string | null)[] = JSON.parse(batch.texts);
      for (const [at, number] of (JSON.parse(batch.numbers) as number[]).entries()) {
        const text = texts[at] as string;
        if (!known.has(text)) known.set(text, this.values.push(valueAt(parseJson(text), rest)) - 1);
        this.places[number] = known.get(text) as number;
      }
    }
  }

  /** Whether any document's value passes the test. */
  has(test: (value: unknown) => boolean): boolean {
    return this.values.some((value) => value !== undefined && test(value));
  }

  /** The test of a document, from the test of a value. */
  where(test: (value: unknown) => boolean): (document: number) => boolean {
    const { places, values } = this;
    const verdicts = new Int8Array(values.length);
    return (document) => {
      const place = places[document] as number;
      verdicts[place] ||= test(values[place]) ? 1 : -1;
      return verdicts[place] === 1;
    };
  }

  /** A number for each document, lowest for the one that comes first. Documents without a value come last in either order. */
  order(isDescending: boolean): (document: number) => number {
    this.ranks ??= this.rankValues();
    const { ranks, places } = this;
    return (document) => {
      const rank = ranks[places[document] as number] as number;
      return rank === 0 ? ranks.length : isDescending ? -rank : rank;
    };
  }

  private rankValues(): Float64Array {
    const present = this.values.flatMap((value, place) => {
      const key = comparable(value);
      return key === undefined ? [] : [{ key, place }];
    });
    const ranks = new Float64Array(this.values.length);
    for (const [rank, { place }] of present.sort((a, b) => compareValues(a.key, b.key)).entries())
      ranks[place] = rank + 1;
    return ranks;
  }
}
