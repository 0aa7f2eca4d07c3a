import { randomUUID } from 'node:crypto';
import { type Content, outside } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isRecord, parseExactJson, stringifyJson, toText } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { Arguments, ToolContext, ToolOutput } from '../../core/tool.js';
import type { Account } from '../../engines/connections/connections.js';
import type { Service } from '../../engines/connections/services.js';
import type { Extract } from '../../engines/extract/fields.js';
import { readPlain } from '../../engines/extract/plain-source.js';
import type { ReadSource } from '../../engines/extract/source.js';
import type { Surroundings } from '../../engines/extract/transforms.js';
import { fileBlock } from '../../engines/files/file-block.js';
import { type HttpResponse, headerOf } from '../../engines/net/http.js';
import { isBinary } from '../../engines/net/response.js';
import { Links } from '../../engines/rest/page-token.js';
import { type Listing, PartialListing, paginate } from '../../engines/rest/paginate.js';
import type { PagingStyle } from '../../engines/rest/paging-style.js';
import type { RequestPlan } from '../../engines/rest/plan.js';
import type { PaginationConfig } from '../../engines/rest/schema.js';
import { Sender } from '../../engines/rest/send.js';
import { refuseErrorInPlaceOfData } from '../../engines/rest/verdict.js';
import type { Runtime } from '../../engines/runtime.js';
import { stateReader } from '../../engines/state.js';
import { type LocalFile, readLocalFile } from '../../engines/template/local-file.js';
import { Scope } from '../../engines/template/scope.js';
import type { Render } from '../../engines/template/tree.js';
import { type Step, Steps } from './steps.js';

/** A `site_tool` config, compiled. */
export interface SitePlan {
  name: string;
  from: RequestPlan | Render<LocalFile>;
  isWrite: boolean;
  service: Service | undefined;
  steps: Step[] | undefined;
  forEach: Render | undefined;
  /** Whether a template may use `idempotency_key`. */
  needsKey: boolean;
  paging: { config: PaginationConfig; style: PagingStyle; usesStart: boolean } | undefined;
  read: ReadSource | 'json' | 'text' | undefined;
  extract: Extract<Record<string, unknown>> | undefined;
  output: Render | undefined;
}

const MAX_WARNINGS = 10;

/** Only outside the items: a cursor may be the last item's id, where no model would look for it. */
const showsToken = (value: unknown, token: string): boolean =>
  isRecord(value) ? Object.values(value).some((member) => showsToken(member, token)) : value === token;

/** A write whose reply cannot be used has still happened, and its error says so. */
async function usingReply<T>({ status }: HttpResponse, wasWrite: boolean, use: () => Promise<T>): Promise<T> {
  try {
    return await use();
  } catch (error) {
    if (!wasWrite) throw error;
    const { code, extras } = error instanceof ToolError ? error : { code: 'tool_failed', extras: undefined };
    const message = `The service took the request (HTTP ${status}), but its reply cannot be used. ${messageOf(error)}`;
    throw new ToolError(code, message, 'Do not repeat it before you have checked its effect.', extras);
  }
}

/** One call of a `site_tool`. */
class SiteCall implements Surroundings {
  base: URL | undefined;
  mayBeEmpty = false;
  private scope: Scope;
  private account: Account | undefined;
  private warnings: Map<string, number> | undefined;
  private files: VisualBlock[] | undefined;
  /** The last one read. */
  private response: HttpResponse | undefined;

  constructor(
    private readonly plan: SitePlan,
    private readonly runtime: Runtime,
    private readonly args: Arguments,
    private readonly context: ToolContext,
  ) {
    this.scope = Scope.of(args, stateReader(runtime.store, context));
  }

  readonly warn = (message: string): void => {
    this.warnings ??= new Map();
    this.warnings.set(message, (this.warnings.get(message) ?? 0) + 1);
  };

  async run(): Promise<ToolOutput> {
    const { service, needsKey, steps, forEach } = this.plan;
    if (needsKey) this.scope = this.scope.with({ idempotency_key: this.args.idempotency_key ?? randomUUID() });
    if (service) {
      const { connections } = await import('../../engines/connections/connections.js');
      this.account = await this.runtime.use(connections).open(service, this.context.user);
      this.scope = this.scope.with({ connection: this.account.values });
    }
    return steps || forEach ? this.runSteps() : this.runRequest();
  }

  private async runSteps(): Promise<ToolOutput> {
    const { name, from, isWrite, steps = [], forEach, extract } = this.plan;
    const done = new Steps(async (step, scope) => {
      const sender = new Sender(this.runtime, step.request, step.isWrite, scope, this.context, this.account);
      const response = await sender.send(await sender.draft());
      return usingReply(response, step.isWrite, async () => {
        const value = await (step.request === from ? this.read(response) : readPlain(response, undefined));
        return step.extract ? scope.settle(() => step.extract?.(value, scope, this)) : value;
      });
    });
    this.scope = this.scope.with({ steps: done.values });
    try {
      for (const step of steps) done.values[step.name] = await done.run(step, this.scope);
      if (!forEach || typeof from === 'function') return await this.runRequest();
      const each = { name, request: from, isWrite, when: undefined, forEach, extract };
      return await this.present(await done.run(each, this.scope), outside);
    } catch (error) {
      throw done.withWhatWasDone(error);
    }
  }

  private async runRequest(): Promise<ToolOutput> {
    const { from, paging, isWrite } = this.plan;
    if (typeof from === 'function') return this.present(await this.readFile(from), (text) => text);
    const sender = new Sender(this.runtime, from, isWrite, this.scope, this.context, this.account);
    if (paging) return this.list(sender, paging);

    const response = await sender.send(await sender.draft());
    if (response.status >= 300) return this.redirectOf(response);
    return usingReply(response, isWrite, async () => this.present(await this.read(response), outside));
  }

  private readonly read = (response: HttpResponse, isLaterPage = false): Promise<unknown> => {
    const { read } = this.plan;
    this.base = response.url;
    this.response = response;
    // Numbered pages end with an empty one. A page that a link or a token promised should have records.
    this.mayBeEmpty = isLaterPage && /^(?:page|offset)$/.test(this.plan.paging?.style.name ?? '');
    if (typeof read === 'function') return read(response, this);
    return read === undefined && isBinary(response) ? this.save(response) : readPlain(response, read);
  };

  private async save(response: HttpResponse): Promise<unknown> {
    const { saveReply } = await import('../../engines/rest/download.js');
    const file = await saveReply(response, this.runtime, this.context.session);
    const block = await fileBlock(file.path, file.mime_type);
    this.files = [...(this.files ?? []), block];
    return { saved_file: file };
  }

  private redirectOf(response: HttpResponse): ToolOutput {
    const data = { status: response.status, location: headerOf(response, 'location') ?? null };
    const error = {
      code: 'http_error',
      message: `The reply is a redirect (HTTP ${data.status}), which this tool does not follow.`,
      hint: 'Its target is below.',
    };
    return { error, data, content: [`Error: ${error.message} ${error.hint}`, outside(stringifyJson(data))] };
  }

  private async readFile(render: Render<LocalFile>): Promise<unknown> {
    const file = await this.scope.settle(() => render(this.scope));
    const bytes = await readLocalFile(file);
    try {
      return parseExactJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    } catch (error) {
      throw new ToolError(
        'bad_file',
        `${file.path} cannot be read as JSON: ${messageOf(error)}.`,
        'Mend the file, and save it as UTF-8.',
      );
    }
  }

  private async list(sender: Sender, paging: NonNullable<SitePlan['paging']>): Promise<ToolOutput> {
    const { runtime, context, scope, read, warn } = this;
    const links = new Links(
      runtime.store.collection({ user: context.user }, 'page-links', context.agent, this.plan.name),
      runtime.vault,
    );
    try {
      const listing = await paginate(
        { ...paging, sender, scope, links, call: context, read, warn },
        toText(this.args.page_token) || undefined,
      );
      return await this.present(listing, outside, listing.page_info);
    } catch (error) {
      if (!(error instanceof PartialListing)) throw error;
      const { content, data } = await this.present(error.listing, outside, error.listing.page_info);
      throw new ToolError(error.code, error.message, error.hint, { detail: content, data });
    }
  }

  private warningList(): string[] {
    const all = [...(this.warnings ?? [])].map(([message, times]) =>
      times > 1 ? `${message} (${times} times)` : message,
    );
    return all.length > MAX_WARNINGS ? [...all.slice(0, MAX_WARNINGS), `and ${all.length - MAX_WARNINGS} more`] : all;
  }

  private shape(source: unknown): { value: unknown; warnings: string[] } {
    const { extract, output, forEach } = this.plan;
    const before = this.warnings && new Map(this.warnings);
    const fields = extract && !forEach ? extract(source, this.scope, this) : source;
    const warnings = this.warningList();
    const foundNothing =
      fields !== source && warnings.length > 0 && Object.values(fields as object).every((field) => field === null);
    if (foundNothing && this.response) refuseErrorInPlaceOfData(this.response);
    // Rendering may run again once it has read state, and must not count its warnings twice.
    this.warnings = before;
    const extracted = warnings.length > 0 && isRecord(fields) ? { ...fields, _warnings: warnings } : fields;
    if (!output) return { value: extracted, warnings };
    const response = this.args.response ?? { status: this.response?.status, headers: this.response?.headers };
    return { value: output(this.scope.with({ extracted, response })) ?? null, warnings };
  }

  /** What `output` left out but the model must know, such as warnings and the way to the next page, follows the value. */
  private async present(
    source: unknown,
    mark: (text: string) => Content,
    pageInfo?: Listing['page_info'],
  ): Promise<ToolOutput> {
    const { value, warnings } = await this.scope.settle(() => this.shape(source));
    const text = typeof value === 'string' ? value : stringifyJson(value);
    const lines = [value === null ? '' : text];
    if (warnings[0] !== undefined && !text.includes(JSON.stringify(warnings[0]).slice(1, -1)))
      lines.push(`Warnings: ${warnings.join('; ')}`);
    if (pageInfo?.next_token && !showsToken(value, pageInfo.next_token))
      lines.push(`There is more: call again with page_token ${JSON.stringify(pageInfo.next_token)}.`);
    const said = lines.join('\n').trim();
    const status = this.response?.status;
    const content = said === '' ? `${status ? `HTTP ${status}, with no` : 'No'} content.` : mark(said);
    const metadata: Record<string, unknown> = status ? { status } : {};
    if (pageInfo) metadata.page_info = pageInfo;
    if (warnings.length > 0) metadata.warnings = warnings;
    return { content, data: value, visual: this.files, metadata };
  }
}

export function runSite(plan: SitePlan, runtime: Runtime, args: Arguments, context: ToolContext): Promise<ToolOutput> {
  return new SiteCall(plan, runtime, args, context).run();
}
