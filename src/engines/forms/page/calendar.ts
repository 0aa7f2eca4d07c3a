// Drives a date picker as a person does, so that its own rules (first and last day, closed days) hold.
import { isDisabled, nameOf } from '../../browser/page/names.js';
import { deepQuery } from '../../browser/page/tree.js';
import { nextFrame } from '../../browser/page/watch.js';
import { readDate } from '../../values/dates.js';
import type { FormsPageApi } from '../page-types.js';
import { announce, press } from './widgets.js';

const MAX_MONTH_STEPS = 2400;
const MAX_OPENING_FRAMES = 20;
const MIN_DAYS_SHOWN = 7;

interface Day {
  cell: HTMLElement;
  date: string;
}

function dateOf(cell: HTMLElement): string | undefined {
  const { date, day, year, month } = cell.dataset;
  // jQuery UI counts months from 0.
  const text =
    year && month
      ? `${year}-${Number(month) + 1}-${cell.textContent}`
      : (cell.getAttribute('aria-label') ?? date ?? day ?? '');
  try {
    return readDate(text, document.documentElement.lang || undefined).slice(0, 10);
  } catch {
    return undefined;
  }
}

function daysIn(root: ParentNode): Day[] {
  return deepQuery('[aria-label],[data-date],[data-day],[data-year]', root)
    .filter(
      (cell) => /^\s*\d\d?\s*$/.test(cell.textContent ?? '') && cell.checkVisibility({ visibilityProperty: true }),
    )
    .flatMap((cell) => {
      const date = dateOf(cell);
      return date ? { cell, date } : [];
    });
}

const describes = (element: Element, words: RegExp): boolean =>
  words.test(`${element.getAttribute('aria-label')} ${element.getAttribute('title')} ${element.getAttribute('class')}`);

function arrowIn(calendar: Element, direction: RegExp): HTMLElement | undefined {
  const isArrow = (each: Element): boolean =>
    describes(each, direction) && !describes(each, /day|year/i) && each.checkVisibility();
  return deepQuery('button,a,span,div,th', calendar).find(isArrow);
}

function enter(input: HTMLInputElement | undefined, value: string): void {
  if (!input) return;
  input.focus();
  input.value = value;
  announce(input, ['input', 'keyup', 'change']);
  input.blur();
}

const inputIn = (calendar: Element, name: RegExp): HTMLInputElement | undefined =>
  deepQuery('input', calendar).find((input) => name.test(nameOf(input))) as HTMLInputElement | undefined;

function enterTime(calendar: Element, time: string): void {
  const [hour = 0, minute = 0] = time.split(':').map(Number);
  const half = deepQuery('[class*=am-pm],[class*=ampm]', calendar)[0];
  enter(inputIn(calendar, /hour/i), String(half ? hour % 12 || 12 : hour));
  enter(inputIn(calendar, /minute/i), String(minute));
  if (half && /p/i.test(half.textContent ?? '') !== hour >= 12) press(half);
}

let daysBefore = new WeakSet<Element>();

export function noteDays(): void {
  daysBefore = new WeakSet(daysIn(document).map(({ cell }) => cell));
}

async function open(input: HTMLElement): Promise<Element | undefined> {
  press(input);
  for (let frames = 0; frames < MAX_OPENING_FRAMES; frames++) {
    await nextFrame();
    const fresh = daysIn(document).filter(({ cell }) => !daysBefore.has(cell));
    // A picker that is always open stands right after its input.
    const days = fresh.length >= MIN_DAYS_SHOWN ? fresh : daysIn(input.nextElementSibling ?? input);
    let calendar = days[0]?.cell.parentElement;
    while (calendar && !arrowIn(calendar, /next|prev/i)) calendar = calendar.parentElement;
    if (days[0]) return calendar ?? document.body;
  }
  return undefined;
}

export async function pickDate(input: HTMLElement, date: string, time: string): ReturnType<FormsPageApi['pickDate']> {
  const calendar = await open(input);
  if (!calendar) return 'no-calendar';
  if (!daysIn(calendar).some((day) => day.date === date)) enter(inputIn(calendar, /year/i), date.slice(0, 4));
  const close = (): void => press(document.documentElement);
  for (let steps = 0; steps < MAX_MONTH_STEPS; steps++) {
    const days = daysIn(calendar);
    const cell = days.find((day) => day.date === date)?.cell;
    if (cell) {
      if (isDisabled(cell) || describes(cell, /disabled/i)) break;
      press(cell);
      if (time) enterTime(calendar, time);
      await nextFrame();
      if (calendar.checkVisibility({ visibilityProperty: true })) close();
      return 'picked';
    }
    const first = days[0]?.date ?? date;
    const arrow =
      date < first ? arrowIn(calendar, /prev/i) : date > (days.at(-1)?.date ?? date) && arrowIn(calendar, /next/i);
    if (!arrow) break;
    press(arrow);
    if (daysIn(calendar)[0]?.date === first) await nextFrame();
    if (daysIn(calendar)[0]?.date === first) break;
  }
  close();
  return 'unavailable';
}
