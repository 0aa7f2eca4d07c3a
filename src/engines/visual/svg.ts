// The parts that all pictures share, and the pictures that are only text: tables and cards.
import { clip } from '../../core/content.js';
import { escapeMarkup } from '../markup.js';
import { plural, shownColumns, type TableBlock } from './blocks.js';
import { ARROWS, type Card } from './cards.js';
import { oneLine, pixelsWide, wrapped } from './lettering.js';
import { FONT, LIGHT } from './palette.js';

export interface Drawing {
  width: number;
  height: number;
  svg: string;
}

export const WIDTH = 720;
const MARGIN = 20;
const ROW_HEIGHT = 30;
const MAX_ROWS = 25;
const MAX_TABLE_WIDTH = 1200;
const MAX_CARD_LINES = 40;
const CARD_WIDTH = 480;
export const TEXT_SIZE = 13;
/** Bold letters are this much wider. */
export const BOLD = 1.1;
/** To clip an inner picture takes longer than to draw it. */
export const UNCLIPPED = 'overflow="visible"';

export function label(text: string, x: number, y: number, attributes = ''): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escapeMarkup(oneLine(text))}</text>`;
}

const TEXT_STYLE = `font-family="${FONT}" font-size="${TEXT_SIZE}" fill="${LIGHT.text}"`;
const MUTED = `fill="${LIGHT.muted}"`;

/** A whole SVG document: the drawing under its title and above its notes. */
export function framed(
  { width, height, svg }: Drawing,
  title: string | undefined,
  notes: (string | undefined)[],
): string {
  const heading = wrapped(oneLine(title ?? ''), width - 2 * MARGIN, 16 * BOLD, 2);
  const top = heading.length > 0 ? 26 + 22 * heading.length : 0;
  const lines = notes.flatMap((note) => wrapped(note ?? '', width - 3 * MARGIN, 12, MAX_CARD_LINES));
  const whole = top + height + (lines.length > 0 ? lines.length * 17 + 18 : 0);
  const parts = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${whole}" viewBox="0 0 ${width} ${whole}" ${TEXT_STYLE}>`,
    `<rect width="100%" height="100%" fill="${LIGHT.surface}"/>`,
    `<svg y="${top}" width="${width}" height="${height}" ${UNCLIPPED}>${svg}</svg>`,
    // Covers what a map's tiles reach beyond it.
    `<path d="M0 0h${width}v${top}H0zM0 ${top + height}h${width}V${whole}H0z" fill="${LIGHT.surface}"/>`,
    ...heading.map((line, index) => label(line, MARGIN, 31 + index * 22, 'font-size="16" font-weight="700"')),
    ...lines.map((line, index) => label(line, MARGIN, top + height + 20 + index * 17, `${MUTED} font-size="12"`)),
    '</svg>',
  ];
  // XML has no way to write these characters.
  return parts
    .join('\n')
    .toWellFormed()
    .replace(/[^\P{Cc}\n]|[\ufffe\uffff]/gu, ' ');
}

export function tableSvg(block: TableBlock): string {
  const rows = block.rows.slice(0, MAX_ROWS);
  let right = MARGIN;
  const all = shownColumns(block).map(({ title, align, text }) => {
    const cells = [title, ...rows.map(text)].map((cell) => clip(oneLine(cell), 44));
    const [left, width] = [right, Math.max(...cells.map((cell) => pixelsWide(cell, TEXT_SIZE * BOLD))) + 28];
    right += width;
    return { cells, align, left, width };
  });
  const columns = all.filter(({ left, width }) => left + width <= MAX_TABLE_WIDTH);
  const used = columns.reduce((sum, { width }) => sum + width, 0);
  const width = Math.ceil(Math.max(420, used + 2 * MARGIN));
  const stretch = (width - 2 * MARGIN) / (used || 1);
  const texts = columns.flatMap(({ cells, align, left, width: room }) => {
    const [offset, anchor] = { left: [8, 'start'], center: [room / 2, 'middle'], right: [room - 8, 'end'] }[align] as [
      number,
      string,
    ];
    const x = Math.round(MARGIN + (left - MARGIN + offset) * stretch);
    const style = (line: number): string => `text-anchor="${anchor}" ${line === 0 ? `${MUTED} font-weight="700"` : ''}`;
    return cells.map((cell, line) => label(cell, x, 24 + line * ROW_HEIGHT, style(line)));
  });
  const rules = Array.from(
    { length: rows.length + 1 },
    (_, line) =>
      `<path d="M${MARGIN} ${34.5 + line * ROW_HEIGHT}H${width - MARGIN}" stroke="${line === 0 ? LIGHT.line : LIGHT.grid}"/>`,
  );
  const notes = [
    rows.length === 0 ? 'There are no rows.' : '',
    rows.length < block.rows.length ? `The first ${rows.length} of ${plural(block.rows.length, 'row')}.` : '',
    columns.length < all.length ? `The first ${columns.length} of ${all.length} columns.` : '',
  ];
  const drawing = { width, height: (rows.length + 1) * ROW_HEIGHT + 16, svg: [...rules, ...texts].join('') };
  return framed(drawing, block.title, [notes.join(' ').trim(), block.note]);
}

export function cardSvg({ kicker, title, figure, change, facts, body, link }: Card): string {
  const parts: string[] = [];
  let y = 12;
  const write = (text: string, size: number, attributes = '', x = MARGIN): void => {
    for (const line of wrapped(text, CARD_WIDTH - x - MARGIN, size * 1.2, MAX_CARD_LINES)) {
      y += Math.round(size * 1.5);
      parts.push(label(line, x, y, `font-size="${size}" ${attributes}`));
    }
  };
  write(kicker, 12, MUTED);
  write(title, 17, 'font-weight="700"');
  write(figure ?? '', 30, 'font-weight="700"');
  if (change) write(`${ARROWS[change.trend]} ${change.text}`, 13, MUTED);
  y += 6;
  const isStacked = facts.some(([name]) => pixelsWide(name, TEXT_SIZE) > 96);
  for (const [name, text] of facts.slice(0, MAX_CARD_LINES)) {
    if (isStacked) write(name, 13, MUTED);
    else parts.push(label(name, MARGIN, y + 20, MUTED));
    write(text, 13, '', isStacked ? MARGIN : 124);
  }
  if (facts.length > MAX_CARD_LINES) write(`… and ${facts.length - MAX_CARD_LINES} more`, 13, MUTED);
  y += 6;
  write(body ?? '', 13);
  write(link ?? '', 12, MUTED);
  return framed({ width: CARD_WIDTH, height: y + 18, svg: parts.join('') }, undefined, []);
}
