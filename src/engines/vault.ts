import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, scryptSync } from 'node:crypto';
import { ToolError } from '../core/errors.js';
import { lazy } from '../core/lazy.js';
import { keptSecret } from './home.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const GENERATED_KEY = /^[\w-]{43}$/;

/** Encrypts what the store must not hold in the clear: tokens, cookies and facts. */
export class Vault {
  private readonly key: () => Buffer;

  constructor(home: string) {
    this.key = lazy(() => {
      const text = process.env.TOOLRIG_KEY || keptSecret(home, 'key');
      // A person may choose a weak key, so it is stretched. One that we generated is random already.
      return GENERATED_KEY.test(text)
        ? Buffer.from(hkdfSync('sha256', text, 'toolrig', '', 32))
        : scryptSync(text, 'toolrig', 32);
    });
  }

  /** Encrypts a JSON value to base64 text. */
  seal(value: unknown): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key(), nonce);
    return Buffer.concat([nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]).toString(
      'base64',
    );
  }

  /** A name for `parts` that is always the same and tells nothing of them without the key, in hex. */
  fingerprint(...parts: string[]): string {
    const key = Buffer.from(hkdfSync('sha256', this.key(), 'toolrig', 'fingerprint', 32));
    return createHmac('sha256', key).update(JSON.stringify(parts)).digest('hex');
  }

  open<T>(sealed: string): T {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv(CIPHER, this.key(), bytes.subarray(0, NONCE_BYTES));
    try {
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString(),
      );
    } catch {
      const hint = 'Set TOOLRIG_KEY to the key it was stored with, or restore the `key` file in the home folder.';
      throw new ToolError('wrong_key', 'A stored value cannot be decrypted with the current key.', hint);
    }
  }
}
