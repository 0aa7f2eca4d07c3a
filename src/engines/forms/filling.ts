// Fills in rounds: set what can be set, let the page react, read everything again. Dependent fields come into reach that way.
import { type Segment, toSegments } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { act, type Outcome } from '../browser/action.js';
import { CdpError } from '../browser/cdp.js';
import { DIALOG_OPEN } from '../browser/dialogs.js';
import type { Tab } from '../browser/tab.js';
import type { Picked } from './combobox.js';
import { EXACT, type Match, type Matching, matchKeys, type Target } from './match.js';
import { withParts } from './parts.js';
import { type Plan, planFor, type Refusal } from './plans.js';
import { type Field, FORMS, membersOf, type Reading, readForms } from './reading.js';

export interface Entry {
  /** A label, a name or a ref. */
  key: string;
  value: unknown;
  /** The key of the fact that the value is. */
  fact?: string;
  /** Memory chose the fact, not the caller. */
  isAuto?: boolean;
  /** It chose by the form's playbook. */
  isProven?: boolean;
  /** The caller's key, where its value was cut up for several boxes. */
  partOf?: string;
}

export interface Job extends Entry {
  match: Match;
  /** Absent unless the key names exactly one field. */
  target?: Target;
  plan?: Plan | Refusal;
  tries: number;
  /** What its last try gave. */
  picked?: Picked;
  /** How many values had been set in all when it was last tried. */
  triedAt: number;
  /** The field as it was before the last try. */
  lastField?: Field;
  /** What the page said against the field before it was set. */
  errorBefore?: string;
}

const MAX_ROUNDS = 12;
const MAX_TRIES = 2;
/** How long a field that is still empty of options, or disabled, is watched after the page has gone quiet. */
const PATIENCE_MS = 3000;
const PATIENCE_TICK_MS = 100;
/** These end the whole call. Any other failure is one field's. */
const FATAL = new Set([DIALOG_OPEN, 'approval_required', 'timeout', 'cancelled', 'page_unresponsive', 'tab_crashed']);

export function holds({ plan, picked, target, tries }: Job): Plan['holds'] {
  if (!plan || 'problem' in plan || !target || target.field.isHollow) return undefined;
  if (plan.isWidget) return picked?.shown?.join('\n') === target.field.values.join('\n') ? 'same' : undefined;
  // A file of the same name may be another file.
  return target.field.kind === 'file' && (tries === 0 || picked?.problem) ? undefined : plan.holds;
}

export const conceal = (field: Field, isConcealed: boolean): Promise<void> =>
  field.frame.call(FORMS, 'conceal', [field.id, ...membersOf(field)], isConcealed);

/** Groups the jobs that can be sent together. The page takes them in order, and does not draw itself after each. */
function inFlights(jobs: readonly Job[]): Job[][] {
  const isQuick = ({ plan, tries, fact }: Job): boolean =>
    (plan as Plan).isOneMessage === true && tries === 0 && fact === undefined;
  const flights: Job[][] = [];
  for (const [index, job] of jobs.entries()) {
    const previous = jobs[index - 1];
    if (previous && isQuick(previous) && isQuick(job) && previous.target?.field.frame === job.target?.field.frame)
      flights.at(-1)?.push(job);
    else flights.push([job]);
  }
  return flights;
}

export class Filling {
  readonly jobs: Job[] = [];
  matching: Matching = { matches: new Map(), form: undefined, rivals: [] };
  /** What the last wait for the page ended with. */
  outcome: Outcome | undefined;
  /** What the model must see beside the report, such as what covers a field. */
  readonly details = new Map<string, Segment>();
  private applied = 0;

  /** @param scope The ref of the only form to look in. */
  constructor(
    private readonly tab: Tab,
    public reading: Reading,
    private readonly scope?: string,
  ) {}

  async fill(entries: readonly Entry[]): Promise<void> {
    this.jobs.push(
      ...withParts(entries, this.fieldsInScope()).map((entry) => ({
        ...entry,
        match: { rank: 0, targets: [] },
        tries: 0,
        triedAt: 0,
      })),
    );
    this.assess();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const due = this.jobs.filter((job) => this.isDue(job));
      const exact = due.filter(({ match }) => match.rank >= EXACT);
      // A guess waits while setting another field may still bring up one that fits better.
      if (due.length > 0) await this.apply(exact.length > 0 ? exact : due);
      else if (!(await this.waitForLateFields())) return;
      if (this.tab.dialogs.open) throw this.tab.dialogs.blocked();
      await this.refresh();
    }
  }

  private async refresh(): Promise<void> {
    this.reading = await readForms(this.tab);
    this.assess();
  }

  private fieldsInScope(): Field[] {
    return this.reading.forms.find(({ ref }) => ref === this.scope)?.fields ?? this.reading.fields;
  }

  private assess(): void {
    const inScope = this.fieldsInScope();
    this.matching = matchKeys(new Map(this.jobs.map(({ key, value }) => [key, value])), inScope, this.matching.form);
    const claimed = new Map<object, Job>();
    for (const job of this.jobs) {
      job.match = this.matching.matches.get(job.key) ?? job.match;
      job.target = this.redrawn(job, inScope) ?? (job.match.targets.length === 1 ? job.match.targets[0] : undefined);
      job.plan = job.target && planFor(job.target, job.value);
      if (!job.target) continue;
      const rival = claimed.get(job.target.option ?? job.target.field);
      if (rival) job.plan = { problem: `"${rival.key}" names the same field` };
      else claimed.set(job.target.option ?? job.target.field, job);
    }
  }

  /** A key stays with the field that it has set, also when the page replaces that element or adds one like it. */
  private redrawn({ lastField }: Job, fields: readonly Field[]): Target | undefined {
    if (!lastField || lastField.kind === 'radios' || lastField.kind === 'checkboxes') return undefined;
    const alike = fields.filter(({ signature }) => signature === lastField.signature);
    const field =
      alike.find(({ ref }) => ref === lastField.ref) ??
      alike.find(({ formRef }) => formRef === lastField.formRef) ??
      (alike.length === 1 ? alike[0] : undefined);
    return field && { field };
  }

  private isDue(job: Job): boolean {
    if (!job.plan || 'problem' in job.plan || holds(job) || job.tries >= MAX_TRIES) return false;
    // What was refused is tried again only if another field has changed since, or if a list showed that it takes several values.
    return (
      !job.picked?.problem ||
      this.applied > job.triedAt ||
      (job.plan.isWidget === true && (job.target?.field.values.length ?? 0) > 1)
    );
  }

  /** In page order. Plain fields share one wait for the page. */
  private async apply(due: readonly Job[]): Promise<void> {
    const place = ({ target }: Job): number => this.reading.fields.indexOf(target?.field as Field);
    const isWidget = ({ plan }: Job): boolean => (plan as Plan).isWidget === true;
    const queue = due.toSorted((a, b) => place(a) - place(b));
    while (queue.length > 0 && !this.tab.dialogs.open) {
      const widgetAt = queue.findIndex(isWidget);
      if (widgetAt === 0) {
        await this.attempt(queue.shift() as Job);
        continue;
      }
      const batch = queue.splice(0, widgetAt < 0 ? queue.length : widgetAt);
      this.outcome = await act(this.tab, async () => {
        for (const jobs of inFlights(batch))
          if (!this.isLeaving()) await Promise.all(jobs.map((job) => this.attempt(job)));
        // Pages validate and format when a field is left.
        if (!this.isLeaving())
          await this.tab.unlessLeaving(
            batch
              .at(-1)
              ?.target?.field.frame.call(FORMS, 'blur')
              .catch(() => undefined) ?? Promise.resolve(),
          );
      });
    }
  }

  private isLeaving(): boolean {
    return this.tab.traffic.navigation !== undefined;
  }

  private async attempt(job: Job): Promise<void> {
    const { field } = job.target as Target;
    if (field.frame.isGone) return;
    try {
      if (field.isSecret) this.tab.call?.session.secrets.add(String(job.value));
      if (job.fact !== undefined) await conceal(field, true);
      job.picked = await (job.plan as Plan).apply(job.tries > 0);
      if (!job.picked?.problem) this.applied++;
    } catch (error) {
      // The page has drawn the field anew. The next round finds it again.
      if (
        (error instanceof CdpError && !this.tab.isClosed) ||
        (error instanceof ToolError && error.code === 'stale_ref')
      )
        return;
      if (!(error instanceof ToolError) || FATAL.has(error.code)) throw error;
      job.picked = { problem: `${error.message} ${error.hint}` };
      for (const segment of toSegments(error.extras.detail)) this.details.set(JSON.stringify(segment), segment);
    }
    if (job.tries++ === 0) job.errorBefore = field.error;
    job.triedAt = this.applied;
    job.lastField = field;
  }

  /** For options that come later than the wait after an action lasts. Resolves to whether a field became ready. */
  private async waitForLateFields(): Promise<boolean> {
    const isEarly = ({ plan, target, isAuto }: Job): boolean =>
      plan !== undefined &&
      'problem' in plan &&
      plan.isEarly === true &&
      !isAuto &&
      (this.applied > 0 || target?.field.kind === 'select');
    const endsAt = performance.now() + PATIENCE_MS;
    while (this.jobs.some(isEarly) && performance.now() < endsAt) {
      await this.tab.nextEvent(PATIENCE_TICK_MS);
      await this.refresh();
      if (this.jobs.some((job) => this.isDue(job))) return true;
    }
    return false;
  }
}
