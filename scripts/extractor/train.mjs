// Trains the model that finds a page's main content, on the pages that the benchmark does not hold out.
//   node scripts/extractor/train.mjs --data FOLDER            writes src/engines/reader/html/model.json
//   node scripts/extractor/train.mjs --data FOLDER validate   prints cross-validated scores, to tune by
import { writeFileSync } from 'node:fs';
import { labelledPages, METRICS, scoresOf, wordsOf } from '../../bench/support/extraction.mjs';
import { positionals } from '../../bench/support/options.mjs';
import { printTable } from '../../bench/support/report.mjs';
import { importSources } from '../../bench/support/sources.mjs';
import { fit } from './fit.mjs';
import { cutShort, labelBlocks } from './labels.mjs';

const FOLDS = 4;
/** The set of news articles is the smaller, and its labels are the more exact. */
const NEWS_WEIGHT = 3;

const { Judge, Signals, isCandidate, judgeBlocks, mainContent, outlineOf, plainText, squash } = await importSources(
  'engines/reader/html',
  ...['network', 'signals', 'main-content', 'page', '../block'],
);

function signalsOf(signals, index) {
  const all = new Map();
  signals.read(index, (name, value) => all.set(name, squash(Number(value))));
  return all;
}

/** A page with one example for each block. All pages weigh about the same, and a block weighs by its words. */
function prepare(page, number) {
  const outline = outlineOf(page.html);
  const signals = new Signals(outline);
  const labels = labelBlocks(outline.blocks, page.text);
  const isPastCut = cutShort(outline, labels);
  const sizes = outline.blocks.map(({ text }) => wordsOf(text).length + 1);
  const pageSize = 0.8 * wordsOf(page.text).length + 0.2 * sizes.reduce((sum, size) => sum + size, 0);
  const examples = outline.blocks.flatMap((block, index) => {
    if (!isCandidate(outline, block) || isPastCut(index)) return [];
    const weight = ((page.type === 'news' ? NEWS_WEIGHT : 1) * sizes[index]) / pageSize;
    return { row: Float32Array.from(signalsOf(signals, index).values()), label: labels[index], weight };
  });
  return { ...page, outline, signals, examples, labels, fold: number % FOLDS };
}

const pages = Object.keys(METRICS)
  .flatMap(labelledPages)
  .filter(({ isHeldOut }) => !isHeldOut)
  .map(prepare);
const names = [...signalsOf(pages[0].signals, 0).keys()];
const trainOn = (some) =>
  fit(
    some.flatMap(({ examples }) => examples),
    names,
  );

if (positionals[0] === 'validate') {
  const judges = Array.from(
    { length: FOLDS },
    (_, fold) => new Judge(trainOn(pages.filter((page) => page.fold !== fold))),
  );
  const results = pages.map((page) => {
    const { main } = mainContent(page.outline, judgeBlocks(page.outline, judges[page.fold]));
    return { ...page, output: plainText(main.filter(({ isTitle }) => !isTitle)) };
  });
  printTable('F1, each page judged by a model that has not seen it', { 'Cross-validated': scoresOf(results) });
} else {
  writeFileSync(
    new URL('../../src/engines/reader/html/model.json', import.meta.url),
    `${JSON.stringify(trainOn(pages))}\n`,
  );
}
