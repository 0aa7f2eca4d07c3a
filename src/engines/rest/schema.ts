import * as z from 'zod';
import { hostPattern } from '../net/settings.js';
import { verdictShape } from './verdict-schema.js';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.bigint()]);
const method = z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS']);
const values = z.record(z.string(), z.unknown());
/** Keys and their templates, or one expression whose value is an object. */
const members = z.union([values, z.string()]);
const pairStyle = z.enum(['repeat', 'comma', 'space', 'pipe', 'tab', 'spread', 'brackets', 'json']);
const textFile = z.strictObject({
  text: z.string().describe("The file's content, instead of a path."),
  name: z.string().optional().describe("The file's name. Default: the part's."),
});

/** The keys of any one request, the token request of `auth` too. */
const message = {
  headers: z.record(z.string(), scalar).optional().describe('A header that renders empty is left out.'),
  body: z.string().optional().describe('A raw body. Values are escaped for its Content-Type.'),
  json: z.unknown().optional().describe('A JSON body. A leaf that is exactly one expression keeps its type.'),
  form: members.optional().describe('A URL-encoded body. A list repeats its key.'),
};

const placement = {
  header: z.string().default('Authorization').describe('The header that carries the token.'),
  prefix: z.string().default('Bearer ').describe('What stands before the token.'),
};

const auth = z.strictObject({
  token_url: z.string().describe('Where to get a token before the request.'),
  method: method.optional().describe('Default: POST with a body, else GET.'),
  ...message,
  field: z.string().default('access_token').describe('The token in the reply, as a JSON pointer or a dotted path.'),
  ...placement,
  cache_ttl_secs: z.number().nonnegative().default(0).describe('Keeps the token this long, or until a 401.'),
});

const oauth2 = z.strictObject({
  token_url: z.string().describe("The provider's token endpoint."),
  grant: z.enum(['refresh_token', 'client_credentials']).default('refresh_token').describe('How tokens are got.'),
  client_id_env: z.string().describe('The variable that holds the client id.'),
  client_secret_env: z.string().optional().describe('The variable that holds the client secret.'),
  refresh_token_env: z.string().optional().describe('The variable that holds the first refresh token.'),
  scope: z.string().optional().describe('Scopes, with spaces between.'),
  token_params: z
    .record(z.string(), scalar)
    .optional()
    .describe('Further fields of the token request, such as `audience`.'),
  client_auth: z.enum(['body', 'basic']).default('body').describe("Where the client's id and secret are sent."),
  ...placement,
});

const sign = z.strictObject({
  secret_env: z.string().describe('The variable that holds the HMAC-SHA256 key.'),
  template: z
    .string()
    .default('{{ method }}{{ url }}{{ body }}')
    .describe('What is signed. It also sees the arguments.'),
  header: z.string().optional().describe('The header for the signature. Default: `X-Signature`.'),
  query: z.string().optional().describe('The query parameter for the signature, instead of a header.'),
  encoding: z.enum(['hex', 'base64']).default('hex').describe('How the signature is written.'),
});

export const paginationSchema = z.strictObject({
  style: z.enum(['token', 'link', 'page', 'offset']).optional().describe('Default: as the other keys imply.'),
  items_field: z.string().optional().describe('The list in each reply. Default: the reply itself, or its `items`.'),
  token_field: z.string().optional().describe("Token style: the next page's token in the reply."),
  token_param: z
    .string()
    .optional()
    .describe('Token style: the query parameter for it, or a `/pointer` into the JSON body.'),
  link_field: z
    .string()
    .optional()
    .describe("Link style: the next page's address in the reply. Default: the Link header."),
  page_param: z.string().optional().describe("Page style: where the page's number goes. Default: `page`."),
  first_page: z.int().default(1).describe('Page style: the number of the first page.'),
  offset_param: z.string().optional().describe('Offset style: where the offset goes. Default: `offset`.'),
  total_field: z.string().optional().describe('The count of all items in the reply.'),
  has_more_field: z.string().optional().describe('A flag in the reply that is false on the last page.'),
  max_items: z.int().positive().default(100).describe('The most items that one call returns.'),
  max_pages: z.int().positive().max(1000).default(10).describe('The most requests that one call makes.'),
});

const condition = z.strictObject({
  has: z.string().optional().describe('True if this argument was given.'),
  equals: z.tuple([z.string(), scalar]).optional().describe('`[argument, value]`.'),
});

// No key has a default here, or it would hide the value of a shared profile.
export const fetchSchema = z.strictObject({
  extends: z.string().optional().describe("A file with any of these keys, under the tool's own."),
  url: z.string().optional().describe('The address. One that starts with `/` follows `base`.'),
  base: z.string().optional().describe('The start of the address, before `path_opt` and `path`.'),
  base_url: z.string().optional().describe('Another spelling of `base`.'),
  path_opt: z
    .array(z.strictObject({ when: condition, value: z.string() }))
    .optional()
    .describe('Segments that are added on a condition.'),
  path: z
    .union([z.array(scalar), z.string()])
    .optional()
    .describe('Segments. One that renders empty is left out.'),
  query: values.optional().describe('A value that renders empty is left out, and a list repeats its key.'),
  filters: z
    .record(z.string(), z.union([values, z.literal('_builtin_')]))
    .optional()
    .describe('Lookup tables to use as filters. A table may have `default` and `case_insensitive`.'),
  method: method.optional().describe('Default: GET.'),
  ...message,
  multipart: z
    .strictObject({
      fields: members.optional().describe('Text parts.'),
      files: z
        .record(z.string(), z.union([z.string(), textFile]))
        .optional()
        .describe('Local files. An argument cannot leave the folder that its template starts in.'),
    })
    .optional()
    .describe('A multipart body.'),
  file: z.string().optional().describe('A local file as the whole body, confined like those of `multipart`.'),
  styles: z
    .record(z.string(), pairStyle)
    .optional()
    .describe('How a list or an object is written in `query` and `form`, by its key, or `*` for all.'),
  omit_empty: z.boolean().optional().describe('Drops keys whose value is `""`, null, `[]` or `{}` from the body.'),
  timeout_secs: z
    .number()
    .positive()
    .optional()
    .describe("For each attempt. It raises the call's deadline if need be."),
  cache_ttl_secs: z
    .number()
    .nonnegative()
    .optional()
    .describe('Keeps replies for each user this long. On a POST it declares a read.'),
  follow_redirects: z.boolean().optional().describe('Default: true.'),
  cookies: z.boolean().optional().describe('Keeps cookies for each user. Default: false.'),
  retries: z
    .int()
    .min(0)
    .max(20)
    .optional()
    .describe('Extra attempts after a 429, a 5xx or a network error. Default: 3.'),
  backoff_ms: z.number().nonnegative().optional().describe('The first wait, which then doubles. Default: 3000.'),
  retry_writes: z.boolean().optional().describe('Repeats a write even where it may have happened.'),
  max_bytes: z.int().positive().optional().describe('The largest reply. Default: 32 MB.'),
  allow_hosts: z
    .array(hostPattern)
    .optional()
    .describe('The only hosts that an argument may choose. Needed if the tool sends a secret to them.'),
  trust_origin: z
    .boolean()
    .optional()
    .describe("False subjects the tool's own address to the address policy. Default: true."),
  ...verdictShape,
  connection: z
    .string()
    .optional()
    .describe("Sends the calling user's token for this service, and starts at its `base_url`."),
  auth: auth.optional().describe('Gets a token with one request before the other.'),
  oauth2: oauth2.optional().describe('Gets, keeps and refreshes an OAuth 2 access token.'),
  sign: sign.optional().describe('Signs each request.'),
  pagination: paginationSchema.optional().describe('The same as `pagination` beside `fetch`.'),
});

export type FetchConfig = z.output<typeof fetchSchema>;
export type PairStyle = z.output<typeof pairStyle>;
export type AuthConfig = z.output<typeof auth>;
export type OAuth2Config = z.output<typeof oauth2>;
export type PaginationConfig = z.output<typeof paginationSchema>;
