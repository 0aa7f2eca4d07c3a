import * as z from 'zod';

const scopes = z.array(z.string()).default([]);

const token = z
  .strictObject({
    user: z.string().min(1).describe('Who calls with this token.'),
    token_env: z.string().optional().describe('The variable that holds the token.'),
    token_sha256: z
      .string()
      .regex(/^[\da-f]{64}$/i, 'must be 64 hex digits')
      .optional()
      .describe("The token's SHA-256, as `toolrig token` prints it."),
    scopes: scopes.describe('The scopes that it grants.'),
  })
  .refine(({ token_env, token_sha256 }) => !token_env !== !token_sha256, 'give one of `token_env` and `token_sha256`');

const oauth = z.strictObject({
  issuer: z.url().describe("The authorization server, exactly as in its tokens' `iss`."),
  audience: z.url().describe("This server's public MCP address, which tokens must name in `aud`."),
  jwks_url: z.url().optional().describe("The issuer's keys. Default: from its metadata."),
  user_claim: z.string().default('sub').describe('The claim that names the user.'),
  required_scopes: scopes.describe('Scopes that every token must have.'),
});

const rule = z.strictObject({
  match: z.union([z.string(), z.array(z.string())]).describe('Tool names, in which `*` stands for any text.'),
  users: z.array(z.string()).default([]).describe('Users who may call them.'),
  scopes: scopes.describe('Scopes of which any one lets a caller in.'),
});

export const accessSettings = z.strictObject({
  tokens: z.array(token).default([]).describe('Named API tokens for `serve --http`.'),
  oauth: oauth.optional().describe('Makes `serve --http` an OAuth resource server.'),
  tools: z
    .array(rule)
    .default([])
    .describe('Limits on tools. A caller must pass every rule that matches; a tool with none is open to all.'),
});

export type AccessSettings = z.output<typeof accessSettings>;
export type OAuthSettings = z.output<typeof oauth>;
