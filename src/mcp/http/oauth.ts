import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { withDeadline } from '../../core/deadline.js';
import { explain } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { OAuthSettings } from '../../engines/access/settings.js';
import { net } from '../../engines/net/net.js';
import { jsonOf, requireOk } from '../../engines/net/response.js';
import type { Runtime } from '../../engines/runtime.js';
import { HttpRefusal } from './reply.js';

export interface Grantee {
  user: string;
  scopes: readonly string[];
}

const KEYS_FRESH_MS = 10 * 60_000;
/** A token with an unknown key id makes us look for new keys, but no more often than this. */
const KEYS_COOLDOWN_MS = 2000;
const VERIFIED_MS = 60_000;
const CLOCK_SKEW_SECS = 5;

/** RFC 8414 puts the well-known part before the issuer's path, and OpenID Connect puts it after. */
function metadataUrls(issuer: string): URL[] {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const paths = [
    `/.well-known/oauth-authorization-server${path}`,
    `/.well-known/openid-configuration${path}`,
    `${path}/.well-known/openid-configuration`,
  ];
  return [...new Set(paths)].map((candidate) => new URL(candidate, origin));
}

function scopesOf({ scope, scp }: JWTPayload): string[] {
  return [scope ?? scp ?? []].flat().flatMap((text) => String(text).split(' '));
}

/** Verifies the JWT access tokens of one issuer. */
export class TokenVerifier {
  private readonly verified = new LRUCache<string, Grantee>({ max: 10_000, ttl: VERIFIED_MS });
  private keys: Promise<JWTVerifyGetKey> | undefined;
  private keysAskedAt = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: OAuthSettings,
  ) {}

  /** `undefined` for a token that is not good here. */
  verify(token: string): Grantee | Promise<Grantee | undefined> {
    return this.verified.get(token) ?? this.verifyAnew(token);
  }

  private async verifyAnew(token: string): Promise<Grantee | undefined> {
    const { issuer, audience, user_claim } = this.settings;
    const getKey: JWTVerifyGetKey = async (...args) =>
      (await this.keySet(KEYS_FRESH_MS))(...args) as ReturnType<JWTVerifyGetKey>;
    const getNewestKey: JWTVerifyGetKey = async (...args) =>
      Promise.resolve(getKey(...args)).catch(async (error) => {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        return (await this.keySet(KEYS_COOLDOWN_MS))(...args);
      });
    try {
      const { payload } = await jwtVerify(token, getNewestKey, {
        issuer,
        audience,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_SKEW_SECS,
      });
      const user = payload[user_claim];
      if (typeof user !== 'string' || user === '') return undefined;
      const grantee = { user, scopes: scopesOf(payload) };
      this.verified.set(token, grantee, {
        ttl: Math.max(1, Math.min(VERIFIED_MS, Number(payload.exp) * 1000 - Date.now())),
      });
      return grantee;
    } catch (error) {
      if (error instanceof HttpRefusal) throw error;
      return undefined;
    }
  }

  /** While the issuer is down, the keys that it last gave stay in use. */
  private keySet(maxAgeMs: number): Promise<JWTVerifyGetKey> {
    if (this.keys && Date.now() - this.keysAskedAt < maxAgeMs) return this.keys;
    const last = this.keys;
    this.keysAskedAt = Date.now();
    this.keys = this.fetchKeys().catch((error) => {
      this.runtime.warn(`The keys of ${this.settings.issuer} cannot be fetched. ${explain(error)}`);
      this.keysAskedAt = Date.now() - KEYS_FRESH_MS + KEYS_COOLDOWN_MS;
      return (
        last ??
        Promise.reject(new HttpRefusal(503, "The authorization server's keys cannot be fetched. Try again later."))
      );
    });
    return this.keys;
  }

  private async fetchKeys(): Promise<JWTVerifyGetKey> {
    const { issuer, jwks_url } = this.settings;
    if (jwks_url) return createLocalJWKSet((await this.fetchJson(new URL(jwks_url))) as JSONWebKeySet);
    for (const url of metadataUrls(issuer)) {
      const metadata = await this.fetchJson(url).catch(() => undefined);
      if (!isRecord(metadata) || metadata.issuer !== issuer || typeof metadata.jwks_uri !== 'string') continue;
      return createLocalJWKSet((await this.fetchJson(new URL(metadata.jwks_uri))) as JSONWebKeySet);
    }
    throw new Error('It has no metadata under this exact issuer name. Check `issuer`, or set `jwks_url`.');
  }

  private fetchJson(url: URL): Promise<unknown> {
    return withDeadline(5000, async (deadline) => {
      const response = await this.runtime
        .use(net)
        .request({ url, trustedOrigin: url.origin, maxBytes: 1024 * 1024 }, deadline);
      await requireOk(response);
      return jsonOf(response);
    });
  }
}
