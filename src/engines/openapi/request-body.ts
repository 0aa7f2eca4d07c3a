import type { JsonSchema } from '../../core/tool.js';
import type { PairStyle } from '../rest/schema.js';
import { literal, memberCode } from '../template/source.js';
import { type Node, nodeOf, type OpenApiDocument, textIn } from './document.js';
import { type Body, FORM, MULTIPART, type Parameter } from './operations.js';
import { flattened, inlineSchema, plainText } from './schema.js';

export interface BodyPlan {
  schema: JsonSchema;
  /** Keys of `fetch`. */
  fetch: Record<string, unknown>;
  styles?: Record<string, PairStyle>;
  contentType?: string;
}

interface Surroundings {
  document: OpenApiDocument;
  method: string;
  /** The expression for the body's argument. */
  code: string;
  uploadDir: string | undefined;
}

const DELIMITED: Record<string, PairStyle> = { spaceDelimited: 'space', pipeDelimited: 'pipe', tabDelimited: 'tab' };

/** The engine's name for the style of a query parameter or a form field. */
export function pairStyleOf({ style, explodes }: Pick<Parameter, 'style' | 'explodes'>): PairStyle {
  if (style === 'json') return 'json';
  if (style === 'deepObject') return 'brackets';
  return explodes ? 'spread' : (DELIMITED[style] ?? 'comma');
}

function isFile(given: unknown, document: OpenApiDocument): boolean {
  const { type, format, contentMediaType, contentEncoding, items } = flattened(given, document);
  if (type === 'array') return flattened(items, document).type !== 'array' && isFile(items, document);
  return type === 'file' || format === 'binary' || (Boolean(contentMediaType) && !contentEncoding);
}

/** A model names a file only within a folder that the operator chose. Without one, it gives the content. */
function fileArgument(description: unknown, uploadDir: string | undefined): JsonSchema {
  const how = uploadDir === undefined ? "The file's content, as text." : "The file's path in the upload folder.";
  return { type: 'string', description: `${how} ${plainText(description)}`.trim() };
}

const uploadPath = (uploadDir: string, code: string): string =>
  `${literal(uploadDir.replace(/\/?$/, '/'))}{{ ${code} }}`;

function planMultipart(given: Node, schema: JsonSchema, { document, code, uploadDir }: Surroundings): BodyPlan {
  const original = nodeOf(given.properties);
  const names = Object.keys(schema.properties ?? {});
  const fileNames = names.filter((name) => isFile(original[name], document));
  if (fileNames.length === 0) return { schema, fetch: { multipart: { fields: `{{ ${code} }}` } } };
  const fields = names
    .filter((name) => !fileNames.includes(name))
    .map((name) => [name, `{{ ${code}${memberCode(name)} }}`]);
  const files = fileNames.map((name) => {
    const member = code + memberCode(name);
    return [name, uploadDir === undefined ? { text: `{{ ${member} }}` } : uploadPath(uploadDir, member)];
  });
  const asArguments = fileNames.map((name) => [name, fileArgument(schema.properties?.[name]?.description, uploadDir)]);
  return {
    // Only the listed fields are sent, so no other may be taken.
    schema: {
      ...schema,
      properties: { ...schema.properties, ...Object.fromEntries(asArguments) },
      additionalProperties: false,
    },
    fetch: { multipart: { fields: Object.fromEntries(fields), files: Object.fromEntries(files) } },
  };
}

export function planBody(body: Body, surroundings: Surroundings): BodyPlan {
  const { document, method, code, uploadDir } = surroundings;
  const schema = inlineSchema(body.schema, document, { keepsEmptyText: method === 'PUT' || method === 'PATCH' });
  const description = plainText(body.description) || schema.description;
  if (description) schema.description = description;
  const mediaType = (body.mediaType.split(';')[0] as string).trim().toLowerCase();
  const contentType = /^[\w.+-]+\/[\w.+-]+$/.test(mediaType) ? mediaType : undefined;
  const whole = `{{ ${code} }}`;
  if (/[/+]json$/.test(mediaType) || (mediaType === '*/*' && schema.type !== 'string')) {
    const typed =
      (schema.type ?? schema.anyOf ?? schema.enum)
        ? schema
        : { type: ['object', 'array'], items: { type: 'object' }, ...schema };
    return {
      schema: typed,
      fetch: { json: whole },
      contentType: contentType === 'application/json' ? undefined : contentType,
    };
  }
  const asObject = { ...schema, type: 'object' };
  if (mediaType === MULTIPART) return planMultipart(flattened(body.schema, document), asObject, surroundings);
  if (mediaType === FORM) {
    const styles = Object.entries(body.encoding).map(([name, style]) => [name, pairStyleOf(style)]);
    return { schema: asObject, fetch: { form: whole }, styles: Object.fromEntries(styles) };
  }
  const isBinary = isFile(body.schema, document) || !/^text\/|xml|yaml|json/.test(mediaType);
  if (isBinary && uploadDir !== undefined)
    return { schema: fileArgument(description, uploadDir), fetch: { file: uploadPath(uploadDir, code) }, contentType };
  const fields = schema.properties ? ` with ${Object.keys(schema.properties).join(', ')}` : '';
  return {
    schema: {
      type: 'string',
      description: `${textIn(description)} The whole body as ${mediaType} text${fields}.`.trim(),
    },
    // `safe` keeps a whole XML document from being escaped as a value inside one.
    fetch: { body: /xml|html/.test(mediaType) ? `{{ ${code} | safe }}` : whole },
    contentType: contentType ?? 'application/octet-stream',
  };
}
