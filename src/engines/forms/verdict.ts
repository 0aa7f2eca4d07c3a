// What became of a submit, judged from the requests it caused and from the page before and after.

import type { Outcome } from '../browser/action.js';
import { isRefusal } from '../browser/replies.js';
import { SIGN_IN } from '../browser/site.js';
import { hasFailed, type PageRequest } from '../browser/traffic.js';
import { type Field, type Form, mainForms, nameOfField, type Reading } from './reading.js';
import { COMPLAINS, CONFIRMS, GOES_BACK, GOES_ON } from './wording.js';

type Status = 'submitted' | 'advanced' | 'not_accepted' | 'nothing_changed' | 'server_error' | 'unconfirmed';

export type Doubt = 'unanswered' | 'nothing_sent' | 'script_failed' | 'same_form' | 'sign_in' | 'other_site';

export interface Evidence {
  form: Form;
  /** The words on the control that was used. */
  button: string;
  before: Reading;
  after: Reading;
  outcome: Outcome;
  /** The requests that sent the form, or else could have. */
  requests: readonly PageRequest[];
  /** Text that was not on the page before, with that of alerts and of messages that have passed. */
  freshText: readonly string[];
  /** The server's answer, if it reports a failure under a status that does not. */
  refusal?: string;
  /** The page's script ended with an error. */
  hasThrown?: boolean;
}

export interface Verdict {
  status: Status;
  /** Why an `unconfirmed` submit is so. */
  doubt?: Doubt;
  /** The request that decided it. */
  request?: PageRequest;
  /** In the page's words, or the browser's. */
  complaints: string[];
  refused: Field[];
  /** The form as it is now, or the next step. */
  form?: Form;
}

const MAX_COMPLAINT_CHARS = 200;
const STEP = /\b(?:step|page|schritt|étape|paso)\s*(\d+)\s*(?:of|\/|von|sur|de)\s*\d+/i;

/** Not a question, and not the user's own words shown back to them. A raw JSON answer complains only with a value. */
function isComplaint(text: string, { fields }: Form): boolean {
  if (text.startsWith('{')) return isRefusal(text);
  const typed = fields.flatMap(({ values }) => values).filter((value) => COMPLAINS.test(value));
  return !text.includes('?') && COMPLAINS.test(typed.reduce((rest, value) => rest.replaceAll(value, ''), text));
}

/** The form again, if most of what it asked is still asked. */
function sameForm({ form, after, before, button }: Evidence): Form | undefined {
  const asked = new Set(form.fields.map(({ signature }) => signature));
  const kept = ({ fields }: Form): number => fields.filter(({ signature }) => asked.has(signature)).length;
  if (asked.size === 0)
    return after.forms.find(
      ({ ref, fields, buttons }) =>
        ref === form.ref && fields.length === 0 && buttons.some(({ text }) => text === button),
    );
  const others = new Set(before.forms.map(({ ref }) => ref).filter((ref) => ref !== form.ref));
  return after.forms.find(
    (each) => !others.has(each.ref) && each.isIncidental === form.isIncidental && kept(each) > asked.size / 2,
  );
}

function complaintsOf(evidence: Evidence, again: Form | undefined): Pick<Verdict, 'complaints' | 'refused'> {
  const { form, before, after, requests, freshText, outcome } = evidence;
  const wasSent = requests.length > 0;
  const isConfirmed = freshText.some((text) => CONFIRMS.test(text) && !COMPLAINS.test(text));
  // A message that was there before still counts, unless the page has shown that it took the form.
  const countsOld = again !== undefined && !isConfirmed && (!wasSent || outcome.navigated);
  const old = new Set([...before.messages.map(({ text }) => text), ...form.fields.map(({ error }) => error)]);
  const faultOf = ({ error, violation }: Field): string | undefined =>
    (error && (countsOld || !old.has(error)) ? error : undefined) ?? (wasSent || isConfirmed ? undefined : violation);
  // A form that empties itself after a success may flag its own required fields.
  const refused = (again?.fields ?? []).filter(
    (field) => faultOf(field) && !(isConfirmed && field.values.length === 0 && wasSent),
  );
  const ofFields = refused.map((field) => `${nameOfField(field)}: ${faultOf(field)}`);
  const messages = after.messages.filter(({ text, tone }) => {
    const isBad =
      tone === 'error' ||
      (tone === 'alert' && (COMPLAINS.test(text) || (again !== undefined && !wasSent && !CONFIRMS.test(text))));
    const isOfField = again?.fields.some(({ error }) => error === text);
    return (
      isBad && !isOfField && (!old.has(text) || (countsOld && COMPLAINS.test(text) && !/^\W*required/i.test(text)))
    );
  });
  const isSearch =
    wasSent &&
    !requests.some(({ isWrite }) => isWrite) &&
    form.fields.filter(({ kind }) => kind === 'text' || kind === 'combobox').length === 1;
  // Unmarked text counts only beside the form, or on a page that says little else. The results of a search may say anything.
  const isTelling =
    !isConfirmed &&
    !(isSearch && freshText.length > 1) &&
    (again !== undefined || (freshText.length <= 3 && mainForms(after).every(({ fields }) => fields.length === 0)));
  const unmarked = isTelling
    ? freshText.filter((text) => text.length <= MAX_COMPLAINT_CHARS && isComplaint(text, form))
    : [];
  const marked = [...ofFields, ...messages.map(({ text }) => text)];
  return { refused, complaints: [...new Set(marked.length > 0 ? marked : unmarked)] };
}

/** The form that continues this one, if there is one. Any page may have a form; a next step shows that it is one. */
function nextStep(
  { form, button, before, after, requests, freshText }: Evidence,
  again: Form | undefined,
): Form | undefined {
  const known = new Set(before.fields.map(({ signature }) => signature));
  const hasNew = ({ fields }: Form): boolean => fields.some(({ signature }) => !known.has(signature));
  if (again) return hasNew(again) && (GOES_ON.test(button) || requests.length === 0) ? again : undefined;
  const old = new Set(before.forms.map(({ ref }) => ref));
  const candidates = after.forms.filter(
    (each) => !each.isIncidental && each.buttons.length > 0 && (each.ref === form.ref || !old.has(each.ref)),
  );
  const hasStepButton = ({ buttons }: Form): boolean =>
    buttons.some(({ text }) => GOES_ON.test(text) || GOES_BACK.test(text));
  const saysStep = freshText.some((text) => Number(STEP.exec(text)?.[1]) > 1);
  const isStep = (each: Form): boolean =>
    hasNew(each)
      ? GOES_ON.test(button) || saysStep || requests.length === 0 || hasStepButton(each)
      : GOES_ON.test(button) &&
        (requests.length === 0 ||
          !freshText.some((text) => CONFIRMS.test(text)) ||
          each.buttons.some(({ text }) => GOES_BACK.test(text)));
  return candidates.find(isStep);
}

/** Signs of a failure that need no words, which may be in any language. */
function doubtOf(
  { form, after, requests, outcome, freshText, hasThrown }: Evidence,
  again: Form | undefined,
  isConfirmed: boolean,
): Doubt | undefined {
  if (requests.length === 0) {
    // With nothing else sent, a write to another site may have been the form's.
    const isOpen = (request: PageRequest): boolean => hasFailed(request) || outcome.pending.includes(request);
    if (outcome.requests.some((request) => request.isWrite && isOpen(request))) return 'other_site';
    return hasThrown ? 'script_failed' : undefined;
  }
  const isPraised = isConfirmed || after.messages.some(({ tone }) => tone === 'success');
  if (isPraised || !outcome.navigated || !requests.some(({ isWrite }) => isWrite)) return undefined;
  // Values kept beside a new remark are how a server asks for a correction, though also how it may show saved settings.
  const isStillFilled = again?.fields.some(({ kind, values }) => kind === 'text' && values.length > 0);
  if (again) return isStillFilled && freshText.length > 0 ? 'same_form' : undefined;
  // After registering, a sign-in page is the way on. After any other form it means that the session had ended.
  const signsIn = ({ url, fields }: Form): boolean =>
    SIGN_IN.test(url) && fields.some(({ type }) => type === 'password');
  const isAboutAccount = SIGN_IN.test(form.url) || form.fields.some(({ type }) => type === 'password');
  return !isAboutAccount && mainForms(after).some(signsIn) ? 'sign_in' : undefined;
}

export function judgeSubmit(evidence: Evidence): Verdict {
  const { requests, outcome, freshText, after } = evidence;
  const again = sameForm(evidence);
  const found = { ...complaintsOf(evidence, again), form: again };
  // The last answer from each address counts: a page may sign in again and repeat its request.
  const answers = [...new Map(requests.map((request) => [`${request.method} ${request.url}`, request])).values()];
  const failed = answers.find(hasFailed);
  if (failed)
    return {
      ...found,
      status: failed.status !== undefined && failed.status < 500 ? 'not_accepted' : 'server_error',
      request: failed,
    };
  const unanswered = answers.find(({ status, isDone }) => status === undefined && !isDone);
  if (unanswered) return { ...found, status: 'unconfirmed', doubt: 'unanswered', request: unanswered };
  const request = answers.at(-1);
  const next = nextStep(evidence, again);
  if (found.complaints.length > 0) return { ...found, status: 'not_accepted', request };
  if (evidence.refusal)
    return { ...found, status: 'not_accepted', request, complaints: [`The server answered: ${evidence.refusal}`] };
  if (next) return { ...found, status: 'advanced', form: next };
  const isConfirmed = freshText.some((text) => CONFIRMS.test(text));
  const doubt = doubtOf(evidence, again, isConfirmed);
  if (doubt) return { ...found, status: 'unconfirmed', doubt, request };
  if (request || !again || isConfirmed || outcome.urlChanged) return { ...found, status: 'submitted', request };
  const hasChanged = freshText.length > 0 || after.forms.length !== evidence.before.forms.length;
  return hasChanged
    ? { ...found, status: 'unconfirmed', doubt: 'nothing_sent' }
    : { ...found, status: 'nothing_changed' };
}
