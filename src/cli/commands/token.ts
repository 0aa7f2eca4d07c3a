import { randomBytes } from 'node:crypto';
import { ConfigError } from '../../core/errors.js';
import { sha256 } from '../../mcp/http/credentials.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';

export async function token(user: string): Promise<ExitStatus> {
  if (user.trim() === '') throw new ConfigError('Name the user: toolrig token NAME');
  const secret = randomBytes(32).toString('base64url');
  print(secret);
  tell(`Give that token to ${user}; it is not kept. Add this line under access.tokens in the agent file:`);
  tell(`  - { user: ${JSON.stringify(user)}, token_sha256: "${sha256(secret)}" }`);
  return EXIT.success;
}
