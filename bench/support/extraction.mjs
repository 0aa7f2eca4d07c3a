// The two labelled sets of pages and their metrics, for the benchmark and for training the extractor.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { dataPath } from './options.mjs';

export const wordsOf = (text) => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Every run of four words; a shorter text is one run. */
export const runsOf = (words) =>
  words.slice(0, Math.max(1, words.length - 3)).map((_, start) => words.slice(start, start + 4).join(' '));

export function countsOf(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

function overlap(truth, output) {
  const offered = countsOf(output);
  const shared = [...countsOf(truth)].reduce((sum, [item, count]) => sum + Math.min(count, offered.get(item) ?? 0), 0);
  return { precision: output.length > 0 ? shared / output.length : undefined, recall: shared / truth.length };
}

const f1 = (precision = 0, recall) => (precision + recall > 0 ? (2 * precision * recall) / (precision + recall) : 0);

export function wordF1(truth, output) {
  const { precision, recall } = overlap(wordsOf(truth.toLowerCase()), wordsOf(output.toLowerCase()));
  return f1(precision, recall);
}

/** Each takes a list of `{text, output}`. */
export const METRICS = {
  extraction(pages) {
    const scores = pages.map(({ text, output }) => overlap(runsOf(wordsOf(text)), runsOf(wordsOf(output))));
    return f1(mean(scores.flatMap(({ precision }) => precision ?? [])), mean(scores.map(({ recall }) => recall)));
  },
  'extraction-multitype': (pages) => mean(pages.map(({ text, output }) => wordF1(text, output))),
};

/** The pages of a set. Every third of each type, by id, is held out: the model is neither trained nor tuned on it. */
export function labelledPages(set) {
  const truth = JSON.parse(readFileSync(dataPath(set, 'truth.json'), 'utf8'));
  const seen = new Map();
  return Object.keys(truth)
    .sort()
    .map((id) => {
      const { type = 'news', url, text } = truth[id];
      seen.set(type, (seen.get(type) ?? 0) + 1);
      const html = gunzipSync(readFileSync(dataPath(set, 'pages', `${id}.html.gz`))).toString();
      return { set, id, type, url, text, html, isHeldOut: seen.get(type) % 3 === 0 };
    });
}

/** The score of each set, then of each type of page in the second. */
export function scoresOf(pages) {
  const scores = (key) =>
    [...new Set(pages.map((page) => page[key]))].map((value) => {
      const group = pages.filter((page) => page[key] === value);
      return [value, METRICS[group[0].set](group)];
    });
  return Object.fromEntries([...scores('set'), ...scores('type').filter(([type]) => type !== 'news')]);
}
