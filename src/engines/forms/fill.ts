import { ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import { ignore } from '../browser/cdp.js';
import type { Tab } from '../browser/tab.js';
import { Memory } from '../memory/memory.js';
import { hideValues, knowledgeOf, MENTIONS_FACT, withFacts } from './facts.js';
import { conceal, type Entry, Filling, holds, type Job } from './filling.js';
import { ledgerOf } from './ledger.js';
import { EXACT } from './match.js';
import { type Field, type Form, formNamed, mainForms, nameOfField, noForm, placeOf, readForms } from './reading.js';
import { fitsAField, quote } from './values.js';

export interface FillRequest {
  entries: readonly Entry[];
  form?: string;
  auto?: 'off' | 'required' | 'all';
  minConfidence?: number;
}

export interface FieldReport {
  key: string;
  status: 'ok' | 'reformatted' | 'unverified' | 'rejected' | 'failed' | 'ambiguous' | 'unmatched';
  /** May quote the page. */
  reason?: string;
  field?: Field;
  /** The key named the field only roughly. */
  isGuess: boolean;
  /** The fact that `auto` chose. */
  autoFact?: string;
}

export interface FillReport {
  fields: FieldReport[];
  form: Form | undefined;
  filling: Filling;
}

const MAX_ENTRIES = 300;
const MAX_AUTO_ROUNDS = 3;

function checkEntries(entries: readonly Entry[]): void {
  if (entries.length > MAX_ENTRIES)
    throw new ToolError('too_large', `One call fills at most ${MAX_ENTRIES} fields.`, 'Split it.');
  for (const { key, value } of entries) {
    if (!fitsAField(value))
      throw new ToolError(
        'invalid_arguments',
        `The value for ${quote(key)} is an object.`,
        'Give text, a number, true or false, or a list of those.',
      );
    if ([value].flat().some((item) => typeof item === 'string' && MENTIONS_FACT.test(item)))
      throw new ToolError(
        'invalid_arguments',
        `In the value for ${quote(key)}, {{fact:KEY}} is mixed with other text.`,
        'It must be the whole value.',
      );
  }
}

function judge(job: Job): Pick<FieldReport, 'status' | 'reason'> {
  const { target, match, plan, picked, lastField } = job;
  if (!target || !plan) {
    if (lastField) return { status: 'unverified', reason: 'it was set, and has since left the page' };
    const named = match.targets.map(({ field, option }) => {
      const place = placeOf(field) && ` under ${quote(placeOf(field))}`;
      return `${option ? field.frame.refOf(option.id) : field.ref} ${quote(option?.text ?? nameOfField(field))}${place}`;
    });
    return named.length > 0
      ? { status: 'ambiguous', reason: `use a ref: ${named.slice(0, 8).join(', ')}` }
      : { status: 'unmatched' };
  }
  if ('problem' in plan) return { status: 'failed', reason: plan.problem };
  const { values, error, violation, isHollow, isSecret, kind } = target.field;
  const held = isSecret ? 'something else' : quote(values.join(', '));
  const verdict = holds(job);
  const isFreeText = picked?.isFreeText && !isHollow && values.join() === String(job.value);
  if (!verdict && !isFreeText) {
    const state =
      kind === 'checkbox'
        ? `it is ${values.length > 0 ? '' : 'not '}checked`
        : values.length > 0
          ? `it holds ${held}`
          : 'it is empty';
    const reason = isHollow
      ? `it shows ${held}, but the page has not taken that as a choice`
      : `read-back mismatch: ${state}`;
    return { status: 'failed', reason: [picked?.problem ?? reason, error].filter(Boolean).join('; ') };
  }
  // An error that was there before, and that the page may not review until the next submit, says nothing of the new value.
  const complaint = (error !== job.errorBefore && error) || (values.length > 0 && violation);
  if (complaint) return { status: 'rejected', reason: complaint };
  if (isFreeText && kind === 'combobox')
    return { status: 'unverified', reason: `left as free text: ${picked.problem}` };
  if (target.field.isLeftOut)
    return { status: 'unverified', reason: 'it holds the value, but has no name, so the form may not send it' };
  return verdict === 'reformatted' ? { status: verdict, reason: held } : { status: 'ok' };
}

function reportOf(job: Job): FieldReport {
  const { status, reason: cause } = judge(job);
  const field = job.target?.field ?? job.lastField;
  const reason = cause && job.partOf !== undefined ? `in its box ${job.key}, ${cause}` : cause;
  const isPrivate = status !== 'ambiguous' && (job.fact !== undefined || field?.isSecret);
  return {
    key:
      job.isAuto && field
        ? `${nameOfField(field)}${job.partOf === undefined ? '' : ' and its other boxes'}`
        : (job.partOf ?? job.key),
    status,
    reason: isPrivate ? reason?.replace(/"(?:[^"\\]|\\.)*"/g, '[redacted]') : reason,
    field,
    isGuess: job.match.rank < EXACT && job.match.rank > 0 && !job.target?.option,
    autoFact: job.isAuto ? job.fact : undefined,
  };
}

const isHeld = ({ status }: FieldReport): boolean => status === 'ok' || status === 'reformatted';

/** A value that was cut up for several boxes is reported once if they all hold their parts, and else by those that do not. */
function reportsOn(jobs: readonly Job[]): FieldReport[] {
  const reports = jobs.map(reportOf);
  return reports.filter((report, index) => {
    const { partOf } = jobs[index] as Job;
    if (partOf === undefined || !isHeld(report)) return true;
    const parts = reports.filter((_, other) => jobs[other]?.partOf === partOf);
    return parts[0] === report && parts.every(isHeld);
  });
}

/** Notes what a field now holds for the check before the submit, and hides it if it is a fact. */
async function record(job: Job, call: ToolContext): Promise<void> {
  const report = reportOf(job);
  const { field, status } = report;
  if (!field) return;
  const isFact = job.fact !== undefined;
  if (isFact && job.tries > 0 && field.kind !== 'checkbox') hideValues(field.values, call.session.secrets);
  // The page may have drawn the field anew, or have had the fact's option chosen already.
  if (isHeld(report) && isFact !== field.isConcealed && !field.frame.isGone) await conceal(field, isFact).catch(ignore);
  // What `auto` guessed is never written into the playbook: only a choice that the caller made, for a field of its own.
  const fact = (job.isAuto && !job.isProven) || job.partOf !== undefined ? undefined : job.fact;
  ledgerOf(field.frame.tab).note(field, isHeld(report) || status === 'rejected' ? { field, fact } : undefined);
}

async function fillFromMemory(
  filling: Filling,
  formOf: () => Form | undefined,
  request: FillRequest,
  tab: Tab,
  call: ToolContext,
): Promise<void> {
  // Each round can bring further fields into reach.
  for (let round = 0; round < MAX_AUTO_ROUNDS; round++) {
    const form = formOf();
    if (!form) return;
    const { suggestions } = await knowledgeOf(form, tab.context.runtime, call);
    const chosen = ledgerOf(tab).entriesOf(form);
    // A select with no empty option shows its first, which nobody chose.
    const showsFirstOption = (field: Field): boolean =>
      field.kind === 'select' &&
      field.edits === 0 &&
      field.options?.[0]?.isChosen === true &&
      !chosen.some(({ now }) => now === field);
    const isOpen = (field: Field): boolean =>
      (field.values.length === 0 || showsFirstOption(field)) &&
      (field.isRequired || request.auto === 'all') &&
      !filling.jobs.some(({ target }) => target?.field === field);
    const sure = [...suggestions].filter(
      ([field, { confidence }]) => isOpen(field) && confidence >= (request.minConfidence ?? 1),
    );
    if (sure.length === 0) return;
    for (const [, { fact }] of sure) hideValues(fact.value, call.session.secrets);
    await filling.fill(
      sure.map(([field, { fact, confidence }]) => ({
        key: field.ref,
        value: fact.value,
        fact: fact.key,
        isAuto: true,
        isProven: confidence === 1,
      })),
    );
  }
}

/** Call it within the tab's turn. */
export async function fillForm(tab: Tab, request: FillRequest, call: ToolContext): Promise<FillReport> {
  const { runtime } = tab.context;
  const isAuto = (request.auto ?? 'off') !== 'off';
  if (isAuto) await Memory.open(runtime, call.user, call);
  const entries = await withFacts(request.entries, runtime, call);
  checkEntries(entries);
  const reading = await readForms(tab);
  if (reading.fields.length === 0) throw noForm();
  const scope = request.form === undefined ? undefined : formNamed(reading, request.form, tab).ref;
  const ledger = ledgerOf(tab);
  const filling = new Filling(tab, reading, scope);
  const formOf = (): Form | undefined => {
    const { forms } = filling.reading;
    const named = [scope, filling.matching.form, ledger.lastForm]
      .map((ref) => forms.find((form) => form.ref === ref))
      .find(Boolean);
    return named ?? mainForms(filling.reading).toSorted((a, b) => b.fields.length - a.fields.length)[0];
  };

  await filling.fill(entries);
  if (isAuto) await fillFromMemory(filling, formOf, request, tab, call);

  // A fact that a field has no option for was only an offer, and left the field as it was.
  const isDeclined = ({ isAuto, target, plan }: Job): boolean =>
    isAuto === true && (target?.field.values.length === 0 || (plan !== undefined && 'problem' in plan));
  const jobs = filling.jobs.filter((job) => !isDeclined(job));
  await Promise.all(jobs.map((job) => record(job, call)));
  const form = formOf();
  ledger.lastForm = form?.ref;
  return { fields: reportsOn(jobs), form, filling };
}
