import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/client';
import { digest } from '../../core/digest.js';
import { explain } from '../../core/errors.js';
import { SESSION_IDLE_MS } from '../../core/session.js';
import { type Collection, SHARED } from '../../core/store.js';
import type { Arguments, ToolContext } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import type { Link } from './link.js';

export type ServerSpec = { name: string; startTimeoutMs: number } & (
  | { command: string; args: string[]; env: Record<string, string>; cwd: string }
  | { url: string; headers: Record<string, string>; isSse: boolean }
);

interface OpenLink {
  link: Promise<Link>;
  usedAt: number;
}

const LISTING_TTL_MS = 24 * 60 * 60_000;
/** Clients give a server as little as 10 s to list its tools. */
const HOLDS_UP_START_MS = 7000;
const SWEEP_MS = 60_000;
/** Whose link it is until the first user calls. No user has an empty name. */
const NOBODY = '';

/** When each file that the command names was last changed, so that an edited server is asked for its tools again. */
function fileTimes(spec: ServerSpec): (number | undefined)[] {
  if ('url' in spec) return [];
  return [spec.command, ...spec.args].map((word) => {
    try {
      const stats = statSync(resolve(spec.cwd, word));
      return stats.isFile() ? stats.mtimeMs : undefined;
    } catch {
      return undefined;
    }
  });
}

/** One configured server. Each user gets a connection of their own, since a server may keep state between calls. */
class McpServer {
  private readonly links = new Map<string, OpenLink>();
  private readonly listings: Collection<McpTool[]>;
  private readonly closed = new AbortController();
  private listed: McpTool[] | undefined;
  private isLate = false;

  constructor(
    private readonly spec: ServerSpec,
    private readonly runtime: Runtime,
  ) {
    this.listings = runtime.store.collection(SHARED, 'mcp_listings');
  }

  /** Undefined while a slow server would hold up all other tools. The config is loaded again once it has answered. */
  async toolsInTime(): Promise<McpTool[] | undefined> {
    if (this.isLate) return undefined;
    const tools = this.tools();
    if (!this.runtime.isLive) return tools;
    const inTime = await Promise.race([tools, sleep(HOLDS_UP_START_MS, undefined, { ref: false })]);
    if (!inTime) void this.joinLate(tools);
    return inTime;
  }

  async call(name: string, args: Arguments, context: ToolContext, isWrite: boolean): Promise<CallToolResult> {
    const attempt = async (): Promise<CallToolResult> => {
      const link = await this.linkOf(context.user);
      context.signal.throwIfAborted();
      return link.call(name, args, context, isWrite);
    };
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof (await import('./link.js')).SessionLost)) throw error;
      await this.drop(context.user);
      return attempt();
    }
  }

  /** A remote server that was down when the config loaded brings its tools once it is up. */
  async retryListing(): Promise<void> {
    if (this.listed || !('url' in this.spec) || this.links.size > 0) return;
    await this.tools().then(this.runtime.requestReload, () => undefined);
  }

  async closeIdle(): Promise<void> {
    for (const [user, { link, usedAt }] of this.links) {
      const isIdle = Date.now() - usedAt > (user === NOBODY ? SWEEP_MS : SESSION_IDLE_MS);
      if (isIdle && !(await link.catch(() => undefined))?.isBusy) await this.drop(user);
    }
  }

  async close(): Promise<void> {
    this.closed.abort();
    await Promise.all([...this.links.keys()].map((user) => this.drop(user)));
  }

  /** A program is started for this only if its list is not remembered. */
  private async tools(): Promise<McpTool[]> {
    if ('command' in this.spec) this.listed ??= await this.listings.get(this.listingKey);
    return this.listed ?? this.readTools(await this.linkOf(NOBODY));
  }

  private async joinLate(tools: Promise<McpTool[]>): Promise<void> {
    this.isLate = true;
    try {
      await tools;
      this.runtime.requestReload();
    } catch (error) {
      if (!this.closed.signal.aborted) this.runtime.warn(explain(error));
    }
    this.isLate = false;
  }

  private get listingKey(): string {
    return digest(this.spec, fileTimes(this.spec));
  }

  private async drop(user: string): Promise<void> {
    const open = this.links.get(user);
    this.links.delete(user);
    await open?.link.then((link) => link.close()).catch(() => undefined);
  }

  private linkOf(user: string): Promise<Link> {
    const open = this.links.get(user) ?? this.links.get(NOBODY) ?? this.start();
    if (this.links.get(NOBODY) === open) this.links.delete(NOBODY);
    this.links.set(user, open);
    open.usedAt = Date.now();
    return open.link;
  }

  private start(): OpenLink {
    const forget = (): void => {
      for (const [user, other] of this.links) if (other === open) this.links.delete(user);
    };
    const connect = async (): Promise<Link> => {
      const { Link } = await import('./link.js');
      const link: Link = new Link(
        this.spec,
        this.runtime,
        {
          onClose: forget,
          onToolsChanged: () => this.relist(link),
        },
        this.closed.signal,
      );
      await link.open();
      if (this.listed) await this.relist(link);
      return link;
    };
    const open: OpenLink = { link: connect(), usedAt: Date.now() };
    open.link.catch(forget);
    return open;
  }

  private async readTools(link: Link): Promise<McpTool[]> {
    const tools = await link.tools();
    this.listed = tools;
    if ('command' in this.spec) await this.listings.set(this.listingKey, tools, { ttlMs: LISTING_TTL_MS });
    return tools;
  }

  private async relist(link: Link): Promise<void> {
    const before = this.listed;
    try {
      const tools = await this.readTools(link);
      if (before && digest(tools) !== digest(before)) this.runtime.requestReload();
    } catch (error) {
      if (link.isOpen) this.runtime.warn(explain(error));
    }
  }
}

/** The servers of a toolkit. One whose config is unchanged stays connected across a reload. */
class McpServerPool {
  private readonly servers = new Map<string, McpServer>();
  /** By name. A server whose entry has since changed is not tried again. */
  private readonly newest = new Map<string, McpServer>();
  private readonly sweeper = setInterval(() => {
    for (const server of this.servers.values()) void server.closeIdle();
    for (const server of this.newest.values()) void server.retryListing();
  }, SWEEP_MS).unref();

  constructor(private readonly runtime: Runtime) {}

  serverFor(spec: ServerSpec): McpServer {
    const identity = digest(spec);
    const server = this.servers.get(identity) ?? new McpServer(spec, this.runtime);
    this.servers.set(identity, server);
    this.newest.set(spec.name, server);
    return server;
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.servers.values()].map((server) => server.close()));
  }
}

export const mcpServers: Engine<McpServerPool> = (runtime) => new McpServerPool(runtime);
