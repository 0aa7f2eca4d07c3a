import { outside, toSegments } from '../../core/content.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { runScript } from '../../engines/browser/script.js';
import { viewOf } from '../../engines/browser/view.js';
import type { Runtime } from '../../engines/runtime.js';
import { elementOf, type Target } from './actions.js';
import { textOf } from './lines.js';
import { perform } from './perform.js';
import { omissions, type Visit } from './report.js';

export async function getText({ tab }: Visit, target: Target): Promise<ToolOutput> {
  const view = await viewOf(tab, target.ref || target.selector ? await elementOf(tab, target) : undefined);
  const text = textOf(view.items);
  return {
    content: [text ? outside(text) : 'No text is visible there.', omissions(view)],
    data: { url: tab.url, text },
  };
}

export async function getHtml({ tab }: Visit, target: Target): Promise<ToolOutput> {
  const element = target.ref || target.selector ? await elementOf(tab, target) : undefined;
  const frame = element?.frame ?? tab.main;
  await frame.discover();
  const html = await frame.page('visibleHtml', element?.id);
  return {
    content: html
      ? [outside(html), '[Scripts, styles and hidden elements are left out.]']
      : 'That element is hidden or gone.',
    data: { url: tab.url, html },
  };
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

export async function evaluate(visit: Visit, { script }: { script: string }): Promise<ToolOutput> {
  let value: unknown;
  const run = async (): Promise<void> => {
    value = await runScript(visit.tab, script);
  };
  const { content, visual } = await perform(visit, run, {
    confirm: async () => (value === undefined ? 'no value returned' : 'value returned'),
  });
  return {
    content: [outside(value === undefined ? '' : value === '' ? '""' : asText(value)), ...toSegments(content)],
    visual,
    data: value,
  };
}

/** The message goes wherever a person may be looking: the client's display, its progress line and the server's log. */
export function notify(
  runtime: Runtime,
  call: ToolContext,
  { message, title }: { message: string; title?: string },
): ToolOutput {
  const text = title ? `${title}: ${message}` : message;
  call.progress({ message: text });
  runtime.warn(`Message from the agent: ${JSON.stringify(text)}`);
  return { content: `Sent to the user: ${text}`, visual: [{ type: 'notification', title, message }] };
}
