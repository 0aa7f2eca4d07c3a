import { counted } from '../../core/content.js';
import type { Item } from '../../engines/browser/view.js';
import { costOf, inlineAfter, isField, type LineOptions, lineOf } from './lines.js';

/** In estimated tokens. Each part passes some of what it does not use on to the next. */
const BUDGET = { whole: 900, dialog: 120, text: 130, outline: 130, fields: 50, buttons: 35, navigation: 55, links: 65 };
/** A form near the start of the content is what the page is for, so it may go over the budget by this much. */
const FORM_ALLOWANCE = 500;
const MAX_PARAGRAPHS_BEFORE_FORM = 4;
const SHORT: LineOptions = { maxText: 80, maxOptions: 4 };
const PARAGRAPH: LineOptions = { maxText: 300 };
const PARAGRAPH_CHARS = 100;
const MIN_MAIN_CHARS = 200;

export interface Overview {
  lines: string[];
  /** Such as `120 controls, 9 headings`. Empty if all is shown. */
  leftOut: string;
}

const isContent = ({ region }: Item): boolean => region === 'main' || region === 'body';

const isWording = ({ kind, text }: Item): boolean => kind === 'text' && !/^(?:\[image: [^\]]*\] ?)+$/.test(text);

const isParagraph = (item: Item): boolean => item.text.length >= PARAGRAPH_CHARS && isWording(item);

/** Where the page's own content begins: at the heading that the title repeats, else at its first large one, else at its main part. */
function startOf(items: readonly Item[], title: string): number {
  const isTitle = (item: Item): boolean =>
    item.text.length > 8 && title.toLowerCase().includes(item.text.toLowerCase().slice(0, 40));
  const headings = items.filter(
    (item) => item.kind === 'heading' && item.region !== 'dialog' && item.region !== 'footer',
  );
  const titled = headings.filter(isTitle).sort((a, b) => b.text.length - a.text.length)[0];
  const mainChars = items.reduce((sum, { region, text }) => sum + (region === 'main' ? text.length : 0), 0);
  const start =
    titled ??
    headings.find((item) => item.role === 'h1' && isContent(item)) ??
    (mainChars >= MIN_MAIN_CHARS ? items.find(({ region }) => region === 'main') : items.find(isContent));
  return start ? items.indexOf(start) : 0;
}

class Selection {
  readonly chosen = new Map<number, LineOptions>();
  private readonly names = new Set<string>();
  private room = 0;

  constructor(private readonly items: readonly Item[]) {}

  /** Takes items in the order given until the budget is spent. A link or button whose name is already shown is passed over. */
  take(budget: number, indexes: Iterable<number>, { keepsRepeats = false } = {}): void {
    this.room = budget + Math.min(Math.max(this.room, 0), budget / 2);
    for (const index of indexes) {
      const item = this.items[index] as Item;
      const name = `${item.role} ${item.text}`;
      if (this.chosen.has(index) || (!keepsRepeats && this.names.has(name))) continue;
      const options = item.kind === 'text' ? PARAGRAPH : SHORT;
      const cost = costOf(item, options);
      if (this.room <= 0 || (cost > this.room * 2 && item.kind !== 'text')) return;
      this.room -= cost;
      this.chosen.set(index, options);
      this.names.add(name);
    }
  }
}

function describeRest(items: readonly Item[], chosen: ReadonlyMap<number, unknown>): string {
  const rest = items.filter((_, index) => !chosen.has(index));
  const count = (kind: Item['kind']): number => rest.filter((item) => item.kind === kind).length;
  const chars = rest.reduce((sum, { kind, text }) => sum + (kind === 'text' ? text.length : 0), 0);
  const parts: [number, string][] = [
    [count('control'), 'control'],
    [count('heading'), 'heading'],
    [count('frame'), 'frame'],
  ];
  return [
    ...parts.flatMap(([number, noun]) => (number > 0 ? counted(number, noun) : [])),
    ...(chars > 0 ? [`${chars} chars of text`] : []),
  ].join(', ');
}

function fits(items: readonly Item[], budget: number): boolean {
  let room = budget;
  return items.every((item) => {
    room -= item.text.length > budget * 6 ? budget * 2 : costOf(item);
    return room >= 0;
  });
}

/** The opening paragraphs, or on a page without prose, such as a table or a list, its first lines with their controls. */
function opening(items: readonly Item[], content: number[]): number[] {
  const prose = content.filter((index) => isParagraph(items[index] as Item));
  const firstProse = content.indexOf(prose[0] ?? -1);
  const textBefore = content.slice(0, Math.max(0, firstProse)).filter((index) => isWording(items[index] as Item));
  if (firstProse >= 0 && textBefore.length < 25) return [...textBefore.slice(0, 2), ...prose];
  return content
    .slice(0, 200)
    .flatMap((index) => (items[index]?.kind === 'text' ? [index, ...inlineAfter(items, index).slice(0, 2)] : []));
}

/** The items in page order: all if they are few, else those that matter most. */
export function overview(
  items: readonly Item[],
  title: string,
  scale = 1,
  prefixOf: (item: Item) => string = () => '',
): Overview {
  if (fits(items, BUDGET.whole * scale))
    return { lines: items.map((item) => prefixOf(item) + lineOf(item)), leftOut: '' };
  const all = items.map((_, index) => index);
  const start = startOf(items, title);
  const where = (indexes: number[], matches: (item: Item, index: number) => boolean): number[] =>
    indexes.filter((index) => matches(items[index] as Item, index));
  const content = where(all.slice(start), isContent);
  const contentFirst = [
    ...content,
    ...where(all, (item, index) => item.region !== 'dialog' && (index < start || !isContent(item))),
  ];
  const named = (role: RegExp) => (item: Item) =>
    item.kind === 'control' && role.test(item.role ?? '') && item.text !== '';
  const selection = new Selection(items);
  const take = (part: keyof typeof BUDGET, indexes: number[], keepsRepeats = false): void =>
    selection.take(BUDGET[part] * scale, indexes, { keepsRepeats });

  const dialog = where(all, ({ region }) => region === 'dialog');
  if (dialog.length > 0)
    take('dialog', [
      ...where(dialog, named(/button/)).slice(0, 4),
      ...dialog.slice(0, 2),
      ...where(dialog, isField),
      ...dialog,
    ]);
  take('text', [...(items[start]?.kind === 'heading' ? [start] : []), ...opening(items, content)], true);
  // A heading that is a link is shown as that link, which leads somewhere.
  const asLink = (index: number): number =>
    items[index + 1]?.isInline && items[index + 1]?.text === items[index]?.text ? index + 1 : index;
  const headings = where(content, ({ kind }) => kind === 'heading');
  take(
    'outline',
    headings.sort((a, b) => (items[a]?.role ?? '').localeCompare(items[b]?.role ?? '') || a - b).map(asLink),
  );
  const form = where(content, (item) => isField(item) && !(item.isInline && item.role === 'checkbox'));
  const textBeforeForm = where(content, (item, index) => index < (form[0] ?? 0) && isParagraph(item));
  if (form.length >= 3 && textBeforeForm.length <= MAX_PARAGRAPHS_BEFORE_FORM) {
    const submit = where(content, (item, index) => index > (form.at(-1) ?? 0) && item.role === 'button').slice(0, 1);
    const cost = [...submit, ...form].reduce((sum, index) => sum + costOf(items[index] as Item, SHORT), 0);
    selection.take(Math.min(cost, FORM_ALLOWANCE * scale), [...submit, ...form], { keepsRepeats: true });
  }
  take(
    'fields',
    where(
      contentFirst,
      (item) => isField(item) || item.role === 'scrollable' || (item.kind === 'frame' && isContent(item) && !item.href),
    ),
  );
  take('buttons', where(contentFirst, named(/^(?:button|tab|clickable|menuitem|option|treeitem)$/)));
  const isPaging = (item: Item): boolean =>
    /^(?:next|older|load more|show more|more results)\b|^(?:sign|log) ?in$/i.test(item.text) && item.text.length < 25;
  const links = where(all, named(/^link$/));
  const menu = where(links, (item, index) => index < start && !/^skip /i.test(item.text));
  take('navigation', [...where(links, isPaging).slice(0, 3), ...menu]);
  const own = where(content, named(/^link$/));
  take('links', [
    ...where(own, (item) => item.text.length > 12),
    ...own,
    ...where(links, ({ region }) => region !== 'footer'),
  ]);

  const shown = [...selection.chosen].sort(([a], [b]) => a - b);
  return {
    lines: shown.map(([index, options]) => prefixOf(items[index] as Item) + lineOf(items[index] as Item, options)),
    leftOut: describeRest(items, selection.chosen),
  };
}
