import { squeeze } from './visibility.js';

const MAX_DESCRIPTION_CHARS = 80;
const MIN_ICON_PIXELS = 8;
const MIN_PICTURE_PIXELS = 100;
const FIGURE_TAGS = new Set(['img', 'progress', 'meter', 'video', 'audio', 'canvas']);
const FIGURE_ROLES = new Set(['img', 'progressbar', 'meter']);

/** Whether the element draws something, and shows no children. */
export const isFigure = (element: Element, tag: string, role: string | null): boolean =>
  FIGURE_TAGS.has(tag) || (role !== null && FIGURE_ROLES.has(role) && element.textContent?.trim() === '');

function amountOf(element: Element): string {
  if (element instanceof HTMLProgressElement && element.position < 0) return '';
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    return `${element.value}/${element.max}`;
  const now = element.getAttribute('aria-valuenow');
  return (
    element.getAttribute('aria-valuetext') ?? (now ? `${now}/${element.getAttribute('aria-valuemax') ?? 100}` : '')
  );
}

/** What a figure says, such as `[image: Sold out]`. Empty for decoration, and for what is too small to see. */
export function figureText(element: Element, tag: string, role: string | null): string {
  const label = element.getAttribute('aria-label') ?? element.getAttribute('alt') ?? '';
  const isImage = tag === 'img' || role === 'img';
  const isGauge = /progress|meter/.test(role ?? tag);
  const description = squeeze(isGauge ? `${label} ${amountOf(element)}` : label).slice(0, MAX_DESCRIPTION_CHARS);
  if (isImage && description === '') return '';
  const { width, height } = element.getBoundingClientRect();
  if (width < (isImage || isGauge ? MIN_ICON_PIXELS : MIN_PICTURE_PIXELS) || height < (isGauge ? 1 : MIN_ICON_PIXELS))
    return '';
  return `[${isImage ? 'image' : (role ?? tag)}${description && `: ${description}`}]`;
}
