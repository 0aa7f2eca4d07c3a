// The forms of a tab, across its frames, as they are at one moment.
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { CdpError } from '../browser/cdp.js';
import type { Frame, PageBundle } from '../browser/frame.js';
import { Refs } from '../browser/refs.js';
import type { Tab } from '../browser/tab.js';
import type { FormsPageApi, PageButton, PageField, PageForm, PageMessage } from './page-types.js';

export const FORMS: PageBundle<FormsPageApi> = { name: 'forms' };

export interface Field extends PageField {
  frame: Frame;
  ref: string;
  /** Every ref by which the model may know it. */
  refs: string[];
  formRef: string;
  /** Names the field by what it asks, which holds when the page draws it anew and not when a wizard reuses its element. */
  signature: string;
}

export type Button = PageButton & { frame: Frame };

export interface Form extends Omit<PageForm, 'buttons'> {
  frame: Frame;
  ref: string;
  url: string;
  fields: Field[];
  buttons: Button[];
}

export interface Reading {
  forms: Form[];
  fields: Field[];
  messages: PageMessage[];
}

export const membersOf = ({ kind, options = [] }: PageField): number[] =>
  kind === 'radios' || kind === 'checkboxes' ? options.map(({ id }) => id) : [];

async function readFrame(frame: Frame): Promise<Reading> {
  const page = await frame.call(FORMS, 'read');
  const counts = new Map<string, number>();
  const fields = page.fields.map((field): Field => {
    const asks = `${field.label}|${field.name}`;
    const count = (counts.get(`${field.form} ${asks}`) ?? 0) + 1;
    counts.set(`${field.form} ${asks}`, count);
    const ref = frame.refOf(field.id);
    const refs = [ref, ...[...field.parts, ...membersOf(field)].flatMap((id) => frame.shownRef(id) ?? [])];
    return { ...field, frame, ref, refs, formRef: frame.refOf(field.form), signature: `${asks}|${count}` };
  });
  const forms = page.forms.map((form) => ({
    ...form,
    frame,
    ref: frame.refOf(form.id),
    url: page.url,
    fields: fields.filter((field) => field.form === form.id),
    buttons: form.buttons.map((button) => ({ ...button, frame })),
  }));
  return { forms, fields, messages: page.messages };
}

/** @param known The tab's frames, if a view has only just found them. */
export async function readForms(tab: Tab, known?: readonly Frame[]): Promise<Reading> {
  // A frame that navigates meanwhile, as an advertisement's does, has no form to offer.
  const orNothing = (error: unknown, frame: Frame): never[] | Promise<never> =>
    error instanceof CdpError && frame.parentId ? [] : Promise.reject(error);
  const frames = tab.unreachableUrl ? [] : (known ?? (await tab.frames.visible()));
  const parts = (
    await Promise.all(frames.map((frame) => readFrame(frame).catch((error) => orNothing(error, frame))))
  ).flat();
  return {
    forms: parts.flatMap(({ forms }) => forms),
    fields: parts.flatMap(({ fields }) => fields),
    messages: parts.flatMap(({ messages }) => messages),
  };
}

export const nameOfField = ({ label, name, ref }: Field): string => clip(label || name, 60) || ref;

/** What a field stands under, outermost first. */
export const placeOf = ({ section, group }: Field): string => [section, group].filter(Boolean).join(' > ');

export const refOfButton = ({ frame, id }: Button): string => frame.refOf(id);

/** The form with this ref or name, or the one that holds the field or button with this ref. */
export function formNamed({ forms }: Reading, given: string, tab: Tab): Form {
  const ref = Refs.normal(given);
  const holds = ({ fields, buttons }: Form): boolean =>
    fields.some(({ refs }) => refs.includes(ref)) || buttons.some(({ frame, id }) => frame.shownRef(id) === ref);
  const form = forms.find((each) => each.ref === ref || each.name === given) ?? forms.find(holds);
  if (form) return form;
  tab.context.refs.locate(given);
  throw new ToolError('not_found', `${ref} is no form on this page, nor part of one.`, 'form_inspect lists the forms.');
}

/** The forms that a visitor came for: those with fields, and without search boxes and the like where there is another. */
export function mainForms({ forms }: Reading): Form[] {
  const isBlank = ({ fields }: Form): boolean => fields.every(({ type }) => type === 'search');
  const tiers = [
    forms.filter((form) => !form.isIncidental && !isBlank(form)),
    forms.filter((form) => !form.isIncidental),
    forms,
  ];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

export const noForm = (): ToolError =>
  new ToolError('not_found', 'This page shows no form.', 'Open the page, dialog or section that holds it.');
