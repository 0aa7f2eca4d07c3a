import { parse as parseSelector } from 'css-what';
import { outside } from '../../core/content.js';
import { ConfigMistake, type KeyPath, messageOf, ToolError } from '../../core/errors.js';
import { withRegexLimit } from '../../core/time-limit.js';
import type { HttpResponse } from '../net/http.js';
import { textOf } from '../net/response.js';
import { compileFinish } from './finish.js';
import type { HtmlField } from './html.js';
import { findJsonLd } from './json-ld.js';
import type { HtmlFields, SourceConfig } from './schema.js';
import { findScriptJson } from './scripts.js';
import { type Surroundings, usesRegex } from './transforms.js';

export type ReadSource = (response: HttpResponse, surroundings: Surroundings) => Promise<unknown>;

type PageSource = Exclude<SourceConfig, { type: 'json' | 'text' | 'file_json' }>;

function required(value: unknown, what: string, detail = ''): unknown {
  if (value !== undefined) return value;
  const hint = 'The page may have changed, need a login, or be a block page.';
  throw new ToolError('not_found', `Structured data not found: the page has no ${what}.`, hint, {
    detail: outside(detail),
  });
}

function checkSelector(selector: string | undefined, path: KeyPath): void {
  try {
    parseSelector(selector ?? '');
  } catch (error) {
    throw new ConfigMistake(path, `The selector "${selector}" is not valid: ${messageOf(error).trim()}.`, 'Use CSS.');
  }
}

function compileHtmlFields(fields: HtmlFields, key: string, locale: string | undefined): HtmlField[] {
  return Object.entries(fields).map(([name, given]) => {
    const field = typeof given === 'string' ? { selector: given, attr: 'text' } : given;
    checkSelector(field.selector, ['source', key, name]);
    const missing = `nothing matches ${field.selector ?? 'the record'}${field.attr === 'text' ? '' : ` with ${field.attr}`}`;
    const finish = compileFinish(name, missing, field, locale, ['source', key, name]);
    return {
      name,
      selector: field.selector || undefined,
      attr: field.attr,
      collectsAll: field.collect_all ?? false,
      finish,
    };
  });
}

/** The reader of a source that lies inside a web page. */
export function compilePageSource(source: PageSource, locale: string | undefined): ReadSource {
  switch (source.type) {
    case 'script_json':
      return async (response) => {
        const { contains = '', min_length } = source;
        return required(
          findScriptJson(await textOf(response), contains, min_length),
          `script with JSON and "${contains}"`,
        );
      };
    case 'json_ld':
      return async (response) => {
        const wanted = [source.type_selector ?? []].flat();
        const { node, types } = findJsonLd(await textOf(response), wanted, source.graph);
        return required(
          node,
          `JSON-LD block ${wanted.join(' or ')}`.trim(),
          types.length > 0 ? `It has: ${types.join(', ')}` : '',
        );
      };
    case 'devalue':
      return async (response) => {
        const { findNuxtPayload } = await import('./nuxt.js');
        return required(
          findNuxtPayload(await textOf(response), source.contains, source.min_length),
          `payload marked "${source.contains}"`,
        );
      };
    case 'html': {
      checkSelector(source.selector, ['source', 'selector']);
      const fields = compileHtmlFields(source.fields, 'fields', locale);
      const compiled = {
        selector: source.selector,
        fields,
        pageFields: compileHtmlFields(source.page_fields ?? {}, 'page_fields', locale),
      };
      const needsLimit = usesRegex(source);
      return async (response, surroundings) => {
        const { parsePage, readRecords } = await import('./html.js');
        const page = parsePage(await textOf(response));
        const read = (): unknown => readRecords(page, compiled, surroundings);
        return needsLimit ? withRegexLimit(read) : read();
      };
    }
  }
}
