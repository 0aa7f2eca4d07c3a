import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { counted, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { stringifyJson } from '../../core/json.js';
import type { Arguments, ToolContext, ToolOutput } from '../../core/tool.js';
import { type HttpResponse, headerOf } from '../../engines/net/http.js';
import { type Block, plainText } from '../../engines/reader/block.js';
import type { Document } from '../../engines/reader/document.js';
import { isPdf, readDocument } from '../../engines/reader/formats.js';
import { Reader } from '../../engines/reader/reader.js';
import type { RequestPlan } from '../../engines/rest/plan.js';
import { Sender } from '../../engines/rest/send.js';
import type { Engine, Runtime } from '../../engines/runtime.js';
import { stateReader } from '../../engines/state.js';
import { Scope } from '../../engines/template/scope.js';
import type { Template } from '../../engines/template/template.js';
import type { Render } from '../../engines/template/tree.js';
import { endOfPart, flagsOf } from './wording.js';

export interface PdfPlan {
  request: RequestPlan;
  charsPerPage: number | undefined;
  password: Template | undefined;
  output: Render | undefined;
}

/** By the hash of the file and its password, so that turning a page does not parse the whole book again. */
const parsed: Engine<LRUCache<string, Document>> = () => new LRUCache({ max: 4, ttl: 10 * 60_000 });

async function documentOf(
  runtime: Runtime,
  response: HttpResponse,
  password: string,
  signal: AbortSignal,
): Promise<Document> {
  if (!isPdf(response)) {
    const message = `The reply is not a PDF (its type is given as ${headerOf(response, 'content-type') ?? 'nothing'}).`;
    throw new ToolError('bad_pdf', message, 'Check the address: it must lead to the file itself.');
  }
  const key = `${createHash('sha256').update(response.body).digest('hex')} ${password}`;
  const document =
    runtime.use(parsed).get(key) ?? (await readDocument(response, { password: password || undefined, signal }));
  runtime.use(parsed).set(key, document);
  return document;
}

function pagesOf({ text, blocks, pages = 0 }: Document, charsPerPage: number | undefined): string[] {
  if (!charsPerPage) {
    const byPage = Array.from({ length: pages }, (): Block[] => []);
    for (const block of blocks) byPage[(block.page ?? 0) - 1]?.push(block);
    return byPage.map((onPage) => plainText(onPage));
  }
  const parts: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = endOfPart(text, start, charsPerPage);
    parts.push(text.slice(start, end));
  }
  return parts;
}

export async function readPdfPage(
  plan: PdfPlan,
  runtime: Runtime,
  args: Arguments,
  context: ToolContext,
): Promise<ToolOutput> {
  const scope = Scope.of(args, stateReader(runtime.store, context));
  const sender = new Sender(runtime, plan.request, false, scope, context);
  const draft = await sender.draft();
  const password = await scope.settle(() => plan.password?.text(scope) ?? '');
  const reading = await new Reader(runtime, context).take(draft.url, async () => {
    const response = await sender.send(draft);
    const document = await documentOf(runtime, response, password, context.signal);
    return { url: response.url, status: response.status, method: 'http', document };
  });

  const pages = pagesOf(reading.document, plan.charsPerPage);
  const page = Number(args.page ?? 1);
  const text = pages[page - 1];
  if (text === undefined) {
    const message = `There is no page ${page}: the text has ${counted(pages.length, 'page')}.`;
    throw new ToolError('invalid_arguments', message, `Give a page from 1 to ${pages.length}.`);
  }
  const { title, pages: pdf_pages, url } = reading.source;
  const extracted = {
    page,
    total_pages: pages.length,
    text,
    next_page: page < pages.length ? page + 1 : null,
    pdf_pages,
    title,
  };
  const { output } = plan;
  const data = output ? await scope.settle(() => output(scope.with({ extracted })) ?? null) : extracted;
  return {
    content: [...flagsOf(reading), outside(typeof data === 'string' ? data : stringifyJson(data))],
    data,
    metadata: { url, pdf_pages },
  };
}
