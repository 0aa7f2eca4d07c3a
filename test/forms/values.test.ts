import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compareText } from '../../src/engines/browser/same-text.js';
import { findChoices, inHintedFormat } from '../../src/engines/forms/values.js';

const options = (...texts: string[]) =>
  texts.map((text, id) => ({ id, text, value: '', isChosen: false, isDisabled: false }));

describe('comparing what was given with what a field holds', () => {
  it.each([
    ['5550100199', '+1 (555) 010-0199'],
    ['sw1y4jh', 'SW1Y 4JH'],
    ['1234.5', '$1,234.50'],
    ['1234,5', '1.234,50 €'],
    ['1234.5', '1 234,50'],
    ['01022030', '01.02.2030'],
  ])('takes %s as %s', (given, held) => expect(compareText(given, held, 'text')).toBe('reformatted'));

  it.each([
    ['1.50', '150'],
    ['1,50', '150'],
    ['1234', '12.34'],
    ['1234', '12,34'],
    ['1.234,50', '1.23'],
    ['-5', '5'],
    ['123', '123__'],
    ['a.b@example.test', 'ab@example.test'],
  ])('does not take %s as %s', (given, held) => expect(compareText(given, held, 'text')).toBeUndefined());

  it('never accepts a text that has lost or gained a letter', () => {
    const property = fc.property(fc.string(), fc.string(), fc.constantFrom(...'az'), (start, end, letter) => {
      expect(compareText(start + letter + end, start + end, 'text')).toBeUndefined();
      expect(compareText(start + end, start + letter + end, 'text')).toBeUndefined();
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('finding an option', () => {
  it.each([
    ['cote d’ivoire', ["Côte d'Ivoire"], "Côte d'Ivoire"],
    ['Pro', ['Pro (9 a month)', 'Professional'], 'Pro (9 a month)'],
    ['Pro', ['Free plan', 'Pro plan'], 'Pro plan'],
    ['5', ['05', '15'], '05'],
    ['Guinea', ['Guinea-Bissau', 'Equatorial Guinea'], undefined],
    ['Male', ['Female'], undefined],
    ['C', ['C++', 'C#'], undefined],
    ['1', ['1-10', '11-50'], undefined],
  ])('%s among %j', (wanted, texts, found) => expect(findChoices(options(...texts), wanted)[0]?.text).toBe(found));
});

it('writes an ISO date in the order that a field hints at', () => {
  const written = ['MM/DD/YYYY', 'TT.MM.JJJJ', 'JJ/MM/AAAA', 'ДД.ММ.ГГГГ', 'XX-XX-XXXX', 'Any text'].map((hint) =>
    inHintedFormat('2030-01-02', hint),
  );
  expect(written).toEqual(['01/02/2030', '02.01.2030', '02/01/2030', '02.01.2030', '2030-01-02', '2030-01-02']);
});
