import { collapseSpaces } from './content.js';
import { mapLeaves } from './json.js';
import { TextIndex } from './text-index.js';

export const REDACTED = '[redacted]';

// Hiding anything shorter would damage ordinary text more often than it would protect a secret.
const MIN_SECRET_LENGTH = 4;
const MAX_SECRETS = 2000;
const FORGOTTEN_AT_ONCE = 100;

/** The ways in which a service may echo a value back. */
function spellings(secret: string): Set<string> {
  const inJson = JSON.stringify(secret).slice(1, -1);
  return new Set([
    secret,
    inJson,
    inJson.replaceAll('/', '\\/'),
    encodeURIComponent(secret.toWellFormed()),
    encodeURI(secret.toWellFormed()),
    new URLSearchParams({ '': secret }).toString().slice(1),
    Buffer.from(secret).toString('base64').replace(/=+$/, ''),
  ]);
}

/** A password such as "test" or a PIN is also a piece of ordinary words and numbers, which must stay whole. */
function patternOf(spelling: string): string | RegExp {
  // An escape such as \n or %3D ends in a letter or digit, but is no part of the word after it.
  const startsAfter = (chars: string): string => String.raw`(?<=^|[^${chars}]|\\[nrt]|\\u\w{4}|%\w\w)`;
  if (/^\d{4,7}$/.test(spelling)) return new RegExp(`${startsAfter('0-9')}${spelling}(?![0-9])`, 'g');
  if (/^[a-z]{4,8}$/.test(spelling)) return new RegExp(`${startsAfter('A-Za-z')}${spelling}(?![a-z])`, 'g');
  return spelling;
}

/** A start this long is no coincidence. */
const TELLING_START = 24;

/** Redacts each `start` in a text, with as much as follows of any of its `rests`. */
function withoutStarts(text: string, start: string, rests: ReadonlySet<string>): string {
  const [before = '', ...after] = text.split(start);
  const sharedLength = (part: string, rest: string): number => {
    let length = 0;
    while (length < rest.length && part[length] === rest[length]) length++;
    return length;
  };
  const withoutRest = (part: string): string =>
    part.slice(Math.max(...[...rests].map((rest) => sharedLength(part, rest))));
  return [before, ...after.map(withoutRest)].join(REDACTED);
}

/** Values that must appear in no result, error or log. */
export class Secrets {
  /** Each secret, and when it was last added. */
  private readonly lasting = new Map<string, number>();
  private readonly tokens = new Map<string, number>();
  private uses = 0;
  private readonly index = new TextIndex();
  private readonly shortWords = new Set<string>();
  private readonly byUser = new Map<string, Secrets>();
  private readonly restsByStart = new Map<string, Set<string>>();

  /** @param inherited Secrets that are hidden as well: a session's set inherits its user's, and that the toolkit's. */
  constructor(private readonly inherited?: Secrets) {}

  /**
   * The set for one user's credentials. Kept apart, they cannot blank out words in another's results,
   * or be guessed by another from what is blanked.
   */
  of(user: string): Secrets {
    const own = this.byUser.get(user) ?? new Secrets(this);
    this.byUser.set(user, own);
    return own;
  }

  add(secret: string): void {
    this.addTo(this.lasting, secret);
  }

  /** As `add`, for a value that others will replace. However many come, they push out only each other. */
  addToken(token: string): void {
    this.addTo(this.tokens, token);
  }

  private addTo(known: Map<string, number>, secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH) return;
    const isNew = !known.has(secret);
    known.set(secret, this.uses++);
    if (!isNew) return;
    for (const spelling of spellings(secret)) this.index.add(spelling);
    if (known.size > MAX_SECRETS) this.forgetStalest(known);
  }

  private forgetStalest(known: Map<string, number>): void {
    const byAge = [...known].sort(([, a], [, b]) => a - b);
    for (const [secret] of byAge.slice(0, FORGOTTEN_AT_ONCE)) {
      known.delete(secret);
      if (this.lasting.has(secret) || this.tokens.has(secret)) continue;
      for (const spelling of spellings(secret)) this.index.delete(spelling);
    }
  }

  /** As `add`, for a person's details: a name too short for that is hidden where it stands alone, and a long text also where it was cut short. */
  addPersonal(secret: string): void {
    if (/^\p{L}{2,3}$/u.test(secret)) this.shortWords.add(secret);
    const onOneLine = collapseSpaces(secret);
    this.add(secret);
    this.add(onOneLine);
    if (secret.length <= TELLING_START) return;
    for (const text of [secret, onOneLine, JSON.stringify(secret).slice(1, -1)]) {
      const start = text.slice(0, TELLING_START);
      if (text !== start)
        this.restsByStart.set(
          start,
          (this.restsByStart.get(start) ?? new Set<string>()).add(text.slice(TELLING_START)),
        );
    }
  }

  private get isEmpty(): boolean {
    return this.uses + this.shortWords.size === 0 && (this.inherited?.isEmpty ?? true);
  }

  readonly redact = (text: string): string => {
    let result = this.inherited ? this.inherited.redact(text) : text;
    for (const spelling of this.index.foundIn(result).sort((a, b) => b.length - a.length))
      result = result.replaceAll(patternOf(spelling), REDACTED);
    for (const [start, rests] of this.restsByStart) result = withoutStarts(result, start, rests);
    if (this.shortWords.size === 0) return result;
    return result.replace(/[\p{L}\p{N}]+/gu, (word) => (this.shortWords.has(word) ? REDACTED : word));
  };

  /** Hides every user's credentials too, in text that goes to no user. */
  redactForAll(text: string): string {
    const holders = [...this.byUser.values()].filter(({ tokens }) => tokens.size > 0);
    return holders.reduce((rest, own) => own.redact(rest), this.redact(text));
  }

  /** Redacts each string and key of a JSON value. */
  redactDeep<T>(value: T): T {
    if (this.isEmpty) return value;
    return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? this.redact(leaf) : leaf), this.redact) as T;
  }
}
