// What a tab's fills have verified and what it last sent, for the checks before a submit.
import { digest } from '../../core/digest.js';
import type { Frame } from '../browser/frame.js';
import type { Tab } from '../browser/tab.js';
import type { Field, Form } from './reading.js';

const REPEAT_WINDOW_MS = 30_000;

export interface Verified {
  /** As it was read back. */
  field: Field;
  /** The key of the fact that the caller put in it, or that the playbook did. */
  fact?: string;
}

const contentOf = ({ url, fields }: Form, button: string): string =>
  digest(
    url,
    button,
    fields.map(({ signature, values }) => [signature, values]),
  );

class Ledger {
  /** The form that was filled last. */
  lastForm: string | undefined;
  /** When a form was last accepted, if nothing has been filled since. */
  private accepted: { at: number; main: Frame } | undefined;
  private verified: Verified[] = [];
  private readonly sentAt = new Map<string, number>();

  /** Records that a field was worked on: with what it holds if that is right, else with nothing. */
  note(field: Field, verified: Verified | undefined): void {
    const isSame = ({ field: known }: Verified): boolean =>
      known.formRef === field.formRef && known.signature === field.signature;
    this.verified = this.verified.filter((each) => !each.field.frame.isGone && !isSame(each));
    if (verified) this.verified.push(verified);
    this.accepted = undefined;
  }

  /** What was verified in a form, each with the field as it is now. */
  entriesOf(form: Form): (Verified & { now: Field | undefined })[] {
    return this.verified
      .filter(({ field }) => field.formRef === form.ref)
      .map((entry) => ({ ...entry, now: form.fields.find(({ signature }) => signature === entry.field.signature) }));
  }

  sent(form: Form, button: string): void {
    this.sentAt.set(contentOf(form, button), Date.now());
  }

  /** For what was turned down, and for a step that one may go back to. */
  mayRepeat(form: Form, button: string): void {
    this.sentAt.delete(contentOf(form, button));
  }

  /** The form has been taken, or has moved on to another step. */
  close(form: Form, isAccepted: boolean): void {
    this.verified = this.verified.filter(({ field }) => field.formRef !== form.ref);
    if (isAccepted) this.accepted = { at: Date.now(), main: form.frame.tab.main };
  }

  wasJustSent(form: Form, button: string): boolean {
    for (const [content, at] of this.sentAt) if (Date.now() - at > REPEAT_WINDOW_MS) this.sentAt.delete(content);
    return this.sentAt.has(contentOf(form, button));
  }

  /** Whether the tab still shows the page that answered a submit a moment ago. */
  showsReceipt(tab: Tab): boolean {
    return this.accepted?.main === tab.main && Date.now() - this.accepted.at < REPEAT_WINDOW_MS;
  }
}

const ledgers = new WeakMap<Tab, Ledger>();

export function ledgerOf(tab: Tab): Ledger {
  const ledger = ledgers.get(tab) ?? new Ledger();
  ledgers.set(tab, ledger);
  return ledger;
}
