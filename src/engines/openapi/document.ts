import { realpathSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { withDeadline } from '../../core/deadline.js';
import { ConfigMistake, explain } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { Runtime } from '../runtime.js';
import { parsePointer, valueAt } from '../values/pointer.js';
import { parseYaml, readYamlText, YamlFault } from '../yaml.js';

/** Any object of a document. Documents in the wild break their schema, so each reader checks what it takes. */
export type Node = Record<string, unknown>;

const DOWNLOAD_MS = 30_000;
const MAX_DOWNLOAD_BYTES = 64 * 1024 * 1024;
const MAX_FILES = 2000;
const MAX_REF_CHAIN = 32;
const OUTSIDE_REF = /\$ref["']?\s*:\s*(?:["'][^#]|[^\s"'#{])/;

export const nodeOf = (value: unknown): Node => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A part of the document that cannot be used. It takes out one operation at most. */
export class Unusable extends Error {}

/** @param resolve Makes a path absolute. */
export const specUrl = (spec: string, resolve: (path: string) => string): URL =>
  /^https?:\/\//i.test(spec) && URL.canParse(spec) ? new URL(spec) : pathToFileURL(resolve(spec));

async function download(url: URL, runtime: Runtime): Promise<string> {
  const [{ net }, { requireOk, textOf }] = await Promise.all([import('../net/net.js'), import('../net/response.js')]);
  const request = { url, trustedOrigin: url.origin, maxBytes: MAX_DOWNLOAD_BYTES };
  const response = await withDeadline(DOWNLOAD_MS, (deadline) => runtime.use(net).request(request, deadline));
  await requireOk(response);
  return textOf(response);
}

function parse(text: string): unknown {
  try {
    // Many times faster than the YAML parser, which then explains what is not JSON either.
    return JSON.parse(text);
  } catch {
    return parseYaml(text)[0];
  }
}

/** An OpenAPI 2, 3.0 or 3.1 document, with the files that it refers to. */
export class OpenApiDocument {
  readonly warnings = new Set<string>();
  /** By address. */
  private readonly files = new Map<string, unknown>();
  private readonly targets = new Map<string, unknown>();

  private constructor(readonly url: URL) {}

  /** Throws a `ConfigMistake` at `spec` if the document as a whole cannot be used. */
  static async load(url: URL, runtime: Runtime): Promise<OpenApiDocument> {
    const document = new OpenApiDocument(url);
    const name = document.isLocal ? fileURLToPath(url) : url.origin + url.pathname;
    try {
      await document.read(url, runtime);
    } catch (error) {
      const line = error instanceof YamlFault && error.line ? `:${error.line}` : '';
      throw new ConfigMistake(
        ['spec'],
        `${name}${line}: ${explain(error)}`,
        error instanceof YamlFault ? error.hint : '',
      );
    }
    if (!/^[23](?:\.|$)/.test(String(document.root.openapi ?? document.root.swagger))) {
      const hint = 'It needs `openapi: 3.x` or `swagger: "2.0"` at its top.';
      throw new ConfigMistake(['spec'], `${name} is not an OpenAPI 2 or 3 document.`, hint);
    }
    return document;
  }

  get root(): Node {
    return nodeOf(this.files.get(this.url.href));
  }

  get isLocal(): boolean {
    return this.url.protocol === 'file:';
  }

  get isSwagger(): boolean {
    return this.root.openapi === undefined;
  }

  /** The object itself, or the one that its `$ref` leads to. */
  resolve(value: unknown): Node {
    let node = nodeOf(value);
    for (let hops = 0; typeof node.$ref === 'string'; hops++) {
      const target = hops < MAX_REF_CHAIN ? this.targetOf(node.$ref) : undefined;
      if (target === undefined)
        throw new Unusable(`the reference ${node.$ref.replace(this.url.href, '')} leads nowhere`);
      node = nodeOf(target);
    }
    return node;
  }

  private targetOf(ref: string): unknown {
    if (!this.targets.has(ref)) {
      const [file, pointer = ''] = ref.split('#');
      const keys = parsePointer(
        pointer.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
      );
      this.targets.set(ref, valueAt(this.files.get(file || this.url.href), keys));
    }
    return this.targets.get(ref);
  }

  private async read(url: URL, runtime: Runtime): Promise<void> {
    const text = url.protocol === 'file:' ? readYamlText(fileURLToPath(url)) : await download(url, runtime);
    const content = parse(text);
    this.files.set(url.href, content);
    if (url === this.url && !OUTSIDE_REF.test(text)) return;
    for (const other of makeReferencesAbsolute(content, url)) {
      if (this.files.has(other)) continue;
      try {
        this.checkReach(new URL(other));
        await this.read(new URL(other), runtime);
      } catch (error) {
        this.files.set(other, undefined);
        this.warnings.add(`${other} was not read. ${explain(error)}`);
      }
    }
  }

  /** A document from elsewhere must not pull this machine's files, or its network's, into a tool's description. */
  private checkReach(other: URL): void {
    if (this.files.size >= MAX_FILES) throw new Error(`A document may span at most ${MAX_FILES} files.`);
    const { isLocal } = this;
    const isNear = isLocal
      ? other.protocol === 'file:' && realpathSync(other).startsWith(dirname(realpathSync(this.url)) + sep)
      : other.origin === this.url.origin;
    if (!isNear)
      throw new Error(`Only references within the document's own ${isLocal ? 'folder' : 'origin'} are followed.`);
  }
}

/** Returns the files that the references name. */
function makeReferencesAbsolute(content: unknown, base: URL): Set<string> {
  const files = new Set<string>();
  const waiting = new Set([content]);
  for (const node of waiting) {
    if (isRecord(node) && typeof node.$ref === 'string' && URL.canParse(node.$ref, base.href)) {
      const { href } = new URL(node.$ref, base);
      node.$ref = href;
      files.add(href.split('#')[0] as string);
    }
    for (const child of Object.values(node ?? {})) if (typeof child === 'object') waiting.add(child);
  }
  return files;
}
