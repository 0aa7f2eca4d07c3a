import { mapLeaves } from './json.js';

export const REDACTED = '[redacted]';

// Hiding anything shorter would damage ordinary text more often than it would protect a secret.
const MIN_SECRET_LENGTH = 4;
const MAX_SECRETS = 2000;

/** The ways in which a service may echo a value back. */
function spellings(secret: string): Set<string> {
  const inJson = JSON.stringify(secret).slice(1, -1);
  return new Set([
    secret,
    inJson,
    inJson.replaceAll('/', '\\/'),
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ '': secret }).toString().slice(1),
    Buffer.from(secret).toString('base64').replace(/=+$/, ''),
  ]);
}

/** Values that must appear in no result, error or log. */
export class Secrets {
  /** Each secret, and when it was last added. */
  private readonly known = new Map<string, number>();
  private uses = 0;
  private searched: string[] | undefined;
  private readonly shortWords = new Set<string>();

  /** @param inherited Secrets that are hidden as well: a session's set inherits the toolkit's. */
  constructor(private readonly inherited?: Secrets) {}

  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH) return;
    const isNew = !this.known.has(secret);
    this.known.set(secret, this.uses++);
    if (!isNew) return;
    if (this.known.size > MAX_SECRETS) this.forgetStalest();
    this.searched = undefined;
  }

  /** Rotated tokens are the ones that stop being used. */
  private forgetStalest(): void {
    const [[stalest]] = [...this.known].sort(([, a], [, b]) => a - b) as [[string, number]];
    this.known.delete(stalest);
  }

  /** As `add`, but a word that is too short for that, such as a given name, is hidden where it stands alone. */
  addWord(secret: string): void {
    if (secret.length >= MIN_SECRET_LENGTH) this.add(secret);
    else if (/^\p{L}{2,}$/u.test(secret)) this.shortWords.add(secret);
  }

  private get isEmpty(): boolean {
    return this.known.size + this.shortWords.size === 0 && (this.inherited?.isEmpty ?? true);
  }

  readonly redact = (text: string): string => {
    let result = this.inherited ? this.inherited.redact(text) : text;
    this.searched ??= [...this.known.keys()]
      .flatMap((secret) => [...spellings(secret)])
      .sort((a, b) => b.length - a.length);
    for (const spelling of this.searched) {
      if (result.includes(spelling)) result = result.replaceAll(spelling, REDACTED);
    }
    if (this.shortWords.size === 0) return result;
    return result.replace(/[\p{L}\p{N}]+/gu, (word) => (this.shortWords.has(word) ? REDACTED : word));
  };

  /** Redacts each string and key of a JSON value. */
  redactDeep<T>(value: T): T {
    if (this.isEmpty) return value;
    return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? this.redact(leaf) : leaf), this.redact) as T;
  }
}

const SECRET_WORD =
  /(?:^|_)(?:\w*(?:key|token|secret|password|passwd)|pass|passphrase|pwd|auth|authorization|credentials?|cookie|session|signature|pat|dsn|webhook|bearer|jwt)(?:_|$)/;
const HARMLESS_NAME = /(?:page|next|idempotency|sort|project|max)_?(?:token|key)|_(?:url|uri|host|endpoint)$|^key$/;

/** Whether a variable, header or field of this name holds a credential, judged by whole words. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .toLowerCase();
  return words.includes('webhook') || (SECRET_WORD.test(words) && !HARMLESS_NAME.test(words));
}
