import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { collapseSpaces } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import type { Arguments } from '../../core/tool.js';
import { type Data, readDataFile } from '../../engines/data-files/data-files.js';
import { termsOf } from '../../engines/rank/terms.js';
import { Scope } from '../../engines/template/scope.js';
import type { Template } from '../../engines/template/template.js';
import type { Render } from '../../engines/template/tree.js';
import { parsePointer, valueAt } from '../../engines/values/pointer.js';
import type { JsonSearchConfig } from './json-tool.js';
import { pageOf, placeOf } from './paging.js';

interface Options extends Omit<JsonSearchConfig, 'paths'> {
  file: string;
  locale: string | undefined;
  paths: Template[];
  compute: Render;
}

interface Found {
  item: unknown;
  /** The top-level key above it. */
  source: string | undefined;
}

const fold = (text: string): string => collapseSpaces(text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е'));

function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined || value === null ? [] : [toText(value)];
}

/** Files are edited by hand and saved by spreadsheets, so a key may come in another case. */
function keyIn(value: unknown, wanted: string): string {
  if (!isRecord(value) || Object.hasOwn(value, wanted)) return wanted;
  return Object.keys(value).find((key) => fold(key) === fold(wanted)) ?? wanted;
}

const fieldOf = (item: unknown, keys: readonly string[]): unknown =>
  keys.reduce((value, key) => valueAt(value, [keyIn(value, key)]), item);

/** An argument is one key, whatever it holds, so that a model cannot step to another part of the file. */
function keysOf(path: Template, scope: Scope): string[] {
  const keys = [''];
  for (const piece of path.pieces(scope)) {
    const [first, ...others] = typeof piece === 'string' ? piece.split(/[./[\]]/) : [toText(piece.value)];
    keys.push(`${keys.pop()}${first}`, ...others);
  }
  return keys.filter(Boolean);
}

/** A list's items. A map of objects is a list by id; any other value is one item. */
function itemsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isRecord(value) && Object.values(value).every((member) => isRecord(member) || Array.isArray(member))
    ? Object.values(value).flat()
    : [value];
}

/** Nothing where the path leads nowhere, as against a list that is empty. */
function collect(value: unknown, [key, ...rest]: readonly string[], source?: string): Found[] | undefined {
  if (key === undefined) return itemsOf(value).map((item) => ({ item, source }));
  if (!isRecord(value) && !Array.isArray(value)) return undefined;
  const keys = key === '*' ? Object.keys(value) : [keyIn(value, key)];
  const lists = keys.map((name) => {
    const child = valueAt(value, [name]) ?? undefined;
    return child === undefined ? undefined : collect(child, rest, source ?? name);
  });
  return keys.length === 0 || lists.some(Boolean) ? lists.flatMap((list) => list ?? []) : undefined;
}

function matcherOf(mode: Options['mode'], query: string): (texts: string[]) => boolean {
  if (mode === 'exact' || mode === 'equals') return (texts) => texts.includes(query);
  if (mode === 'prefix' || mode === 'starts_with') return (texts) => texts.some((text) => text.startsWith(query));
  const wanted = termsOf(query);
  if (mode === 'contains' || wanted.length === 0) return (texts) => texts.some((text) => text.includes(query));
  return (texts) => {
    const terms = termsOf(texts.join(' '));
    return wanted.every((term) => terms.includes(term));
  };
}

export class JsonSearch {
  private loaded: { version: string; data: Promise<Data> } | undefined;
  private readonly fields: string[][];
  private readonly texts = new WeakMap<object, string[]>();

  constructor(private readonly options: Options) {
    this.fields = [options.field ?? ''].flat().map(parsePointer);
  }

  async run(args: Arguments): Promise<unknown> {
    const { query_param, mode, limit, source_field, compute } = this.options;
    const { value, notes } = await this.data();
    const scope = Scope.of(args);
    const query = toText(args[query_param]);
    const wanted = fold(query);
    const all = this.items(value, scope);
    const matches = matcherOf(mode, wanted);
    const matching = this.distinct(wanted === '' ? all : all.filter(({ item }) => matches(this.textsOf(item))));
    // The item that was asked for by its whole name must not fall past the limit.
    const isExact = ({ item }: Found): boolean => wanted !== '' && this.textsOf(item).includes(wanted);
    const ordered = [...matching.filter(isExact), ...matching.filter((found) => !isExact(found))];
    const page = pageOf(args, limit);
    const results = ordered.slice(page.offset, page.offset + page.limit).map(({ item, source }) => {
      const from = source_field && source !== undefined && { [source_field]: source };
      const own = { ...(isRecord(item) ? item : { value: item }), ...from };
      return { ...own, ...(compute(scope.with({ item: isRecord(item) ? own : item })) as object) };
    });
    return { query, ...placeOf(page, results.length, ordered.length), results, ...(notes.length > 0 && { notes }) };
  }

  private async data(): Promise<Data> {
    const { file, locale } = this.options;
    const stats = await stat(file).catch(() => undefined);
    const version = `${stats?.ctimeMs} ${stats?.size} ${stats?.ino}`;
    if (this.loaded?.version !== version) this.loaded = { version, data: readDataFile(file, { locale }) };
    return this.loaded.data;
  }

  /** A path or a field that the file does not have is an error: it would otherwise look like a search that found nothing. */
  private items(root: unknown, scope: Scope): Found[] {
    const { file, paths, field } = this.options;
    const tried = paths.map((path) => keysOf(path, scope));
    const lists = tried.map((keys) => collect(root, keys));
    if (!lists.some(Boolean)) {
      const hint = isRecord(root)
        ? `Its top-level keys: ${Object.keys(root).slice(0, 30).join(', ')}.`
        : 'It is a list, which needs no `search.paths`.';
      throw new ToolError(
        'not_found',
        `${basename(file)} has nothing at ${tried.map((keys) => keys.join('.')).join(' or ')}.`,
        hint,
      );
    }
    const items = lists.flatMap((list) => list ?? []).filter(({ item }) => item !== null);
    const first = items[0]?.item;
    if (
      field &&
      isRecord(first) &&
      !items.some(({ item }) => this.fields.some((keys) => fieldOf(item, keys) !== undefined))
    )
      throw new ToolError(
        'invalid_config',
        `No item of ${basename(file)} has the field "${field}".`,
        suggest(String(field), Object.keys(first)),
      );
    return items;
  }

  private textsOf(item: unknown): string[] {
    if (!isRecord(item)) return leavesOf(item).map(fold);
    const known = this.texts.get(item);
    if (known) return known;
    const texts = this.fields.flatMap((keys) => leavesOf(fieldOf(item, keys))).map(fold);
    this.texts.set(item, texts);
    return texts;
  }

  private distinct(found: Found[]): Found[] {
    if (!this.options.dedupe_by) return found;
    const keys = parsePointer(this.options.dedupe_by);
    const seen = new Set<string>();
    return found.filter(({ item }) => {
      const id = toText(fieldOf(item, keys));
      return id === '' || (!seen.has(id) && seen.add(id));
    });
  }
}
