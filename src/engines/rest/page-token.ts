import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import type { Collection } from '../../core/store.js';
import type { Vault } from '../vault.js';

/** Where a listing goes on: a page, by the service's cursor, and how many of its items have been returned. */
export interface Position {
  /** Absent for the first page. */
  cursor?: string;
  skip: number;
  /** When the listing began, in Unix seconds, if its request depends on that. */
  startedAt?: number;
}

const WITH_SKIP = /^skip(\d+)(?:at(\d{1,11}))?~(.*)$/s;
const LINK_TTL_MS = 7 * 24 * 60 * 60_000;

export const badPageToken = (): ToolError =>
  new ToolError(
    'invalid_arguments',
    'The page_token is not one that this tool gave, or it has expired.',
    'Start again without it.',
  );

/** At the start of a page, the token is the service's own cursor. */
export function encodePosition({ cursor = '', skip, startedAt }: Position): string {
  if (startedAt !== undefined) return `skip${skip}at${startedAt}~${cursor}`;
  return skip === 0 && cursor !== '' && !WITH_SKIP.test(cursor) ? cursor : `skip${skip}~${cursor}`;
}

export function decodePosition(token: string | undefined): Position {
  const [, skip = '0', startedAt, cursor = token] = WITH_SKIP.exec(token ?? '') ?? [];
  return { cursor: cursor || undefined, skip: Number(skip), startedAt: startedAt ? Number(startedAt) : undefined };
}

/** A link stays in the store and the model gets a handle: an address from the model would be fetched with the tool's credentials. */
export class Links {
  constructor(
    private readonly links: Collection<string>,
    private readonly vault: Vault,
  ) {}

  async handleFor(link: string): Promise<string> {
    const handle = digest(link).slice(0, 12);
    await this.links.set(handle, this.vault.seal(link), { ttlMs: LINK_TTL_MS });
    return handle;
  }

  async linkOf(handle: string): Promise<string> {
    const sealed = await this.links.get(handle);
    if (sealed === undefined) throw badPageToken();
    return this.vault.open(sealed);
  }
}
