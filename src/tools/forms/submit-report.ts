import { clip, outside } from '../../core/content.js';
import type { ToolOutput } from '../../core/tool.js';
import { describeRequest, type News } from '../../engines/browser/news.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { Item } from '../../engines/browser/view.js';
import { nameOfField } from '../../engines/forms/reading.js';
import type { SubmitReport } from '../../engines/forms/submit.js';
import { quote } from '../../engines/forms/values.js';
import type { Doubt } from '../../engines/forms/verdict.js';
import { briefLine, buttonLines } from './form-lines.js';

const MAX_SHOWN_CHARS = 600;
const MAX_COMPLAINTS = 20;
const CHECK_FIRST = 'It may or may not have been saved: check before you submit again.';

const DOUBTS: Readonly<Record<Doubt, [what: string, hint: string]>> = {
  unanswered: ['the server has not answered yet', CHECK_FIRST],
  nothing_sent: ['the page changed, but sent nothing', 'Answer what it shows.'],
  script_failed: ["the page's script threw an error, and nothing was sent", 'diagnostics shows the error.'],
  other_site: ['the page wrote only to another site, and that failed or has no answer yet', CHECK_FIRST],
  same_form: ['it was sent, and the same form came back', 'Judge by what the page says.'],
  sign_in: [
    'it was sent, and a sign-in page came back',
    'The session may have ended: sign in, then check whether it was saved.',
  ],
};

function wordsFor({ status, request, fresh, doubt = 'unanswered' }: SubmitReport): [headline: string, hint?: string] {
  const http = request?.status === undefined ? '' : ` (HTTP ${request.status})`;
  switch (status) {
    case 'submitted':
      return [
        request
          ? `Submitted${fresh.length === 0 ? `${http}; the page says nothing new.` : ''}`
          : 'Submitted, though no request was seen: the page dealt with it by itself.',
      ];
    case 'advanced':
      return ['Advanced to:'];
    case 'not_accepted':
      return [`NOT ACCEPTED${(request?.status ?? 0) >= 400 ? http : ''}.`, 'Mend what the page objects to.'];
    case 'server_error':
      return [`Server error${http || ' (no answer)'}.`, CHECK_FIRST];
    case 'nothing_changed':
      return [
        'Nothing changed: no request was sent and the page says nothing.',
        'Try another `control`, or take a snapshot.',
      ];
    case 'unconfirmed':
      return [`NOT CONFIRMED: ${DOUBTS[doubt][0]}.`, DOUBTS[doubt][1]];
  }
}

const lineOf = ({ kind, role, text, frame, id }: Item): string =>
  kind === 'control' ? `${frame.refOf(id)} ${role} ${quote(text)}` : clip(text, 300);

/** The start of what is new on the page: a dialog first, then the content, and menus last. */
function freshLines(items: readonly Item[]): string[] {
  const order = ({ region }: Item): number => ['dialog', 'main', 'body', 'chrome', 'footer'].indexOf(region);
  const lines: string[] = [];
  let room = MAX_SHOWN_CHARS;
  for (const item of items.toSorted((a, b) => order(a) - order(b))) {
    if (room <= 0) return [...lines, `[${items.length - lines.length} more lines: use snapshot]`];
    lines.push(lineOf(item));
    room -= (lines.at(-1) as string).length;
  }
  return lines;
}

function pageLines({ status, doubt, complaints, form, fresh, outcome }: SubmitReport): string[] {
  if (complaints.length > 0)
    return [
      ...complaints.slice(0, MAX_COMPLAINTS),
      ...(complaints.length > MAX_COMPLAINTS ? [`and ${complaints.length - MAX_COMPLAINTS} more`] : []),
    ];
  if (status === 'nothing_changed' && form) return buttonLines(form);
  // Controls matter only where the page asks something more. Otherwise its words say how it went.
  const told = fresh.filter(
    ({ kind, region }) =>
      kind !== 'control' || (status !== 'advanced' && (region === 'dialog' || doubt === 'nothing_sent')),
  );
  const next = status === 'advanced' && form ? form.fields.map((field) => briefLine(field, form)) : [];
  return [...outcome.passingMessages, ...freshLines(told), ...next];
}

export function submitOutput(report: SubmitReport, news: News, tab: Tab): ToolOutput {
  const { status, request, unsent, complaints } = report;
  const [headline, hint] = wordsFor(report);
  const failed = [
    ...new Set([...(request?.failure ? [request] : []), ...news.failedWrites.filter((each) => each !== request)]),
  ];
  const lines = [
    ...(unsent.length > 0 ? [`Warning: filled, but not in the request: ${unsent.map(nameOfField).join(', ')}`] : []),
    ...pageLines(report),
    ...failed.slice(0, 3).map((each) => `Failed: ${describeRequest(each, tab)}`),
  ];
  const hasComplaints = status === 'not_accepted' && complaints.length > 0;
  return {
    content: [hint && !hasComplaints ? `${headline} ${hint}` : headline, outside(lines.join('\n')), ...news.content],
    visual: news.visual,
    data: { result: status, status: request?.status, url: tab.url, messages: complaints },
    error: hint === undefined ? undefined : { code: status, message: headline, hint },
  };
}
