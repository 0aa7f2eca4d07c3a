// Whether a field holds the text that it was given.

export const fold = (text: string): string =>
  text
    .normalize('NFD')
    .replace(/(?<=[a-z])\p{M}+/giu, '')
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .trim();

export const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const AMOUNT = /^[^\p{L}\p{N}.,-]*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)[^\p{L}\p{N}.,-]*$/u;

/** As much of Europe writes one: "1.234,50" or "1 234,5". Three digits after the comma could be thousands. */
const COMMA_AMOUNT = /^[^\p{L}\p{N}.,-]*(-?(?:\d{1,3}(?:[.\s']\d{3})+|\d+)),(\d{1,2})[^\p{L}\p{N}.,-]*$/u;

function amountOf(text: string): number {
  const [, whole, fraction] = COMMA_AMOUNT.exec(text) ?? [];
  if (whole) return Number(`${whole.replace(/[^\d-]/g, '')}.${fraction}`);
  return Number(AMOUNT.exec(text)?.[1]?.replaceAll(',', '') ?? Number.NaN);
}

/** `reformatted` is the same content in other clothes, such as a mask's brackets or upper case. */
export function compareText(given: string, held: string, type: string): 'same' | 'reformatted' | undefined {
  const lines = (text: string): string =>
    type === 'richtext' ? text.replace(/\s+/g, ' ').trim() : text.replace(/\r\n?/g, '\n');
  if (lines(given) === lines(held)) return 'same';
  if (type === 'password') return undefined;
  if (fold(given) === fold(held)) return 'reformatted';
  if (type === 'email' || type === 'url' || given.includes('@') || bare(given) === '') return undefined;
  // A lost point or sign changes an amount, and so do digits that a mask moved behind the point.
  const [before, after] = [amountOf(given), amountOf(held)];
  if (/^-|[.,]/.test(given) || /[.,]/.test(held)) {
    if (!Number.isNaN(before) && !Number.isNaN(after)) return before === after ? 'reformatted' : undefined;
    if (/^\D*\d+[.,]\d+\D*$/.test(given) && given.replace(',', '.') !== held.replace(',', '.')) return undefined;
    if (/^\D*[\d.]+,\d{1,2}\D*$/.test(held) && /^\d+$/.test(given)) return undefined;
  }
  // An underscore is a place that a mask still wants filled.
  if (held.includes('_') && !given.includes('_')) return undefined;
  const withoutDialCode = held.replace(/^\+\d{1,3}(?=\D)/, '');
  return bare(given) === bare(held) || bare(given) === bare(withoutDialCode) ? 'reformatted' : undefined;
}
