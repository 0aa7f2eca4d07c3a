import { createHmac } from 'node:crypto';
import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import type { Account } from '../connections/connections.js';
import { secretFromEnv } from '../environment.js';
import { BLOCKED, matchesHost } from '../net/address-policy.js';
import { cached, forgetCached } from '../net/cache.js';
import type { HttpRequest, HttpResponse, RetryPolicy } from '../net/http.js';
import { net } from '../net/net.js';
import { requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import type { Scope } from '../template/scope.js';
import { setQueryValue } from './address.js';
import { checkedHeader } from './headers.js';
import { operatorGrant } from './oauth2.js';
import { encodePayload, type Payload } from './payload.js';
import type { MessagePlan, RequestPlan } from './plan.js';
import { type GrantSource, tokenKeeper } from './token-keeper.js';
import { twoStepGrant } from './two-step.js';
import { refuseHiddenFailure, wantsRetry } from './verdict.js';

/** A request with its templates rendered. */
export interface Draft {
  url: URL;
  trustedOrigin: string | undefined;
  headers: Record<string, string>;
  payload: Payload | undefined;
}

const DEFAULT_RETRIES = 3;
const DEFAULT_BACKOFF_MS = 3000;

/** The requests of one call of a declared tool. */
export class Sender {
  private readonly retry: RetryPolicy;
  /** One token serves all the pages of a call. */
  private token: string | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly plan: RequestPlan,
    private readonly isWrite: boolean,
    private readonly scope: Scope,
    private readonly context: ToolContext,
    private readonly account?: Account,
  ) {
    const { retries = DEFAULT_RETRIES, backoff_ms = DEFAULT_BACKOFF_MS, retry_writes } = plan.config;
    this.retry = { retries, backoffMs: backoff_ms, retryWrites: retry_writes };
    if (plan.config.retry_when || plan.config.retry_header)
      this.retry.verdict = (reply) => wantsRetry(plan.config, reply);
  }

  draft(scope = this.scope, message: MessagePlan = this.plan): Promise<Draft> {
    return scope.settle(() => {
      const { url, isOriginTrusted } = message.address.render(scope);
      const { trust_origin: mayTrust = true } = this.plan.config;
      const trustedOrigin = isOriginTrusted ? url.origin : this.allowedOrigin(url);
      return {
        url,
        trustedOrigin: mayTrust ? trustedOrigin : undefined,
        headers: message.headers.render(scope, this.context.session.secrets),
        payload: message.payload?.(scope),
      };
    });
  }

  /** Resolves to a reply with a 2xx status, or to a redirect that the tool does not follow. */
  async send(draft: Draft): Promise<HttpResponse> {
    const { runtime, plan, isWrite } = this;
    const { user } = this.context;
    const request = await this.encode(draft, plan.method);
    this.account?.checkDestination(request.url, plan.config.allow_hosts);
    const grant = this.account?.grant ?? (plan.tokenRequest && (await this.grantSource(plan.tokenRequest)));
    if (plan.config.cookies) await this.attachCookies(request, grant);
    const ttlMs = isWrite || runtime.use(net).interceptor ? 0 : (plan.config.cache_ttl_secs ?? 0) * 1000;
    // It throws inside the cache, so that an error which came with a good status is not kept.
    const send = async (): Promise<HttpResponse> => {
      const response = await (grant ? this.sendWithToken(request, grant) : this.sendSigned(request));
      // The write has happened, whether or not the store is up.
      if (isWrite) await forgetCached(runtime, user, request.url).catch(() => undefined);
      if (response.status >= (plan.config.follow_redirects === false ? 400 : 300)) await requireOk(response, isWrite);
      refuseHiddenFailure(plan.config, response);
      return response;
    };
    return ttlMs > 0 ? cached(runtime, request, { user, ttlMs, credential: grant?.key }, send) : send();
  }

  /** A host that `allow_hosts` names in full is written in the config, and so trusted like any other there. */
  private allowedOrigin(url: URL): string | undefined {
    const { allow_hosts: allowed } = this.plan.config;
    if (!allowed && (!this.plan.sendsSecret || this.account)) return undefined;
    if (!matchesHost(url, allowed ?? [])) {
      const hint = allowed ? `Use one of: ${allowed.join(', ')}.` : 'The operator can list it in `fetch.allow_hosts`.';
      throw new ToolError(BLOCKED, `${url.host} is not among this tool's \`fetch.allow_hosts\`.`, hint);
    }
    return matchesHost(url, allowed?.filter((host) => !host.startsWith('*')) ?? []) ? url.origin : undefined;
  }

  private async encode({ url, trustedOrigin, headers, payload }: Draft, method: string): Promise<HttpRequest> {
    const { timeout_secs, follow_redirects, max_bytes } = this.plan.config;
    const encoded = payload && (await encodePayload(payload));
    // Only the encoder knows a multipart body's boundary.
    const own = payload && 'files' in payload ? { 'content-type': encoded?.contentType as string } : undefined;
    return {
      url,
      method,
      headers: encoded ? { 'content-type': encoded.contentType, ...headers, ...own } : headers,
      body: encoded?.body,
      trustedOrigin,
      isWrite: this.isWrite,
      followRedirects: follow_redirects,
      timeoutMs: timeout_secs && timeout_secs * 1000,
      maxBytes: max_bytes,
      retry: this.retry,
    };
  }

  private async attachCookies(request: HttpRequest, grant?: GrantSource): Promise<void> {
    const { storedCookies } = await import('../net/cookies.js');
    const credentials = Object.values(request.headers ?? {}).filter(
      (value) => this.context.session.secrets.redact(value) !== value,
    );
    request.cookies = storedCookies(this.runtime, this.context.user, digest(credentials.sort(), grant?.key));
  }

  private async grantSource(tokenRequest: MessagePlan): Promise<GrantSource> {
    const { auth, oauth2 } = this.plan.config;
    const draft = await this.draft(this.scope, tokenRequest);
    if (oauth2) return operatorGrant(this.runtime, oauth2, draft.url, this.retry);
    const request = await this.encode(draft, tokenRequest.method);
    const grant = twoStepGrant(this.runtime, auth as NonNullable<typeof auth>, request, this.context.user);
    // A session cookie that comes with the token belongs with it.
    if (this.plan.config.cookies) await this.attachCookies(request, grant);
    return grant;
  }

  /** A 401 means that the request was not carried out, so it is safe to repeat once with a new token. */
  private async sendWithToken(request: HttpRequest, grant: GrantSource): Promise<HttpResponse> {
    const { auth, oauth2 } = this.plan.config;
    const { header, prefix, query } = (this.account?.placement ?? auth ?? oauth2) as Account['placement'];
    const attempt = async (refused?: string): Promise<HttpResponse> => {
      if (refused !== undefined || this.token === undefined)
        this.token = await this.runtime.use(tokenKeeper).accessToken(grant, refused);
      if (query) {
        const url = new URL(request.url);
        setQueryValue(url, query, this.token);
        return this.sendSigned({ ...request, url });
      }
      const headers = { ...request.headers, [header.toLowerCase()]: checkedHeader(header, prefix + this.token) };
      return this.sendSigned({ ...request, headers });
    };
    const response = await attempt();
    return response.status === 401 && response.url.origin === request.url.origin ? attempt(this.token) : response;
  }

  private async sendSigned(request: HttpRequest): Promise<HttpResponse> {
    const { signed, config } = this.plan;
    if (!signed || !config.sign) return this.runtime.use(net).request(request, this.context);
    const { secret_env, header = 'x-signature', query, encoding } = config.sign;
    const url = new URL(request.url);
    const scope = this.scope.with({
      method: request.method,
      url: url.href,
      body: Buffer.from(request.body ?? '').toString(),
      headers: request.headers,
    });
    const text = await scope.settle(() => signed.text(scope));
    const signature = createHmac('sha256', secretFromEnv(secret_env, this.runtime.secrets))
      .update(text)
      .digest(encoding);
    if (query) setQueryValue(url, query, signature);
    const headers = query ? request.headers : { ...request.headers, [header.toLowerCase()]: signature };
    return this.runtime.use(net).request({ ...request, url, headers }, this.context);
  }
}
