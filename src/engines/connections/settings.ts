import * as z from 'zod';
import { hostPattern } from '../net/settings.js';
import { verdictShape } from '../rest/verdict-schema.js';

const texts = z.record(z.string(), z.coerce.string());

const oauth2 = z.strictObject({
  authorize_url: z.string().optional().describe('Where the user gives consent.'),
  token_url: z.string().optional().describe("The provider's token endpoint."),
  scope: z.string().optional().describe('Scopes, written as the provider wants them.'),
  client_id_env: z.string().optional().describe('The variable with the client id. Default: `NAME_CLIENT_ID`.'),
  client_secret_env: z.string().optional().describe('The variable with the secret. Default: `NAME_CLIENT_SECRET`.'),
  client_auth: z
    .enum(['body', 'basic', 'secret_as_user'])
    .optional()
    .describe("Where the client's secret is sent. Default: `body`."),
  pkce: z.boolean().optional().describe('Default: true.'),
  authorize_params: texts.optional().describe('Added to the address of the consent page.'),
  token_params: texts.optional().describe('Added to the request that trades the code for a token.'),
});

const field = z.strictObject({
  description: z.string().describe('What the user is asked for.'),
  pattern: z.string().optional().describe('A regular expression for the whole answer. Its first group is the value.'),
});

// No key has a default here, or it would hide the value of a bundled service.
export const serviceSchema = z.strictObject({
  title: z.string().optional().describe('Its name for people.'),
  account: z.string().optional().describe('Another service, whose connection and keys this one shares.'),
  base_url: z.string().optional().describe('Where relative addresses start. It may use `connection.FIELD`.'),
  hosts: z.array(hostPattern).optional().describe('Further hosts that may receive the token, over https.'),
  header: z.string().optional().describe('The header that carries the token. Default: `Authorization`.'),
  prefix: z.string().optional().describe('What stands before the token. Default: `Bearer ` in `Authorization`.'),
  query: z.string().optional().describe('The query parameter that carries the token, instead of a header.'),
  headers: texts.optional().describe('Sent with every request, such as an API version.'),
  key_help: z.string().optional().describe('Tells the user which key to paste.'),
  fields: z.record(z.string(), field).optional().describe('What each user gives when connecting, such as a shop.'),
  oauth2: oauth2.optional().describe('Connects by authorization code. Without it, the user pastes a key.'),
  ...verdictShape,
});

export type ServiceConfig = z.output<typeof serviceSchema>;
