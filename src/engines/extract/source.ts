import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { withRegexLimit } from '../../core/time-limit.js';
import type { HttpResponse } from '../net/http.js';
import { mediaTypeOf, textOf } from '../net/response.js';
import { findJsonLd } from './json-ld.js';
import type { SourceConfig } from './schema.js';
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

/** The reader of a source that lies inside a web page. */
export async function compilePageSource(source: PageSource, locale: string | undefined): Promise<ReadSource> {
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
      const readRecords = (await import('./html.js')).compileHtmlSource(source, locale);
      const needsLimit = usesRegex(source);
      return async (response, surroundings) => {
        const { parsePage, parseXml } = await import('./parse-page.js');
        const isXml = /(?<!xhtml)[/+]xml$/.test(mediaTypeOf(response));
        const page = (isXml ? parseXml : parsePage)(await textOf(response));
        const read = (): unknown => readRecords(page, surroundings);
        return needsLimit ? withRegexLimit(read) : read();
      };
    }
  }
}
