import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6, type Socket } from 'node:net';
import type { Protocol } from 'devtools-protocol';
import { getProxyForUrl } from 'proxy-from-env';
import {
  bareHost,
  checkResolved,
  guardedLookup,
  parseHostPattern,
  type Reach,
  reachOf,
} from '../net/address-policy.js';
import { proxyVariables } from '../net/proxy-variables.js';
import type { Runtime } from '../runtime.js';
import { ignore } from './cdp.js';

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const GRANTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
const REFUSED = Buffer.from([5, 2, 0, 1, 0, 0, 0, 0, 0, 0]);
const MAX_REMEMBERED = 500;

const endpointOf = (url: URL): string =>
  `${url.hostname}:${url.port || (/^(?:https|wss):$/.test(url.protocol) ? 443 : 80)}`;

/**
 * The address policy of a browser context. It is the context's SOCKS5 proxy, so every connection is judged
 * at the address it really goes to, whether a redirect, a script, a worker or a WebSocket asked for it.
 */
export class Gate {
  private readonly server = createServer({ noDelay: true }, (client) => this.greet(client)).unref();
  private readonly clients = new Set<Socket>();
  private readonly failures = new Map<string, Error>();
  private readonly trusted = new Set<string>();
  private readonly hasProxy = proxyVariables().length > 0;

  constructor(private readonly runtime: Runtime) {}

  /** Resolves to the value of Chromium's proxy setting. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `socks5://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Lets this context reach an origin that the operator wrote in its tool's config. */
  trust(url: URL): void {
    this.trusted.add(endpointOf(url));
  }

  /** Throws if the address alone shows that it may not be opened. */
  reachOf(url: URL): Reach {
    return reachOf(url, this.runtime.settings.network, this.trusted.has(endpointOf(url)) ? url.origin : undefined);
  }

  /**
   * Under `only_hosts`, what a page can be refused within the browser, which spares a connection to here for each of its trackers.
   * The patterns let more through than the policy does, and so decide nothing.
   */
  blockPatterns(): Protocol.Network.BlockPattern[] {
    const { only_hosts } = this.runtime.settings.network;
    if (only_hosts.length === 0) return [];
    const names = [...only_hosts, ...this.trusted].map((host) => parseHostPattern(host).name.replaceAll(':', '\\:'));
    return [
      ...names.map((name) => ({ urlPattern: `*://${name.startsWith('[') ? name : `*${name}*`}:*/*`, block: false })),
      { urlPattern: 'http{s}?://*:*/*', block: true },
    ];
  }

  /** The check for a browser whose connections do not pass through here. */
  async check(url: URL): Promise<void> {
    try {
      await checkResolved(url, this.reachOf(url));
    } catch (error) {
      this.remember(url, error as Error);
      throw error;
    }
  }

  /** Why the last connection to this address failed. The browser itself knows only that its proxy said no. */
  failureOf(url: string): Error | undefined {
    if (!/^(?:http|ws)/.test(url) || !URL.canParse(url)) return undefined;
    const address = new URL(url.replace(/^ws/, 'http'));
    try {
      this.reachOf(address);
    } catch (refusal) {
      return refusal as Error;
    }
    return this.failures.get(endpointOf(address));
  }

  close(): void {
    this.server.close();
    for (const client of this.clients) client.destroy();
  }

  private remember(url: URL, error: Error): void {
    if (this.failures.size >= MAX_REMEMBERED) this.failures.clear();
    this.failures.set(endpointOf(url), error);
  }

  private greet(client: Socket): void {
    this.clients.add(client);
    client.unref().on('error', ignore);
    client.on('close', () => this.clients.delete(client));
    // Chromium sends each of its two messages in one piece, and always names the host as text.
    client.once('data', () => {
      client.write(NO_AUTHENTICATION);
      client.once('data', (request: Buffer) => {
        const length = request[4] ?? 0;
        if (request[1] !== 1 || request[3] !== 3 || request.length !== length + 7) return void client.end(REFUSED);
        void this.open(client.pause(), request.toString('latin1', 5, 5 + length), request.readUInt16BE(5 + length));
      });
    });
  }

  private async open(client: Socket, host: string, port: number): Promise<void> {
    const address = `${port === 443 ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
    if (!URL.canParse(address)) return void client.end(REFUSED);
    const url = new URL(address);
    try {
      const reach = this.reachOf(url);
      this.failures.delete(endpointOf(url));
      if (
        this.hasProxy &&
        (getProxyForUrl(`http://${endpointOf(url)}`) || getProxyForUrl(`https://${endpointOf(url)}`))
      ) {
        await checkResolved(url, reach);
        const { relay } = await import('./upstream-proxy.js');
        client.write(GRANTED);
        return await relay(client, endpointOf(url), () => this.dial(client, url, port, reach));
      }
      const server = await this.dial(client, url, port, reach);
      client.write(GRANTED);
      client.pipe(server).pipe(client);
    } catch (error) {
      this.remember(url, error as Error);
      client.resume().end(REFUSED);
    }
  }

  private async dial(client: Socket, url: URL, port: number, reach: Reach): Promise<Socket> {
    const host = bareHost(url);
    const server = connect({ host, port, noDelay: true, lookup: guardedLookup(reach) }).unref();
    client.on('close', () => server.destroy());
    await once(server, 'connect');
    return server.on('error', () => client.destroy());
  }
}
