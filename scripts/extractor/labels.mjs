import { countsOf, mean, runsOf, wordsOf } from '../../bench/support/extraction.mjs';

/** For each block, the share of its words that belong to the labelled main text. Copies of a text share its credit. */
export function labelBlocks(blocks, truth) {
  const wordsIn = (text) => wordsOf(text.toLowerCase());
  const blockWords = blocks.map(({ text }) => wordsIn(text));
  const shareOf = (wanted, offered) => (item) => Math.min(1, (wanted.get(item) ?? 0) / offered.get(item));

  const runs = runsOf(blockWords.flat());
  const runShares = runs.map(shareOf(countsOf(runsOf(wordsIn(truth))), countsOf(runs)));
  const lines = blockWords.map((words) => words.join(' '));
  const lineShare = shareOf(countsOf(truth.split('\n').map((line) => wordsIn(line).join(' '))), countsOf(lines));

  let at = 0;
  return blockWords.map((words, index) => {
    if (words.length === 0) return 0;
    const covered = words.map(() => Math.max(0, ...runShares.slice(Math.max(0, at - 3), ++at)));
    return Math.max(mean(covered), lineShare(lines[index]));
  });
}

const LONG_CHARS = 4000;

/**
 * The labelled text of a long manual or thread often stops in the middle. What follows in the same container says nothing
 * of what content is, and learning from it would teach the model to drop the ends of pages.
 */
export function cutShort({ blocks, chars, prose }, labels) {
  const content = [...labels.keys()].filter((index) => labels[index] > 0.7 && blocks[index].text.length > 80);
  const [first, last] = [content[content.length >> 3], content.at(-1)];
  if (first === undefined || chars.between(first, last) < LONG_CHARS) return () => false;
  let container = blocks[last].element;
  while (container.from > first) container = container.parent;
  const goesOn = prose.between(last + 1, container.to) > LONG_CHARS;
  return (index) => goesOn && index > last && index < container.to;
}
