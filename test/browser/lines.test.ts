import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countTokens } from '../../bench/support/tokens.mjs';
import { keyEvents } from '../../src/engines/browser/keys.js';
import type { Item, View } from '../../src/engines/browser/view.js';
import { changesBetween } from '../../src/tools/browser/delta.js';
import { overview } from '../../src/tools/browser/overview.js';
import { pageOfLines } from '../../src/tools/browser/paging.js';

const frame = { serial: 1, refOf: (id: number) => `e${id}` };

const itemsOf = (texts: string[], more = {}) =>
  texts.map((text, id) => ({ kind: 'text', id, text, region: 'body', frame, ...more }) as Item);

describe('lines', () => {
  it('pages any text without losing or breaking a character', () => {
    const text = fc.string({ unit: fc.constantFrom('x', ' ', '😀', 'я'), minLength: 1, maxLength: 600, size: 'max' });
    fc.assert(
      fc.property(
        fc.array(text, { minLength: 1, maxLength: 5 }),
        fc.integer({ min: 100, max: 400 }),
        (texts, max_chars) => {
          const read: string[] = [];
          for (let page = 1, more = 'page:'; more.includes('page:'); page++) {
            const shown = pageOfLines(itemsOf(texts), { page, max_chars }, 'snapshot');
            expect(shown.lines.join('\n').length).toBeLessThanOrEqual(max_chars);
            read.push(...shown.lines);
            more = shown.more;
          }
          expect(read.every((line) => line.isWellFormed())).toBe(true);
          expect(read.join('').replaceAll(' ', '')).toBe(texts.join('').replaceAll(' ', ''));
        },
      ),
    );
  });

  it('sees every change of order among distinct lines', () => {
    const all = [...'abcdefg'];
    fc.assert(
      fc.property(fc.shuffledSubarray(all), (after) => {
        const { reordered } = changesBetween({ items: itemsOf(all) } as View, { items: itemsOf(after) } as View);
        expect(reordered.length > 0).toBe(after.join() !== after.toSorted().join());
      }),
    );
  });

  it('finds exactly the lines that are new', () => {
    const texts = fc.array(fc.constantFrom('a', 'b', 'c', 'd'));
    fc.assert(
      fc.property(texts, texts, (before, after) => {
        const { present, reordered } = changesBetween(
          { items: itemsOf(before) } as View,
          { items: itemsOf(after) } as View,
        );
        fc.pre(reordered.length === 0);
        const count = (all: string[], text: string) => all.filter((each) => each === text).length;
        for (const text of 'abcd')
          expect(
            count(
              present.map((item) => item.text),
              text,
            ),
          ).toBe(Math.max(0, count(after, text) - count(before, text)));
      }),
    );
  });

  it.each(['Plain English words ', 'Русские слова здесь ', '这里是中文的句子', '9f3a-77c1_0x2E/'])(
    'keeps an overview of "%s" within its budget',
    (words) => {
      const texts = Array.from({ length: 200 }, (_, index) => `${index} ${words.repeat(20)}`);
      const items = [
        {},
        { kind: 'heading', role: 'h2' },
        ...['link', 'button', 'textbox'].map((role) => ({ kind: 'control', role })),
      ].flatMap((more) => itemsOf(texts, more));
      expect(countTokens(overview(items, '').lines.join('\n'))).toBeLessThan(2400);
    },
  );

  it('types each character as itself, and releases keys in reverse', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme-ascii', minLength: 1, maxLength: 1 }), (char) => {
        expect(keyEvents(char).map(({ type, text }) => text ?? type)).toEqual([char, 'keyUp']);
      }),
    );
    expect(keyEvents('ctrl+shift+k').map(({ key, modifiers }) => `${key}${modifiers}`)).toEqual([
      'Control2',
      'Shift10',
      'K10',
      'K10',
      'Shift2',
      'Control0',
    ]);
  });
});
