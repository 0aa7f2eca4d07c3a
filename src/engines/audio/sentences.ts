import { head } from '../../core/content.js';

/** A sentence too long for one piece breaks after a space, or anywhere if it has none. */
function fragmentsOf(sentence: string, maxChars: number): string[] {
  const fragments: string[] = [];
  for (let rest = sentence; rest !== ''; rest = rest.slice(fragments.at(-1)?.length)) {
    const start = head(rest, maxChars);
    fragments.push((rest.length > maxChars && start.slice(0, start.lastIndexOf(' ') + 1)) || start);
  }
  return fragments;
}

/** Pieces of at most `maxChars`, each ending where a sentence does. Only white space is lost. */
export function splitAtSentences(text: string, maxChars: number): string[] {
  const pieces = [''];
  // The segmenter takes every line break for the end of a sentence, also in wrapped text.
  const unwrapped = text.replace(/\r/g, '').replace(/(?<!\n)\n(?=\p{Ll})/gu, ' ');
  for (const { segment } of new Intl.Segmenter('en', { granularity: 'sentence' }).segment(unwrapped)) {
    for (const fragment of fragmentsOf(segment, maxChars)) {
      if (`${pieces.at(-1)}${fragment}`.length > maxChars) pieces.push(fragment);
      else pieces[pieces.length - 1] += fragment;
    }
  }
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}
