import { basename } from 'node:path';
import { ConfigMistake, type KeyPath, messageOf, ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson, toText } from '../../core/json.js';
import { mimeTypeOf } from '../files/file-block.js';
import { bodySyntaxOf, renderBody } from '../template/body.js';
import { compileLocalFile, readLocalFile } from '../template/local-file.js';
import type { Templates } from '../template/template.js';
import { compileTree, type Render } from '../template/tree.js';
import { encodePairs, type PairStyles } from './pairs.js';
import type { FetchConfig } from './schema.js';

type ReadFile = () => Promise<File>;

/** A body before it is encoded, so that pagination can still set a value in it. */
export type Payload =
  | { json: unknown }
  | { form: Record<string, unknown>; styles?: PairStyles }
  | { file: ReadFile }
  | { text: string; contentType: string }
  | { fields: Record<string, unknown>; files: [field: string, read: ReadFile][] };

export interface EncodedBody {
  body: string | Uint8Array;
  contentType: string;
}

type BodyConfig = Pick<
  FetchConfig,
  'body' | 'json' | 'form' | 'multipart' | 'file' | 'styles' | 'omit_empty' | 'headers'
>;

const FORM_TYPE = 'application/x-www-form-urlencoded';
const BODY_KEYS = ['body', 'json', 'form', 'multipart', 'file'] as const;

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === '' || value === null || (isRecord(value) && Object.keys(value).length === 0);
}

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, item]) => [key, withoutEmpty(item)]);
  return Object.fromEntries(members.filter(([, item]) => !isEmpty(item)));
}

/** Judged by the template, never by the values, which must not choose their own escaping. */
function impliedContentType(source: string): string {
  if (/^\s*(?:\{(?![{%#])|\[|\{\{[^{}]*\|\s*tojson\s*\}\}\s*$)/.test(source)) return 'application/json';
  if (/^\s*</.test(source)) return 'application/xml';
  return /^[\w.[\]-]+=/.test(source) ? FORM_TYPE : 'text/plain; charset=utf-8';
}

function compileRawBody(
  source: string,
  headers: BodyConfig['headers'],
  path: KeyPath,
  templates: Templates,
): Render<Payload> {
  const declared = Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  const contentType = declared === undefined ? impliedContentType(source) : String(declared);
  const syntax = bodySyntaxOf(contentType);
  const template = templates.compile(source, path, { inPieces: true, encodesUrls: syntax === 'form' });
  return (scope) => {
    const text = renderBody(template.pieces(scope), syntax);
    if (/^application\/json/i.test(contentType)) refuseBrokenJson(text);
    return { text, contentType };
  };
}

function refuseBrokenJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new ToolError(
      'template_error',
      `The body's template gave invalid JSON: ${messageOf(error)}.`,
      'Mend the template, or use `json`.',
    );
  }
}

function membersOf(value: unknown = {}): Record<string, unknown> {
  if (isRecord(value)) return value;
  throw new ToolError('invalid_arguments', 'The fields of a form must be an object.', 'Give keys and their values.');
}

/** Renders to nothing where the file's argument was left out. */
function compileUpload(
  source: string | { text: string; name?: string },
  field: string,
  path: KeyPath,
  templates: Templates,
  folder: string,
): Render<ReadFile | undefined> {
  const fileOf = (content: string | Buffer, name: string): File =>
    new File([content], name, { type: mimeTypeOf(name) });
  if (typeof source !== 'string') {
    const render = compileTree(templates, source, path);
    return (scope) => {
      const { text, name } = render(scope) as Record<string, unknown>;
      return text === undefined ? undefined : async () => fileOf(toText(text), toText(name) || field);
    };
  }
  const render = compileLocalFile(templates, source, path, folder);
  return (scope) => {
    const file = render(scope);
    return file.path === '' ? undefined : async () => fileOf(await readLocalFile(file), basename(file.path));
  };
}

/** @param folder Where the paths of uploaded files start. */
export function compilePayload(
  config: BodyConfig,
  path: KeyPath,
  templates: Templates,
  folder: string,
): Render<Payload | undefined> | undefined {
  const [key, another] = BODY_KEYS.filter((name) => config[name] !== undefined);
  if (another)
    throw new ConfigMistake(
      [...path, another],
      `A request has one body, and \`${key}\` gives one already.`,
      'Remove one of them.',
    );
  const tree = (source: unknown, at: KeyPath, encodesUrls = false): Render => {
    const render = compileTree(templates, source, [...path, ...at], { encodesUrls });
    return (scope) => (config.omit_empty ? withoutEmpty(render(scope)) : render(scope));
  };
  if (config.body !== undefined) return compileRawBody(config.body, config.headers, [...path, 'body'], templates);
  if (config.file !== undefined) {
    const render = compileUpload(config.file, 'file', [...path, 'file'], templates, folder);
    return (scope) => {
      const file = render(scope);
      return file && { file };
    };
  }
  if (config.multipart) {
    const fields = tree(config.multipart.fields ?? {}, ['multipart', 'fields']);
    const files = Object.entries(config.multipart.files ?? {}).map(
      ([name, source]) =>
        [name, compileUpload(source, name, [...path, 'multipart', 'files', name], templates, folder)] as const,
    );
    return (scope) => ({
      fields: membersOf(fields(scope)),
      files: files.flatMap(([name, render]) => {
        const read = render(scope);
        return read ? [[name, read]] : [];
      }),
    });
  }
  if (key === undefined) return undefined;
  const render = tree(config[key], [key], key === 'form');
  return (scope) => {
    const value = render(scope);
    if (value === undefined) return undefined;
    return key === 'form' ? { form: membersOf(value), styles: config.styles } : { json: value };
  };
}

export async function encodePayload(payload: Payload): Promise<EncodedBody> {
  if ('json' in payload) return { body: stringifyJson(payload.json), contentType: 'application/json' };
  if ('form' in payload) return { body: encodePairs(payload.form, true, payload.styles), contentType: FORM_TYPE };
  if ('text' in payload) return { body: payload.text, contentType: payload.contentType };
  if ('file' in payload) {
    const file = await payload.file();
    return { body: new Uint8Array(await file.arrayBuffer()), contentType: file.type };
  }
  const parts = new FormData();
  for (const [name, value] of Object.entries(payload.fields))
    for (const item of [value].flat()) parts.append(name, toText(item));
  for (const [name, read] of payload.files) parts.append(name, await read());
  // Encoded once, so that a retry and a signature see the same bytes.
  const encoded = new Response(parts);
  return { body: new Uint8Array(await encoded.arrayBuffer()), contentType: encoded.headers.get('content-type') ?? '' };
}
