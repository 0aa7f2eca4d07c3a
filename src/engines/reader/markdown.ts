import type { Block, Mark } from './block.js';

const DELIMITERS = { strong: '**', emphasis: '*', struck: '~~' };

/** The absolute form of an address that leads to another web page. */
export function webAddress(href: string, base: URL | undefined): string | undefined {
  if (href.startsWith('#')) return undefined;
  const url = URL.parse(href, base?.href);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url.href : undefined;
}

/** Backticks enough to enclose `code`. */
function ticksFor(code: string, atLeast: number): string {
  return '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

function marked(text: string, { type, href = '' }: Mark, linkBase: URL | undefined): string {
  if (type === 'code') return text.includes('`') ? `${ticksFor(text, 2)} ${text} ${ticksFor(text, 2)}` : `\`${text}\``;
  if (type !== 'link') return `${DELIMITERS[type]}${text}${DELIMITERS[type]}`;
  const address = linkBase && webAddress(href, linkBase);
  if (!address || address === text) return text;
  return `[${text.replace(/[[\]]/g, '\\$&')}](${address.replaceAll('(', '%28').replaceAll(')', '%29')})`;
}

function inline({ text, marks = [], kind }: Block, linkBase: URL | undefined): string {
  let markdown = '';
  let done = 0;
  for (const mark of marks) {
    if (kind === 'heading' && (mark.type === 'strong' || mark.type === 'emphasis')) continue;
    markdown += text.slice(done, mark.start) + marked(text.slice(mark.start, mark.end), mark, linkBase);
    done = mark.end;
  }
  return markdown + text.slice(done);
}

/** A block's text with the one mark that changes what it says. */
export const struckText = (block: Block): string =>
  inline({ ...block, marks: block.marks?.filter(({ type }) => type === 'struck') }, undefined);

export const markdownRow = (cells: readonly string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

export function markdownTable([header = [], ...rows]: readonly string[][]): string {
  return [header, header.map(() => '---'), ...rows].map(markdownRow).join('\n');
}

function bodyOf(block: Block, linkBase: URL | undefined): string {
  if (block.rows) return markdownTable(block.rows);
  if (block.kind === 'heading')
    return `${'#'.repeat(block.level ?? 1)} ${inline(block, linkBase).replaceAll('\n', ' ')}`;
  if (block.kind !== 'code') return inline(block, linkBase);
  const fence = ticksFor(block.text, 3);
  return `${fence}${block.language ?? ''}\n${block.text}\n${fence}`;
}

const opensItem = ({ prefix, indent }: Block): boolean => prefix !== indent;

/** Blocks as Markdown. Links keep their targets only if `linkBase` is given. */
export function toMarkdown(blocks: readonly Block[], linkBase?: URL): string {
  const parts = blocks.map((block, index) => {
    const before = blocks[index - 1];
    const gap = before?.indent && opensItem(block) ? '\n' : '\n\n';
    const body = bodyOf(block, linkBase);
    return `${before ? gap : ''}${block.prefix ?? ''}${block.indent ? body.replaceAll('\n', `\n${block.indent}`) : body}`;
  });
  return parts.join('');
}
