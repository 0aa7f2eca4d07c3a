import { withDeadline } from '../../core/deadline.js';
import { type Owner, SHARED } from '../../core/store.js';
import type { Cancellation } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';

export interface Grant {
  accessToken: string;
  /** Milliseconds since 1970. Without it, the token is used until the service refuses it. */
  expiresAt?: number;
  refreshToken?: string;
}

export interface GrantSource {
  owner: Owner;
  /** Tells this credential from the owner's others. */
  key: string;
  /** Gets a new grant from the service. */
  renew(last: Grant | undefined, deadline: Cancellation): Promise<Grant>;
}

/** A renewal has a deadline of its own: cancelling the call that began it must not lose a rotated refresh token. */
const RENEWAL_MS = 30_000;
const MAX_REMEMBERED = 5000;

const isUsable = (grant: Grant | undefined, refused: string | undefined): grant is Grant =>
  grant !== undefined && grant.accessToken !== refused && (grant.expiresAt ?? Number.POSITIVE_INFINITY) > Date.now();

/** Keeps access tokens, encrypted. Concurrent calls, in any process, share one renewal. */
export class TokenKeeper {
  private readonly remembered = new Map<string, Grant>();
  private readonly renewals = new Map<string, Promise<Grant>>();
  /** Grants that the store failed to take. They are newer than what it holds. */
  private readonly unsaved = new Set<string>();

  constructor(private readonly runtime: Runtime) {}

  /** @param refused A token that the service has just answered with 401. */
  async accessToken(source: GrantSource, refused?: string): Promise<string> {
    const id = JSON.stringify([source.owner.user, source.key]);
    const known = this.remembered.get(id);
    if (isUsable(known, refused) && !this.unsaved.has(id)) {
      this.runtime.secrets.addToken(known.accessToken);
      return known.accessToken;
    }
    let renewal = this.renewals.get(id);
    if (!renewal) {
      renewal = withDeadline(RENEWAL_MS, (deadline) =>
        this.runtime.store.exclusive(
          `token ${id}`,
          () => this.readOrRenew(id, source, refused, deadline),
          deadline.signal,
        ),
      ).finally(() => this.renewals.delete(id));
      this.renewals.set(id, renewal);
    }
    return (await renewal).accessToken;
  }

  /** Stores a grant that was got elsewhere, as by a user's consent. */
  keep({ owner, key }: Pick<GrantSource, 'owner' | 'key'>, grant: Grant): Promise<void> {
    return this.runtime.store.collection<string>(owner, 'tokens').set(key, this.runtime.vault.seal(grant));
  }

  async forget({ owner, key }: Pick<GrantSource, 'owner' | 'key'>): Promise<void> {
    await this.runtime.store.collection(owner, 'tokens').delete(key);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.renewals.values());
  }

  private async readOrRenew(
    id: string,
    source: GrantSource,
    refused: string | undefined,
    deadline: Cancellation,
  ): Promise<Grant> {
    const { store, vault } = this.runtime;
    const grants = store.collection<string>(source.owner, 'tokens');
    const sealed = await grants.get(source.key);
    const last = this.unsaved.has(id)
      ? this.remembered.get(id)
      : sealed === undefined
        ? undefined
        : vault.open<Grant>(sealed);
    if (last) this.remember(id, source, last);
    if (isUsable(last, refused) && !this.unsaved.has(id)) return last;

    const grant = isUsable(last, refused) ? last : await source.renew(last, deadline);
    this.remember(id, source, grant);
    this.unsaved.add(id);
    await grants.set(source.key, vault.seal(grant));
    this.unsaved.delete(id);
    return grant;
  }

  private remember(id: string, { owner }: GrantSource, grant: Grant): void {
    const secrets = owner.user === SHARED.user ? this.runtime.secrets : this.runtime.secrets.of(owner.user);
    secrets.addToken(grant.accessToken);
    if (grant.refreshToken) secrets.addToken(grant.refreshToken);
    if (this.remembered.size >= MAX_REMEMBERED && this.unsaved.size === 0) this.remembered.clear();
    this.remembered.set(id, grant);
  }
}

export const tokenKeeper: Engine<TokenKeeper> = (runtime) => new TokenKeeper(runtime);
