import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { takeNews } from '../../engines/browser/news.js';
import { Refs, staleRef } from '../../engines/browser/refs.js';
import type { Tab } from '../../engines/browser/tab.js';
import { knowledgeOf } from '../../engines/forms/facts.js';
import { type FillRequest, fillForm } from '../../engines/forms/fill.js';
import { FORMS, formNamed, readForms } from '../../engines/forms/reading.js';
import { type SubmitRequest, submitForm } from '../../engines/forms/submit.js';
import { Memory } from '../../engines/memory/memory.js';
import { fillOutput } from './fill-report.js';
import { formLines } from './form-lines.js';
import { submitOutput } from './submit-report.js';

interface FillArgs {
  values?: Record<string, unknown>;
  form?: string;
  auto?: FillRequest['auto'];
  min_confidence: number;
}

export async function inspect(tab: Tab, args: { form?: string }, call: ToolContext): Promise<ToolOutput> {
  const { runtime } = tab.context;
  const reading = await readForms(tab);
  const withFields = reading.forms.filter(({ fields, isNative }) => fields.length > 0 || isNative);
  const forms = args.form === undefined ? withFields : [formNamed(reading, args.form, tab)];
  if (forms.length === 0) return { content: 'This page shows no form.' };
  const described = await Promise.all(
    forms.map(async (form) => {
      const knowledge = Memory.isOn(runtime) ? await knowledgeOf(form, runtime, call) : undefined;
      return formLines(form, { knowledge, isWhole: args.form !== undefined });
    }),
  );
  const ofFields = new Set(reading.fields.map(({ error }) => error));
  const errors = reading.messages
    .filter(({ tone, text }) => tone === 'error' && !ofFields.has(text))
    .map(({ text }) => `error: ${text}`);
  const lines = [...described.flat(), ...errors];
  const isCut = lines.some((line) => / \| … \d+ more/.test(line));
  return {
    content: [outside(lines.join('\n')), isCut ? "For all options, call again with the form's ref as `form`." : ''],
  };
}

export async function fill(
  tab: Tab,
  { values = {}, form, auto, min_confidence }: FillArgs,
  call: ToolContext,
): Promise<ToolOutput> {
  const entries = Object.entries(values).map(([key, value]) => ({ key, value }));
  const mode =
    entries.length === 0 && (auto ?? 'off') === 'off' && Memory.isOn(tab.context.runtime) ? 'required' : auto;
  if (entries.length === 0 && (mode ?? 'off') === 'off')
    throw new ToolError(
      'invalid_arguments',
      '`values` is empty.',
      'Give {"label": "value"} for each field. To fill from saved facts, the user must start Toolrig with --memory.',
    );
  const report = await fillForm(tab, { entries, form, auto: mode, minConfidence: min_confidence }, call);
  return fillOutput(report, await takeNews(tab), tab);
}

export async function fillField(
  tab: Tab,
  { ref, value }: { ref: string; value: unknown },
  call: ToolContext,
): Promise<ToolOutput> {
  const { frame, id } = tab.context.refs.locate(ref);
  if (!(await frame.objectIdOf(id))) throw staleRef(Refs.normal(ref));
  const isField = (await readForms(tab, [frame])).fields.some(({ refs }) => refs.includes(Refs.normal(ref)));
  const fieldId = isField ? id : await frame.call(FORMS, 'fieldWithin', id);
  if (fieldId === undefined)
    throw new ToolError('not_actionable', `${Refs.normal(ref)} is not a field.`, 'form_inspect lists the fields.');
  const report = await fillForm(tab, { entries: [{ key: frame.refOf(fieldId), value }] }, call);
  return fillOutput({ ...report, form: undefined }, await takeNews(tab), tab);
}

export async function submit(tab: Tab, args: SubmitRequest, call: ToolContext): Promise<ToolOutput> {
  const report = await submitForm(tab, args, call);
  return submitOutput(report, await takeNews(tab), tab);
}
