import { toText } from '../../core/json.js';
import { type ComponentBlock, humanized, webLink } from './blocks.js';

/** What every renderer shows of a component. */
export interface Card {
  /** The small line above the title. */
  kicker: string;
  title: string;
  /** A large number, in place of a title. */
  figure?: string;
  change?: { text: string; trend: 'up' | 'down' | 'flat' };
  facts: [label: string, text: string][];
  body?: string;
  link?: string;
}

const listed = (value: unknown): string => {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return Array.isArray(value) ? value.map(toText).join(', ') : toText(value);
};

const factsOf = (props: Record<string, unknown>, titleOf = humanized): Card['facts'] =>
  Object.entries(props).flatMap(([name, value]) =>
    listed(value) ? [[titleOf(name), listed(value)] as [string, string]] : [],
  );

function metricCard({ label, title, value, unit, change, trend, description, ...rest }: Record<string, unknown>): Card {
  const unitText = toText(unit);
  const isMoney = /^\p{Sc}$/u.test(unitText);
  const digits = { minimumFractionDigits: isMoney && !Number.isInteger(value) ? 2 : 0, maximumFractionDigits: 20 };
  const number = typeof value === 'number' ? value.toLocaleString('en', digits) : toText(value);
  const figure = isMoney
    ? number.replace(/^[-−+]?/, (sign) => sign + unitText)
    : `${number}${unitText === '%' ? '' : ' '}${unitText}`;
  const text = toText(change);
  const shown = /[1-9]/.test(text) ? (/^[-−]/.test(text) ? 'down' : 'up') : 'flat';
  return {
    kicker: toText(label ?? title),
    title: '',
    figure: figure.trim(),
    change: text ? { text, trend: trend === 'up' || trend === 'down' || trend === 'flat' ? trend : shown } : undefined,
    facts: factsOf(rest),
    body: toText(description),
  };
}

function formCard({ component, props, schema, answers }: ComponentBlock): Card {
  const titleOf = (name: string): string => toText(schema?.properties?.[name]?.title ?? name);
  const blanks = Object.entries(schema?.properties ?? {}).map(([name, field]): [string, string] => [
    titleOf(name),
    (field.enum ?? field.items?.enum)?.join(' / ') ?? '…',
  ]);
  return {
    kicker: `${humanized(component)}${answers ? ' · answered' : ''}`,
    title: toText(props.title),
    facts: answers ? factsOf(answers, titleOf) : blanks,
    body: toText(props.description),
  };
}

export function cardOf(block: ComponentBlock): Card {
  if (block.schema) return formCard(block);
  if (block.component === 'metric_card') return metricCard(block.props);
  const { url, src, ...props } = block.props;
  const link = webLink(url ?? src);
  const titleKey = ['subject', 'title', 'name'].find((key) => props[key]);
  const bodyKey = ['body', 'preview', 'description', 'text'].find((key) => props[key]);
  const others = Object.entries(link ? props : block.props).filter(([key]) => key !== titleKey && key !== bodyKey);
  return {
    kicker: humanized(block.component.replace(/_(?:card|player)$/, '')),
    title: toText(titleKey && props[titleKey]),
    facts: factsOf(Object.fromEntries(others)),
    body: toText(bodyKey && props[bodyKey]),
    link,
  };
}

export const ARROWS = { up: '▲', down: '▼', flat: '•' } as const;
