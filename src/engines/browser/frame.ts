import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import { lazy } from '../../core/lazy.js';
import { packagePath } from '../package.js';
import { CdpError, type CdpSession, ignore, type Send } from './cdp.js';
import type { BrowserPageApi } from './page-types.js';
import type { PageElement } from './refs.js';
import type { Tab } from './tab.js';

/** A page script, `NAME.entry.ts`, which calls `expose(NAME, api)`. The type parameter is that of `api`. */
export interface PageBundle<Api> {
  name: string;
  api?: Api;
}

type Params<Api, Name extends keyof Api> = Api[Name] extends (...args: infer Given) => unknown ? Given : never;
type Result<Api, Name extends keyof Api> = Api[Name] extends (...args: never) => infer Value ? Awaited<Value> : never;

const OWN_BUNDLE: PageBundle<BrowserPageApi> = { name: 'browser' };
const CLICK_EVENTS = new Set(['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'dblclick']);
const MAX_NEW_LISTENERS = 3000;

let lastSerial = 0;

const sources = new Map<string, string>();

export function assetSource(name: string): string {
  const source = sources.get(name) ?? readFileSync(packagePath('dist/assets', `${name}.js`), 'utf8');
  sources.set(name, source);
  return source;
}

export function resultOf({
  result,
  exceptionDetails,
}: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const { exception, text } = exceptionDetails;
  throw new Error(exception?.description?.split('\n    at ')[0] ?? String(exception?.value ?? text));
}

/**
 * One document in one frame, seen from our isolated world. When the frame navigates it gets a new `Frame`,
 * and this one is gone for good: so an id can never come to mean an element of another document.
 */
export class Frame {
  /** Tells this document from every other. */
  readonly serial = ++lastSerial;
  isGone = false;
  /** It shows the browser's error page. */
  isUnreachable = false;
  /** The `iframe` that shows this frame, known once its parent has been scanned. */
  owner: PageElement | undefined;
  private world: Promise<number> | undefined;
  private readonly bundles = new Map<string, Promise<string>>();
  private readonly refs = new Map<number, string>();
  private readonly childIds = new Map<number, string | undefined>();
  private readonly adopted = new Set<number>();

  constructor(
    readonly tab: Tab,
    readonly session: CdpSession,
    readonly id: string,
    public url: string,
    readonly parentId?: string,
  ) {}

  /** Whether our script has been put into this document. */
  get isEntered(): boolean {
    return this.world !== undefined;
  }

  /** Fails, rather than waits, if a dialog opens, the call ends or the page hangs. */
  readonly send: Send = (method, ...params) =>
    this.isGone
      ? Promise.reject(new CdpError('The page has changed.'))
      : this.tab.guard(() => this.session.send(method, ...params));

  /** Calls a function of a page script, with JSON values both ways. */
  async call<Api, Name extends keyof Api & string>(
    bundle: PageBundle<Api>,
    name: Name,
    ...args: Params<Api, Name>
  ): Promise<Result<Api, Name>> {
    // One string crosses the protocol many times faster than the same value as objects.
    const functionDeclaration = `async function(...args){return JSON.stringify(await this.${name}(...args))}`;
    const { value } = await this.invoke(bundle.name, {
      functionDeclaration,
      arguments: args.map((value) => ({ value })),
      awaitPromise: true,
    });
    return value === undefined ? value : JSON.parse(value);
  }

  /** Calls a function of the engine's own page script. */
  page<Name extends keyof BrowserPageApi>(
    name: Name,
    ...args: Params<BrowserPageApi, Name>
  ): Promise<Result<BrowserPageApi, Name>> {
    return this.call(OWN_BUNDLE, name, ...args);
  }

  /** The ref by which the model knows an element of this document. */
  refOf(id: number): string {
    const ref = this.refs.get(id) ?? this.tab.context.refs.add({ frame: this, id });
    this.refs.set(id, ref);
    return ref;
  }

  /** The element's ref, if it has been shown. */
  shownRef(id: number): string | undefined {
    return this.refs.get(id);
  }

  /** The protocol's handle of an element. Undefined if it has gone. */
  async objectIdOf(id: number): Promise<string | undefined> {
    return (await this.withHandles('element', [{ value: id }])).objectId;
  }

  async idOfNode(backendNodeId: number): Promise<number> {
    const objectId = await this.resolve(backendNodeId);
    return (await this.withHandles('identify', [{ objectId }])).value;
  }

  /** The frame that an `iframe` of this document shows. */
  async childAt(id: number): Promise<Frame | undefined> {
    if (!this.childIds.get(id)) {
      const objectId = await this.objectIdOf(id);
      this.childIds.set(id, objectId && (await this.send('DOM.describeNode', { objectId })).node.frameId);
    }
    const child = this.tab.frames.byId(this.childIds.get(id) ?? '');
    if (child) child.owner = { frame: this, id };
    return child;
  }

  /** Puts our script into a new document while that still waits for its own. */
  prepare(): void {
    this.documentInPageWorld().catch(ignore);
  }

  /** Tells the page script what only the debugger can see: closed shadow roots, and elements that listen for clicks. */
  async discover(isBrief = false): Promise<void> {
    for (let nodes = (await Promise.all([this.closedRoots(isBrief), this.listeners()])).flat(); nodes.length > 0; ) {
      const found = await Promise.all(nodes.map((node) => this.resolve(node).catch(ignore)));
      const handles = found.flatMap((objectId) => (objectId ? [{ objectId }] : []));
      const { value: hasNewRoot } = await this.withHandles('adopt', handles);
      this.session.post('Runtime.releaseObjectGroup', { objectGroup: `nodes-${this.serial}` });
      for (const node of nodes) this.adopted.add(node);
      nodes = hasNewRoot ? await this.closedRoots(isBrief) : [];
    }
  }

  end(): void {
    this.isGone = true;
    this.tab.context.refs.forget(this.refs.values());
  }

  /** Calls a function of the engine's own page script that takes or gives nodes, which JSON cannot carry. */
  private withHandles(
    name: keyof BrowserPageApi,
    given: Protocol.Runtime.CallArgument[],
    options: Partial<Protocol.Runtime.CallFunctionOnRequest> = {},
  ): Promise<Protocol.Runtime.RemoteObject> {
    const functionDeclaration = `function(...args){return this.${name}(...args)}`;
    return this.invoke(OWN_BUNDLE.name, { ...options, functionDeclaration, arguments: given });
  }

  private async closedRoots(isBrief: boolean): Promise<number[]> {
    const { deepSerializedValue } = await this.withHandles('possibleHosts', [{ value: isBrief }], {
      objectGroup: `nodes-${this.serial}`,
      serializationOptions: {
        serialization: 'deep',
        maxDepth: 2,
        additionalParameters: { maxNodeDepth: 0, includeShadowTree: 'none' },
      },
    });
    const hosts: { value?: { shadowRoot?: { value?: { backendNodeId: number } } } }[] =
      deepSerializedValue?.value ?? [];
    return hosts
      .flatMap(({ value }) => value?.shadowRoot?.value?.backendNodeId ?? [])
      .filter((node) => !this.adopted.has(node));
  }

  /** Asked for the page's listeners through a handle of another world, Chromium corrupts its heap and the tab crashes soon after. */
  private readonly documentInPageWorld = lazy(async (): Promise<string | undefined> => {
    const { objectId } = await this.withHandles('document', []);
    const { backendNodeId } = (await this.send('DOM.describeNode', { objectId })).node;
    return (await this.send('DOM.resolveNode', { backendNodeId })).object.objectId;
  });

  private async listeners(): Promise<number[]> {
    const { listeners } = await this.send('DOMDebugger.getEventListeners', {
      objectId: (await this.documentInPageWorld()) ?? '',
      depth: -1,
      pierce: true,
    });
    const nodes = listeners.flatMap(({ type, backendNodeId: node }) =>
      node && CLICK_EVENTS.has(type) && !this.adopted.has(node) ? [node] : [],
    );
    return [...new Set(nodes)].slice(0, MAX_NEW_LISTENERS);
  }

  private async resolve(backendNodeId: number): Promise<string | undefined> {
    const executionContextId = await this.enter();
    return (
      await this.send('DOM.resolveNode', { backendNodeId, executionContextId, objectGroup: `nodes-${this.serial}` })
    ).object.objectId;
  }

  private enter(): Promise<number> {
    this.world ??= this.send('Page.createIsolatedWorld', { frameId: this.id, worldName: 'toolrig' }).then(
      ({ executionContextId }) => executionContextId,
      (error) => {
        this.world = undefined;
        throw error;
      },
    );
    return this.world;
  }

  private async load(name: string): Promise<string> {
    try {
      const expression = `${assetSource(name)};toolrig.bundles.${name}`;
      return (
        resultOf(await this.send('Runtime.evaluate', { expression, contextId: await this.enter() })).objectId ?? ''
      );
    } catch (error) {
      this.bundles.delete(name);
      throw error;
    }
  }

  private async invoke(
    bundle: string,
    call: Omit<Protocol.Runtime.CallFunctionOnRequest, 'objectId'>,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const loaded = this.bundles.get(bundle) ?? this.load(bundle);
    this.bundles.set(bundle, loaded);
    return resultOf(await this.send('Runtime.callFunctionOn', { ...call, objectId: await loaded }));
  }
}
