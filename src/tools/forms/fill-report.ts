import { clip, outside } from '../../core/content.js';
import type { ToolOutput } from '../../core/tool.js';
import { describeRequest, type News } from '../../engines/browser/news.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { FieldReport, FillReport } from '../../engines/forms/fill.js';
import { nameOfField } from '../../engines/forms/reading.js';
import { quote } from '../../engines/forms/values.js';
import { fieldLine } from './form-lines.js';

const MAX_OFFERED_FIELDS = 15;
/** More of the caller's own keys than this are counted, not repeated. */
const MAX_NAMED_FIELDS = 15;

const HEADS = { failed: 'FAILED', rejected: 'REJECTED', unverified: 'UNVERIFIED', ambiguous: 'ambiguous' } as const;

const isWrong = ({ status }: FieldReport): boolean =>
  status !== 'ok' && status !== 'reformatted' && status !== 'unverified';

const keyOf = ({ key, autoFact }: FieldReport): string =>
  autoFact === undefined ? clip(key, 80) : `${key} (fact ${autoFact})`;

const listed = (head: string, names: readonly string[]): string =>
  names.length > 0 ? `${head}: ${names.join(', ')}` : '';

function lineOf(report: FieldReport): string {
  const { status, reason, field, isGuess } = report;
  const name = `${keyOf(report)}${isGuess && field ? ` (as ${quote(nameOfField(field))})` : ''}`;
  if (status === 'ok') return `OK: ${name}`;
  if (status === 'reformatted') return `OK ${name}: reformatted to ${reason}`;
  return status === 'unmatched' ? '' : `${HEADS[status]} ${name}: ${reason}`;
}

/** Verified fields are named once, by the caller's own keys. Whatever may quote the page goes inside the fence. */
export function fillOutput({ fields, form, filling }: FillReport, news: News, tab: Tab): ToolOutput {
  const plain = fields.filter(({ status, isGuess, autoFact }) => status === 'ok' && !isGuess && autoFact === undefined);
  const auto = fields.filter(({ status, autoFact }) => status === 'ok' && autoFact !== undefined);
  const unmatched = fields.filter(({ status }) => status === 'unmatched');
  const untouched =
    form?.fields.filter((field) => !field.isDisabled && !filling.jobs.some(({ target }) => target?.field === field)) ??
    [];
  const empty =
    form?.fields.filter(({ isRequired, isDisabled, values }) => isRequired && !isDisabled && values.length === 0) ?? [];
  const offered = unmatched.length > 0 ? untouched.slice(0, MAX_OFFERED_FIELDS).map((field) => fieldLine(field)) : [];
  if (unmatched.length > 0 && untouched.length > MAX_OFFERED_FIELDS) offered.push('form_inspect lists the rest.');
  const ofPage = [
    listed('OK from memory', auto.map(keyOf)),
    ...fields.filter((report) => !plain.includes(report) && !auto.includes(report)).map(lineOf),
    listed('Still empty and required', empty.map(nameOfField)),
    ...(offered.length > 0 ? ['Other fields:', ...offered] : []),
    ...news.failedWrites.map((request) => `Failed: ${describeRequest(request, tab)}`),
  ];
  const isBrief = plain.length > MAX_NAMED_FIELDS && !tab.context.runtime.settings.browser.verbose;
  const verified = isBrief
    ? `OK: ${plain.length === fields.length ? 'all' : 'the other'} ${plain.length} fields`
    : listed('OK', plain.map(keyOf));
  const pending = filling.outcome?.pending.length ?? 0;
  const wrong = fields.filter(isWrong).length;
  return {
    content: [
      fields.length === 0 ? 'Memory has no fact that surely fits an empty field.' : verified,
      listed('UNMATCHED', unmatched.map(keyOf)),
      outside(ofPage.filter(Boolean).join('\n')),
      ...filling.details.values(),
      ...news.content,
      listed('Filled the first form that fits; also fitting, as `form`', filling.matching.rivals),
      pending > 0 ? `unsettled: ${pending} (the page still waits for a request, and may yet change fields)` : '',
    ],
    visual: news.visual,
    data: { fields: fields.map(({ key, status, reason, field }) => ({ key, status, reason, ref: field?.ref })) },
    error:
      wrong > 0
        ? {
            code: 'not_filled',
            message: `${wrong} of ${fields.length} fields were not filled.`,
            hint: 'Mend those before you submit.',
          }
        : undefined,
  };
}
