import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { clip } from '../../core/content.js';
import { withDeadline } from '../../core/deadline.js';
import { digest } from '../../core/digest.js';
import { explain, ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { type Collection, SHARED } from '../../core/store.js';
import type { ToolContext } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import { checkedValues, connections, notConnected } from './connections.js';
import { type Consent, clientOf, consentUrl, tradeCode } from './oauth.js';
import { ConnectPages } from './pages.js';
import { servedAt } from './served-at.js';
import { type Service, serviceNamed } from './services.js';

/** An attempt to connect. It lives in the store, so that any replica can serve its next page. */
interface Attempt {
  user: string;
  service: string;
  origin: string;
  isOpened?: boolean;
  outcome?: { failure?: string };
}

type Given = Record<string, string | undefined>;

/** Providers match the redirect address exactly, so the port is the same each time unless it is taken. */
const USUAL_PORT = 8751;
const LINK_TTL_MS = 10 * 60_000;
/** A client that accepts a link and does not open it must not hold the call. */
const OPENED_WITHIN_MS = 4000;
const POLL_MS = 150;
const TRADE_MS = 30_000;

const unguessable = (): string => randomBytes(32).toString('base64url');

const expired = (): ToolError =>
  new ToolError('link_expired', 'This link has been used or has expired.', 'Start connecting again.');

/** Links by which a person connects a service in their browser. Each works once, for one user, for ten minutes. */
class ConnectLinks {
  readonly pages = new ConnectPages(this);
  private readonly attempts: Collection<string>;
  private readonly consents: Collection<string>;
  private server: Server | undefined;
  private readonly ownOrigin = lazy(() => this.listen(USUAL_PORT).catch(() => this.listen(0)));

  constructor(private readonly runtime: Runtime) {
    this.attempts = runtime.store.collection(SHARED, 'connect-attempts');
    this.consents = runtime.store.collection(SHARED, 'connect-consents');
  }

  /** Serves the pages on a loopback port, and returns their origin. */
  async listen(port: number): Promise<string> {
    const { createServer } = await import('node:http');
    const server = createServer(async (request, response) => {
      if (!(await this.pages.serve(request, response))) response.writeHead(404).end();
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    this.server = server.unref();
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async create(user: string, service: Service): Promise<{ ticket: string; url: string }> {
    const ticket = unguessable();
    const origin = this.runtime.use(servedAt).origin ?? (await this.ownOrigin());
    await this.write(ticket, { user, service: service.name, origin });
    return { ticket, url: `${origin}/connect/${ticket}` };
  }

  /** Throws if the caller has no connection and, where their client can open a page, makes none there. */
  async require(service: Service, context: ToolContext): Promise<void> {
    const isConnected = (): Promise<boolean> => this.runtime.use(connections).isConnected(context.user, service);
    if (await isConnected()) return;
    const link = lazy(() => this.create(context.user, service));
    const failure = await context.visit({
      message: `Connect your ${service.title} account.`,
      url: async () => (await link()).url,
      outcome: async (signal, accepted) => this.failureOf((await link()).ticket, signal, accepted),
    });
    if (!(await isConnected()))
      throw notConnected(service, `${service.title} is not connected. ${failure ?? ''}`.trim());
  }

  /** Waits for the attempt to end, and gives the reason if it failed. Once `accepted` has resolved, the link must soon be opened. */
  async failureOf(ticket: string, signal: AbortSignal, accepted?: Promise<unknown>): Promise<string | undefined> {
    let openBy = Number.POSITIVE_INFINITY;
    void accepted?.then(() => {
      openBy = Date.now() + OPENED_WITHIN_MS;
    });
    for (;;) {
      const attempt = await this.read(ticket);
      if (!attempt) return 'The link expired.';
      if (attempt.outcome) return attempt.outcome.failure;
      if (!attempt.isOpened && Date.now() > openBy) return 'The user has been given a link to connect it.';
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  async open(ticket: string): Promise<{ user: string; service: Service; origin: string }> {
    const attempt = await this.read(ticket);
    if (!attempt || attempt.outcome) throw expired();
    if (!attempt.isOpened) await this.write(ticket, { ...attempt, isOpened: true });
    return { ...attempt, service: serviceNamed(attempt.service, this.runtime.settings) };
  }

  async takeKey(ticket: string, key: string, given: Given): Promise<void> {
    const { user, service } = await this.open(ticket);
    await this.runtime.use(connections).saveKey(user, service, key, checkedValues(service, given));
    await this.end(ticket);
  }

  /** The address of the provider's consent page. */
  async beginConsent(ticket: string, given: Given): Promise<string> {
    const { service, origin } = await this.open(ticket);
    const client = clientOf(service);
    if (!client) throw new ToolError('invalid_arguments', 'No key was given.', 'Paste one.');
    const values = checkedValues(service, given);
    const consent: Consent = { client, values, redirectUri: `${origin}/connect/callback`, verifier: unguessable() };
    const state = unguessable();
    await this.consents.set(digest(state), this.runtime.vault.seal({ ticket, consent }), { ttlMs: LINK_TTL_MS });
    return consentUrl(service, consent, state, this.runtime);
  }

  /** Takes the query with which the provider sent the user back. */
  async endConsent(query: URLSearchParams): Promise<Service> {
    const { runtime } = this;
    const key = digest(query.get('state') ?? '');
    const sealed = await this.consents.get(key);
    // Only the request that deletes the state goes on, so it works once.
    if (sealed === undefined || !(await this.consents.delete(key))) throw expired();
    const { ticket, consent } = runtime.vault.open<{ ticket: string; consent: Consent }>(sealed);
    const { user, service } = await this.open(ticket);
    try {
      const code = query.get('code');
      if (!code) {
        const reason = clip((query.get('error') ?? 'no code').replace(/[^\w ]/g, ''), 60);
        throw new ToolError('auth_failed', `${service.title} did not give access (${reason}).`, '');
      }
      const grant = await withDeadline(TRADE_MS, (deadline) => tradeCode(service, consent, code, runtime, deadline));
      await runtime.use(connections).save(user, service, grant, consent);
    } catch (error) {
      await this.end(ticket, runtime.secrets.redact(explain(error)));
      throw error;
    }
    await this.end(ticket);
    return service;
  }

  async close(): Promise<void> {
    await this.pages.settled();
    this.server?.close();
    this.server?.closeAllConnections();
  }

  private async read(ticket: string): Promise<Attempt | undefined> {
    const sealed = await this.attempts.get(digest(ticket));
    return sealed === undefined ? undefined : this.runtime.vault.open(sealed);
  }

  private write(ticket: string, attempt: Attempt): Promise<void> {
    return this.attempts.set(digest(ticket), this.runtime.vault.seal(attempt), { ttlMs: LINK_TTL_MS });
  }

  private async end(ticket: string, failure?: string): Promise<void> {
    const attempt = await this.read(ticket);
    if (attempt) await this.write(ticket, { ...attempt, outcome: { failure } });
  }
}

export const connectLinks: Engine<ConnectLinks> = (runtime) => new ConnectLinks(runtime);
