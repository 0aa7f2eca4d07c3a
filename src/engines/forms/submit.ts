import { outside } from '../../core/content.js';
import { explain, ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import { act, type Outcome } from '../browser/action.js';
import { ignore } from '../browser/cdp.js';
import { click, press, unlessObstacle } from '../browser/input.js';
import type { PageElement } from '../browser/refs.js';
import { followReplies } from '../browser/replies.js';
import { siteOf } from '../browser/site.js';
import type { Tab } from '../browser/tab.js';
import type { PageRequest } from '../browser/traffic.js';
import { type Item, type View, viewOf } from '../browser/view.js';
import { learn } from './facts.js';
import { ledgerOf, type Verified } from './ledger.js';
import {
  type Button,
  type Field,
  type Form,
  formNamed,
  mainForms,
  nameOfField,
  noForm,
  type Reading,
  readForms,
  refOfButton,
} from './reading.js';
import { carries, followBodies, missingFrom, pairsUp, type Sent } from './sent.js';
import { quote } from './values.js';
import { judgeSubmit, type Verdict } from './verdict.js';
import { GOES_BACK, GOES_ON, SENDS, SIDE_STEP, UNDOES } from './wording.js';

export interface SubmitRequest {
  form?: string;
  control?: string;
  again?: boolean;
}

export interface SubmitReport extends Verdict {
  outcome: Outcome;
  /** Verified fields whose values the request should have held, and did not. */
  unsent: Field[];
  /** What is new on the page. */
  fresh: Item[];
}

const MAX_WORKING_MS = 4000;

const ambiguous = (what: string, argument: string, lines: string[]): ToolError =>
  new ToolError('ambiguous', `Several ${what} could be meant.`, `Name one with \`${argument}\`.`, {
    detail: outside(lines.slice(0, 10).join('\n')),
  });

function chooseForm(reading: Reading, { form, control }: SubmitRequest, tab: Tab): Form {
  if (form !== undefined) return formNamed(reading, form, tab);
  const button = control === undefined ? undefined : tab.context.refs.locate(control);
  const owners = reading.forms.filter(({ buttons }) =>
    buttons.some(({ frame, id }) => frame === button?.frame && id === button.id),
  );
  const last = (owners.length > 0 ? owners : reading.forms).find(
    ({ ref, isNative, buttons }) => ref === ledgerOf(tab).lastForm && (isNative || buttons.length > 0),
  );
  if (last ?? owners[0]) return (last ?? owners[0]) as Form;
  // An editor or a card field in a frame of its own is sent by the form around it.
  const sendable = {
    ...reading,
    forms: reading.forms.filter(({ isNative, buttons }) => isNative || buttons.length > 0),
  };
  const main = mainForms(sendable.forms.length > 0 ? sendable : reading);
  const edited = sendable.forms.filter(({ fields }) =>
    fields.some(({ kind, values, edits }) => values.length > 0 && (edits > 0 || kind === 'text')),
  );
  const [only, ...others] = edited.length === 1 ? edited : main;
  if (!only) throw noForm();
  if (others.length === 0 || button) return only;
  throw ambiguous(
    'forms',
    'form',
    main.map(
      ({ ref, fields, buttons }) =>
        `${ref} form: ${[...fields.slice(0, 4).map(nameOfField), buttons[0]?.text].join(', ')}`,
    ),
  );
}

function worthOf({ text, isNative }: Button): number {
  const goes = SENDS.test(text) || GOES_ON.test(text);
  if ((UNDOES.test(text) || GOES_BACK.test(text)) && !goes) return isNative ? 0.5 : 0;
  return Number(isNative) * 2 + Number(goes) * 2 + Number(GOES_ON.test(text)) - (SIDE_STEP.test(text) ? 1.5 : 0);
}

/** A button that undoes is taken only where it is the form's one button, as in "Delete account". */
export function submitButtons({ buttons }: Form): Button[] {
  const top = Math.max(buttons.length === 1 ? 0 : 1, ...buttons.map(worthOf));
  const best = buttons.filter(
    (button) => worthOf(button) === top && (top > 0 || !(UNDOES.test(button.text) || GOES_BACK.test(button.text))),
  );
  const enabled = best.filter(({ isDisabled }) => !isDisabled);
  return enabled.length > 0 ? enabled : best;
}

function chooseControl(form: Form, control: string | undefined, tab: Tab): (PageElement & Partial<Button>) | undefined {
  if (control !== undefined) {
    const element = tab.context.refs.locate(control);
    return form.buttons.find(({ frame, id }) => frame === element.frame && id === element.id) ?? element;
  }
  const buttons = submitButtons(form);
  if (new Set(buttons.map(({ text }) => text)).size <= 1) return buttons[0];
  throw ambiguous(
    'buttons',
    'control',
    buttons.map((button) => `${refOfButton(button)} button ${quote(button.text)}`),
  );
}

/** Throws, with nothing sent, if the page has changed a verified field. Having been told once, the caller may go on. */
function checkUnchanged(form: Form, tab: Tab): void {
  const ledger = ledgerOf(tab);
  const lines = ledger.entriesOf(form).flatMap(({ field, now }) => {
    if (!now || (now.values.join('\n') === field.values.join('\n') && !now.isDisabled && !now.isHollow)) return [];
    ledger.note(now, undefined);
    if (now.edits > field.edits) return [];
    const held = now.isSecret || field.isConcealed ? 'was rewritten' : `now holds ${quote(now.values.join(', '))}`;
    return `${nameOfField(now)} ${now.isDisabled ? 'is now disabled' : now.values.length === 0 || now.isHollow ? 'was cleared' : held}`;
  });
  if (lines.length === 0) return;
  const hint = 'Nothing was submitted. Fill them again, or repeat this call to submit the form as it is.';
  throw new ToolError('changed_before_submit', 'CHANGED BEFORE SUBMIT: the page altered verified fields.', hint, {
    detail: outside(lines.join('\n')),
  });
}

const repeated = (): ToolError =>
  new ToolError(
    'duplicate_submit',
    'Refused: this form was already submitted less than 30 s ago.',
    'To send it a second time on purpose, pass again: true.',
  );

function disabledButton(form: Form): ToolError {
  const faults = form.fields.flatMap((field) => {
    const fault =
      field.error ?? field.violation ?? (field.isRequired && field.values.length === 0 && 'required and empty');
    return fault ? `${nameOfField(field)}: ${fault}` : [];
  });
  return new ToolError(
    'not_accepted',
    "NOT ACCEPTED: the form's button is disabled.",
    'Fill in what the page needs first.',
    { detail: outside(faults.join('\n')) },
  );
}

async function pressEnter(form: Form): Promise<void> {
  const field = form.fields.findLast(({ kind, type }) => kind === 'text' && type !== 'textarea' && type !== 'richtext');
  if (!field)
    throw new ToolError(
      'not_found',
      'The form has no button that sends it.',
      'Give the ref of the one to click as `control`.',
    );
  unlessObstacle(await field.frame.page('enterField', field.id), field);
  await press(field.frame.tab, 'Enter');
}

async function look(tab: Tab): Promise<{ view: View; reading: Reading }> {
  const view = await viewOf(tab);
  return { view, reading: await readForms(tab, [...new Set([view.main, ...view.items.map(({ frame }) => frame)])]) };
}

/** A form that has locked or relabelled its button is about to send, perhaps later than the wait after a click would last. */
async function whileWorking(form: Form, hasSent: () => boolean): Promise<void> {
  const { tab } = form.frame;
  const asks = ({ fields }: Form): string => fields.map(({ signature }) => signature).join();
  const looks = ({ buttons }: Form): string => buttons.map(({ text, isDisabled }) => `${text} ${isDisabled}`).join();
  const endsAt = performance.now() + MAX_WORKING_MS;
  while (!hasSent() && tab.announced.navigation === 0 && !tab.dialogs.open && performance.now() < endsAt) {
    const reading = await tab.unlessLeaving(readForms(tab, [form.frame]).catch(ignore));
    const now = reading?.forms.find(({ ref }) => ref === form.ref);
    if (
      !now ||
      now.fields.length === 0 ||
      asks(now) !== asks(form) ||
      looks(now) === looks(form) ||
      now.fields.some(({ error }) => error)
    )
      return;
    await tab.nextEvent(100);
  }
}

function freshItems(before: View, after: View): Item[] {
  const known = new Set(before.items.map(({ role, text }) => `${role} ${text}`));
  return after.items.filter(({ kind, role, text }) => kind !== 'frame' && text !== '' && !known.has(`${role} ${text}`));
}

/** Documents, and the script requests that hold the form's values. Failing those, writes that seem to be the form's, and not a tracker's. */
function sendingRequests({ requests }: Outcome, bodies: ReadonlyMap<string, Sent>, form: Form): PageRequest[] {
  const withValues = requests.filter((request) => carries(bodies.get(request.url), form.fields));
  const documentAt = requests.findIndex(({ isNavigation }) => isNavigation);
  const seemsOwn = ({ url }: PageRequest): boolean =>
    siteOf(url) === siteOf(form.url) || pairsUp(bodies.get(url), form.fields);
  const isOwnWrite = (request: PageRequest, index: number): boolean =>
    request.isWrite &&
    (documentAt < 0 || index <= documentAt) &&
    (request.type === 'Document' || (withValues.length === 0 && seemsOwn(request)));
  return requests.filter(
    (request, index) =>
      request.isNavigation ||
      (request.type === 'Document' && form.frame.parentId !== undefined) ||
      withValues.includes(request) ||
      isOwnWrite(request, index),
  );
}

/** Call it within the tab's turn. */
export async function submitForm(tab: Tab, request: SubmitRequest, call: ToolContext): Promise<SubmitReport> {
  const ledger = ledgerOf(tab);
  const { reading: before, view: viewBefore } = await look(tab);
  const isUntouched = before.fields.every(({ edits, values }) => edits === 0 || values.length === 0);
  if (
    !request.again &&
    request.form === undefined &&
    request.control === undefined &&
    isUntouched &&
    ledger.showsReceipt(tab)
  )
    throw repeated();
  const form = chooseForm(before, request, tab);
  const control = chooseControl(form, request.control, tab);
  const button = control?.text ?? '';
  if (!request.again && ledger.wasJustSent(form, button)) throw repeated();
  checkUnchanged(form, tab);
  if (control?.isDisabled) throw disabledButton(form);

  const entries: Verified[] = ledger.entriesOf(form);
  const { bodies, stop } = followBodies([tab.main, form.frame]);
  const replies = followReplies([tab.main, form.frame]);
  const { thrownCount } = tab.traffic;
  const oldPopups = new Set(tab.context.popups);
  const outcome = await act(tab, async () => {
    await (control ? click(control) : pressEnter(form));
    await whileWorking(form, () => bodies.size > 0);
  })
    .finally(stop)
    .finally(replies.stop);
  if (tab.dialogs.open) throw tab.dialogs.blocked();
  const inNewTabs = tab.context.popups.flatMap((popup) =>
    oldPopups.has(popup) ? [] : (popup.traffic.navigation ?? popup.document ?? []),
  );
  const requests = [...sendingRequests(outcome, bodies, form), ...inNewTabs];
  // Before anything else can fail: from here on a repeat would be a second submit.
  if (requests.length > 0) ledger.sent(form, button);

  const now = tab.isClosed || tab.traffic.navigation ? undefined : await look(tab);
  const fresh = now ? freshItems(viewBefore, now.view) : [];
  const after = now?.reading ?? { forms: [], fields: [], messages: [] };
  const alerts = tab.dialogs.untold.map(({ message }) => message);
  const freshText = [
    ...fresh.flatMap(({ kind, text }) => (kind === 'control' ? [] : text)),
    ...outcome.passingMessages,
    ...alerts,
  ];
  // Of several writes with the form's values, the earlier may be look-ups, whose "no" the page has dealt with.
  const withValues = requests.findLast(({ isWrite, url }) => isWrite && carries(bodies.get(url), form.fields));
  const refusal = (await replies.refusalsOf(withValues ? requests.slice(requests.indexOf(withValues)) : requests))[0]
    ?.answer;
  const hasThrown = tab.traffic.thrownCount > thrownCount;
  const verdict = judgeSubmit({ form, button, before, after, outcome, requests, freshText, refusal, hasThrown });
  const isAccepted = verdict.status === 'submitted' || verdict.status === 'advanced';
  if (isAccepted) ledger.close(form, verdict.status === 'submitted');
  if (verdict.status === 'submitted') ledger.sent(form, button);
  if (verdict.status === 'not_accepted' || (verdict.status === 'advanced' && GOES_ON.test(button)))
    ledger.mayRepeat(form, button);
  ledger.lastForm = verdict.form?.ref;
  // The form has been sent, so a memory that fails must not turn this into a failure.
  await learn({ ...verdict, form, entries, isAccepted }, tab.context.runtime, call).catch((error) =>
    tab.context.runtime.warn(explain(error)),
  );
  const sent = requests.flatMap(({ url }) => bodies.get(url) ?? []);
  return {
    ...verdict,
    outcome,
    fresh,
    unsent:
      verdict.status === 'submitted'
        ? missingFrom(
            sent,
            entries.map(({ field }) => field),
          )
        : [],
  };
}
