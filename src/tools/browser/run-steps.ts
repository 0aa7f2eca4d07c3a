import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { clip, outside, type Segment } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { Arguments, ToolContext, ToolOutput } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import { act } from '../../engines/browser/action.js';
import { screenshot } from '../../engines/browser/capture.js';
import { click, type Filled, fill, press, readBack } from '../../engines/browser/input.js';
import { navigate, navigationFailure, toUrl } from '../../engines/browser/navigation.js';
import { describeRequest, takeNews } from '../../engines/browser/news.js';
import type { PageElement } from '../../engines/browser/refs.js';
import { runScript } from '../../engines/browser/script.js';
import { explained } from '../../engines/browser/session-browser.js';
import type { Tab } from '../../engines/browser/tab.js';
import { viewOf } from '../../engines/browser/view.js';
import { findSelector, waitForSelector, waitUntil } from '../../engines/browser/waiting.js';
import { fileBlock } from '../../engines/files/file-block.js';
import { scratch } from '../../engines/files/scratch.js';
import type { Runtime } from '../../engines/runtime.js';
import { asText } from './content.js';
import { textOf } from './lines.js';
import { omissions } from './report.js';
import { isChallenge, statusText } from './signs.js';
import type { Step } from './steps.js';

/** Leaves a step the time to say what it waited for, before the call's deadline says only that it was late. */
const MARGIN_MS = 300;

export async function elementFor(
  tab: Tab,
  selector: string,
  timeoutMs: number,
  { mayBeHidden = false } = {},
): Promise<PageElement> {
  const ms = Math.min(timeoutMs, (tab.call?.remainingMs() ?? timeoutMs) - MARGIN_MS);
  const found = await (mayBeHidden
    ? waitUntil(tab, ms, () => findSelector(tab, selector))
    : waitForSelector(tab, selector, ms));
  if (found) return found;
  const message = `Nothing visible matched ${JSON.stringify(clip(selector, 200))} within ${Math.round(ms)} ms.`;
  throw new ToolError('wait_timeout', message, 'Check the selector against the page.');
}

/** Where no model sees the page, an error page must not pass for the page that was wanted. */
export async function requireGoodPage(tab: Tab): Promise<void> {
  const failure = navigationFailure(tab);
  if (failure) throw failure;
  if ((tab.status ?? 0) < 400) return;
  const detail = outside(clip(textOf((await viewOf(tab)).items), 500));
  const message = `${new URL(tab.url).host} answered with an error${statusText(tab)}.`;
  throw new ToolError('http_error', message, 'Check the address, or try again later.', {
    detail,
    metadata: { status_code: tab.status },
  });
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
        return;
      case 'click': {
        const element = await elementFor(tab, step.selector, step.timeout_ms);
        return this.act(() => click(element));
      }
      case 'type':
        return this.type(await elementFor(tab, step.selector, step.timeout_ms), step.text, step.submit);
      case 'check':
        return this.check(await elementFor(tab, step.selector, step.timeout_ms, { mayBeHidden: true }), step.checked);
      case 'eval':
        return this.act(async () => {
          this.value = await runScript(tab, step.script, this.args);
        });
      case 'screenshot': {
        const element = step.selector ? await elementFor(tab, step.selector, 10_000) : undefined;
        return this.save(step.name, '.png', (await screenshot(tab, { element, isFullPage: step.full_page })).data);
      }
      case 'pdf':
        return this.save(step.name, '.pdf', (await tab.send('Page.printToPDF', { printBackground: true })).data);
    }
  }

  private async act(input: () => Promise<void>): Promise<void> {
    if ((await act(this.tab, input)).navigated) await requireGoodPage(this.tab);
  }

  private async type(element: PageElement, text: string, submit: boolean): Promise<void> {
    let filled: Filled | undefined;
    await this.act(async () => {
      filled = await fill(element, text);
    });
    if (filled) await readBack(element, filled);
    if (submit) await this.act(() => press(this.tab, 'Enter'));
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

/** The page's text, and what must be said of it. */
export async function pageText(tab: Tab): Promise<{ text: string; title: string; note: string }> {
  const view = await viewOf(tab);
  if (isChallenge(view))
    throw new ToolError(
      'challenge',
      'The page asks for proof of a human.',
      'Tell the user. It is not solved automatically.',
    );
  return { text: textOf(view.items), title: view.title, note: omissions(view) };
}

export async function runSteps(
  runtime: Runtime,
  call: ToolContext,
  { steps, script, args }: { steps: Step[]; script?: string; args: Arguments },
): Promise<ToolOutput> {
  return (await loadBrowser(runtime)).inFreshContext(call, async (tab) => {
    const runner = new StepRunner(tab, call, args);
    for (const [index, step] of steps.entries()) {
      await runner.run(step).catch((thrown) => {
        const error = explained(thrown, tab);
        if (!(error instanceof ToolError) || call.signal.aborted) throw error;
        // The refs of a fresh context mean nothing to the caller.
        const message = error.message.replace(/^e\d+\b/, 'selector' in step ? JSON.stringify(step.selector) : 'It');
        throw new ToolError(error.code, `Step ${index + 1} (${step.type}): ${message}`, error.hint, error.extras);
      });
    }
    const value = (script === undefined ? undefined : await runScript(tab, script, args)) ?? runner.value;
    const page = value === undefined || value === null ? await pageText(tab) : undefined;
    const news = await takeNews(tab);
    const text = page ? page.text : asText(value);
    const content: Segment[] = [
      text ? outside(text) : 'The result is empty.',
      page?.note ?? '',
      ...runner.files.map((path) => `Saved ${path}`),
      ...news.content,
      outside(
        news.failedWrites
          .slice(0, 5)
          .map((request) => `Failed: ${describeRequest(request, tab)}`)
          .join('\n'),
      ),
    ];
    return {
      content,
      data: page ? page.text : value,
      visual: [...(await Promise.all(runner.files.map((path) => fileBlock(path)))), ...news.visual, ...tableOf(value)],
      metadata: { url: tab.url, status_code: tab.status },
    };
  });
}
