import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { clip, outside, type Segment } from '../../core/content.js';
import { codeOf, ToolError } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { Arguments, ToolContext, ToolOutput } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import { act, type Outcome } from '../../engines/browser/action.js';
import { screenshot } from '../../engines/browser/capture.js';
import { click, type Filled, fill, press, readBack } from '../../engines/browser/input.js';
import { navigate, toUrl } from '../../engines/browser/navigation.js';
import { describeRequest, takeNews } from '../../engines/browser/news.js';
import type { PageElement } from '../../engines/browser/refs.js';
import { runScript } from '../../engines/browser/script.js';
import { explained } from '../../engines/browser/session-browser.js';
import { siteOf } from '../../engines/browser/site.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { PageRequest } from '../../engines/browser/traffic.js';
import { fileBlock } from '../../engines/files/file-block.js';
import { scratch } from '../../engines/files/scratch.js';
import type { Runtime } from '../../engines/runtime.js';
import { asText } from './content.js';
import type { Step } from './steps.js';
import { elementFor, pageText, requireGoodPage, timeLeft } from './unseen-page.js';

const RETRY_MS = 50;
const MAX_LISTED = 5;

/** A write of the action to the page's own site that failed or has no answer. Those to other sites are mostly trackers'. */
function lostWrite({ requests, navigated }: Outcome, site: string): PageRequest | undefined {
  const documentAt = requests.findIndex(({ isNavigation }) => isNavigation);
  const writes = requests
    .slice(0, documentAt < 0 ? undefined : documentAt + 1)
    .filter(({ isWrite, url }) => isWrite && siteOf(url) === site);
  // The last answer counts, as a page may sign in again and repeat its request. Leaving a page drops its open requests.
  const last = new Map(writes.map((write) => [write.url, write]));
  return [...last.values()].find(({ status }) => (status === undefined ? !navigated : status >= 400));
}

class StepRunner {
  value: unknown;
  readonly files: string[] = [];

  constructor(
    private readonly tab: Tab,
    private readonly call: ToolContext,
    private readonly args: Arguments,
  ) {}

  async run(step: Step): Promise<void> {
    const { tab } = this;
    switch (step.type) {
      case 'goto': {
        const url = toUrl(step.url);
        if (step.isOriginTrusted) tab.context.gate.trust(url);
        await navigate(tab, url);
        return requireGoodPage(tab);
      }
      case 'wait':
        if (step.ms) await sleep(step.ms, undefined, { signal: this.call.signal });
        if (step.selector) await elementFor(tab, step.selector, step.timeout_ms);
        return requireGoodPage(tab);
      case 'click':
        return this.whenReady(step, (element) => this.act(() => click(element)));
      case 'type':
        await this.whenReady(step, (element) => this.type(element, step.text));
        return step.submit ? this.act(() => press(tab, 'Enter')) : undefined;
      case 'check':
        return this.whenReady(step, (element) => this.check(element, step.checked));
      case 'eval':
        // A script deals with its own requests and dialogs.
        await act(tab, async () => {
          this.value = await runScript(tab, step.script, this.args);
        });
        return requireGoodPage(tab);
      case 'screenshot': {
        const element = step.selector ? await elementFor(tab, step.selector, 10_000) : undefined;
        return this.save(step.name, '.png', (await screenshot(tab, { element, isFullPage: step.full_page })).data);
      }
      case 'pdf':
        return this.save(step.name, '.pdf', (await tab.send('Page.printToPDF', { printBackground: true })).data);
    }
  }

  /** A page that is still starting may show its control disabled or covered, or draw it anew. Each of those fails with nothing done. */
  private async whenReady(
    { type, selector, timeout_ms }: Step & { selector: string; timeout_ms: number },
    use: (element: PageElement) => Promise<void>,
  ): Promise<void> {
    const { tab } = this;
    const endsAt = performance.now() + timeLeft(tab, timeout_ms);
    for (;;) {
      const element = await elementFor(tab, selector, endsAt - performance.now(), { mayBeHidden: type === 'check' });
      try {
        return await use(element);
      } catch (error) {
        const mayPass = codeOf(error) === 'not_actionable' || codeOf(error) === 'stale_ref';
        if (!mayPass || performance.now() + RETRY_MS >= endsAt) throw error;
        await sleep(RETRY_MS, undefined, { signal: this.call.signal });
      }
    }
  }

  /** Throws if the input did not do what a person's would have: the page's question was declined, or its server turned the write down. */
  private async act(input: () => Promise<void>): Promise<void> {
    const { tab } = this;
    const site = siteOf(tab.url);
    const oldDialogs = new Set(tab.dialogs.untold);
    const outcome = await act(tab, input);
    if (outcome.navigated) await requireGoodPage(tab);
    const declined = tab.dialogs.untold.find((dialog) => dialog.answer === 'dismissed' && !oldDialogs.has(dialog));
    if (declined)
      throw new ToolError(
        'dialog_dismissed',
        'The page asked a question, which was answered with Cancel.',
        'The operator can set `browser.accept_dialogs` to answer OK.',
        { detail: outside(declined.message) },
      );
    const lost = lostWrite(outcome, site);
    if (lost)
      throw new ToolError(
        lost.status === undefined ? 'action_uncertain' : 'http_error',
        'What the page sent was not accepted, or not answered.',
        'Check whether it took effect before you repeat the call.',
        { detail: outside(describeRequest(lost, tab)), metadata: { status_code: lost.status } },
      );
  }

  private async type(element: PageElement, text: string): Promise<void> {
    let filled: Filled | undefined;
    await this.act(async () => {
      filled = await fill(element, text);
    });
    if (filled) await readBack(element, filled);
  }

  private async check(element: PageElement, isWanted: boolean): Promise<void> {
    const { frame, id } = element;
    if ((await frame.page('isChecked', id)) === isWanted) return;
    await this.act(() => click(element));
    if (frame.isGone || !(await frame.objectIdOf(id)) || (await frame.page('isChecked', id)) === isWanted) return;
    throw new ToolError(
      'value_mismatch',
      'The box did not change when it was clicked.',
      'Check that the selector names a checkbox or a radio button.',
    );
  }

  private async save(name: string, extension: string, base64: string): Promise<void> {
    const path = await this.tab.context.runtime
      .use(scratch)
      .newFile(this.call.session, name.toLowerCase().endsWith(extension) ? name : name + extension);
    await writeFile(path, base64, 'base64');
    this.files.push(path);
  }
}

function tableOf(value: unknown): VisualBlock[] {
  if (!Array.isArray(value) || value.length === 0 || !value.every(isRecord)) return [];
  const keys = [...new Set(value.flatMap(Object.keys))];
  return [{ type: 'table', columns: keys.map((key) => ({ key, title: key })), rows: value }];
}

export async function runSteps(
  runtime: Runtime,
  call: ToolContext,
  { steps, script, args }: { steps: Step[]; script?: string; args: Arguments },
): Promise<ToolOutput> {
  return (await loadBrowser(runtime)).inFreshContext(call, async (tab) => {
    const runner = new StepRunner(tab, call, args);
    const popups: string[] = [];
    tab.session.on('Page.windowOpen', ({ url }) => popups.push(`New tab, not followed: ${clip(url, 300)}`));
    for (const [index, step] of steps.entries()) {
      await runner.run(step).catch((thrown) => {
        const error = explained(thrown, tab);
        if (!(error instanceof ToolError) || call.signal.aborted) throw error;
        // The refs of a fresh context mean nothing to the caller.
        const message = error.message.replace(/^e\d+\b/, 'selector' in step ? JSON.stringify(step.selector) : 'It');
        throw new ToolError(error.code, `Step ${index + 1} (${step.type}): ${message}`, error.hint, error.extras);
      });
    }
    const returned = script === undefined ? undefined : await runScript(tab, script, args);
    const value = returned === undefined ? runner.value : returned;
    const page = value === undefined || value === null ? await pageText(tab) : undefined;
    const news = await takeNews(tab);
    const text = page ? page.text : asText(value);
    const failed = news.failedWrites.map((request) => `Failed: ${describeRequest(request, tab)}`);
    const content: Segment[] = [
      text ? outside(text) : 'The result is empty.',
      page?.note ?? '',
      ...runner.files.map((path) => `Saved ${path}`),
      ...news.content,
      outside([...failed.slice(0, MAX_LISTED), ...popups.slice(0, MAX_LISTED)].join('\n')),
    ];
    return {
      content,
      data: page ? page.text : value,
      visual: [...(await Promise.all(runner.files.map((path) => fileBlock(path)))), ...news.visual, ...tableOf(value)],
      metadata: { url: tab.url, status_code: tab.status },
    };
  });
}
