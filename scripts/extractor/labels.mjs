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
