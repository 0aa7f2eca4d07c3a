import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { parseUrl } from '../net/http.js';
import type { Scope } from '../template/scope.js';
import type { Templates } from '../template/template.js';
import { compileTree, type Render } from '../template/tree.js';
import { hasChosenOrigin, renderPath, renderUrl } from '../template/url.js';
import { encodePairs } from './pairs.js';
import type { FetchConfig } from './schema.js';

const IN_URL = { encodesUrls: true, inPieces: true };

export interface Address {
  render: Render<{ url: URL; isOriginTrusted: boolean }>;
  /** Whether an argument or stored state can choose the host. */
  hasChosenOrigin: boolean;
}

/** Sets one query parameter, and leaves the encoding of the others as it is. */
export function setQueryValue(url: URL, name: string, value: unknown): void {
  const others = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair !== '' && !new URLSearchParams(pair).has(name));
  url.search = [...others, encodePairs({ [name]: value }, true)].join('&');
}

function compileSegments({ url, base, path = [], path_opt = [] }: FetchConfig, templates: Templates): Render<string>[] {
  const optional = path_opt.map(({ when, value }, index): Render<string> => {
    const template = templates.compile(value, ['fetch', 'path_opt', index, 'value'], IN_URL);
    const { has, equals } = when;
    return (scope) => {
      const given = (name: string): string => toText(scope.variables[name.replace(/^input\./, '')]);
      const applies = (has === undefined || given(has) !== '') && (!equals || given(equals[0]) === toText(equals[1]));
      return applies ? renderPath(template.pieces(scope)) : '';
    };
  });
  const fixed = [path].flat().map((source, index): Render<string> => {
    const template = templates.compile(String(source), ['fetch', 'path', index], IN_URL);
    return (scope) => renderPath(template.pieces(scope));
  });
  if (url === undefined && base === undefined)
    throw new ConfigMistake(['fetch'], 'There is no address.', 'Add `url`, or `base` and `path`.');
  return [...optional, ...fixed];
}

function startOf({ url, base = '' }: FetchConfig): { source: string; key: string } {
  if (url === undefined) return { source: base, key: 'base' };
  const isWhole = !base || /^\s*(?:https?:|\{[{%])/i.test(url);
  return { source: isWhole ? url : `${base.replace(/\/$/, '')}/${url.replace(/^\//, '')}`, key: 'url' };
}

/** @param path Where the address stands in the config, if not under `fetch`. */
export function compileAddress(fetch: FetchConfig, templates: Templates, path?: KeyPath): Address {
  const segments = compileSegments(fetch, templates);
  const { source, key } = startOf(fetch);
  if (!/^\s*(?:https?:\/\/|\{[{%])/i.test(source))
    throw new ConfigMistake(path ?? ['fetch', key], 'This is not a whole address.', 'Start it with https://.');
  const start = templates.compile(source, path ?? ['fetch', key], IN_URL);
  const query = fetch.query && compileTree(templates, fetch.query, ['fetch', 'query'], { encodesUrls: true });

  function render(scope: Scope): ReturnType<Address['render']> {
    const { text, isOriginTrusted } = renderUrl(start.pieces(scope));
    const url = parseUrl(text);
    for (const renderSegment of segments) {
      const segment = renderSegment(scope).replace(/^\/+/, '');
      if (segment !== '') url.pathname = `${url.pathname.replace(/\/$/, '')}/${segment}`;
    }
    const pairs = query && encodePairs(query(scope) as Record<string, unknown>, false, fetch.styles);
    if (pairs) url.search = url.search ? `${url.search}&${pairs}` : pairs;
    return { url, isOriginTrusted };
  }
  return { render, hasChosenOrigin: hasChosenOrigin(start) };
}
