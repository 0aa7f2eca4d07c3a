// The reader: main-content quality and time, passages in three languages, and PDFs. Parts for --only: quality, time, passages, pdf.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { loadToolkit } from '../dist/index.js';
import { labelledPages, METRICS, mean, scoresOf, wordF1 } from './support/extraction.mjs';
import { dataPath, isWanted } from './support/options.mjs';
import { installPeer, scratch } from './support/processes.mjs';
import { compare, median, printTable, target } from './support/report.mjs';
import { importSources } from './support/sources.mjs';
import { countTokens } from './support/tokens.mjs';

const PASSAGE_TOKENS = 400;
const readJson = (...path) => JSON.parse(readFileSync(dataPath(...path), 'utf8'));
const pages = Object.keys(METRICS).flatMap(labelledPages);

const served = new Map();
const server = createServer((request, response) => {
  const { type, body } = served.get(request.url);
  response.writeHead(200, { 'content-type': type }).end(body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const host = `127.0.0.1:${server.address().port}`;

function serve(body, type = 'text/html; charset=utf-8') {
  const path = `/${served.size}`;
  served.set(path, { type, body });
  return `http://${host}${path}`;
}

// Saved pages hold their sites' scripts, so the browser is off and only this server can be reached.
const kit = await loadToolkit(
  {
    tools: [{ name: 'web_fetch', config: { render: 'never' } }, 'research'],
    network: { allow_hosts: [host], only_hosts: [host] },
  },
  { home: join(scratch, 'home') },
);

async function quality() {
  const results = [];
  for (const page of pages) {
    const { data } = await kit.call('web_fetch', { url: serve(page.html) });
    results.push({ ...page, output: data?.text ?? '' });
  }
  const heldOut = scoresOf(results.filter(({ isHeldOut }) => isHeldOut));
  const tuned = scoresOf(results.filter(({ isHeldOut }) => !isHeldOut));
  printTable('F1 of `data.text`', { 'Held out (a third)': heldOut, 'Trained and tuned on': tuned });
  target('F1 on held-out articles', heldOut.extraction, { atLeast: 0.97 });
  target('F1 on held-out pages of seven types', heldOut['extraction-multitype'], { atLeast: 0.82 });
}

async function time() {
  const require = createRequire(`${installPeer('readability', '@mozilla/readability@0.6.0', 'linkedom@0.18')}/`);
  const [{ Readability }, { parseHTML }] = [require('@mozilla/readability'), require('linkedom')];
  const { readHtml } = await importSources('engines/reader/html', 'page');
  const subjects = {
    Toolrig: ({ html, url }) => readHtml(html, new URL(url)).text,
    'Readability with linkedom': ({ html }) => new Readability(parseHTML(html).document).parse()?.textContent,
  };
  const articles = pages.filter(({ set }) => set === 'extraction');
  const [ours, theirs] = Object.values(
    await compare('From HTML to main text, in ms an article', subjects, (extract, name) => {
      const times = articles.map((page) => {
        const startedAt = performance.now();
        if (!extract(page)) throw new Error(`${name} found no text in ${page.id}.`);
        return performance.now() - startedAt;
      });
      return { median: median(times), mean: mean(times) };
    }),
  );
  target("median extraction time, as a share of Readability's", ours.median / theirs.median, { atMost: 0.5 });
}

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const folded = (text) => text.toLowerCase().replace(/\s+/g, ' ');

function articlePage(articles) {
  const sections = articles.map(
    ({ title, paragraphs }) =>
      `<h1>${escaped(title)}</h1>${paragraphs.map((text) => `<p>${escaped(text)}</p>`).join('')}`,
  );
  return serve(`<!doctype html><title>Articles</title><article>${sections.join('')}</article>`);
}

/** Whether a read with only a query holds an answer. Passages that overrun the budget count as a miss. */
async function answers(url, { question, answers: expected }) {
  const { data, error } = await kit.call('read', { url, query: question });
  if (error) throw new Error(error.message);
  const tokens = countTokens(data.text);
  return {
    tokens,
    isHit: tokens <= PASSAGE_TOKENS && expected.some((answer) => folded(data.text).includes(folded(answer))),
  };
}

async function passages() {
  const rows = {};
  for (const language of ['en', 'ru', 'zh']) {
    const articles = readJson('passages', `${language}.json`);
    // XQuAD has five paragraphs an article, so all its articles make one page.
    const joined = language === 'en' ? undefined : articlePage(articles);
    const results = [];
    for (const [index, article] of articles.entries()) {
      const url = joined ?? articlePage([article]);
      for (const question of article.questions)
        results.push({ ...(await answers(url, question)), isHeldOut: index % 3 === 2 });
    }
    const share = (some) => mean(some.map(({ isHit }) => Number(isHit)));
    rows[language] = {
      all: share(results),
      'held out': share(results.filter(({ isHeldOut }) => isHeldOut)),
      'tuned on': share(results.filter(({ isHeldOut }) => !isHeldOut)),
      'mean tokens': mean(results.map(({ tokens }) => tokens)),
    };
  }
  printTable(`Questions answered within ${PASSAGE_TOKENS} tokens of passages`, rows);
  for (const [language, row] of Object.entries(rows))
    target(`the share answered in ${language}, held out`, row['held out'], { atLeast: 0.96 });
}

async function pdf() {
  const rows = {};
  for (const { file, pages: count, encrypted, contains = [], textFile } of readJson('pdf', 'expected.json')) {
    const { data, error } = await kit.call('web_fetch', {
      url: serve(readFileSync(dataPath('pdf', 'files', file)), 'application/pdf'),
    });
    const text = data?.text.replace(/\s+/g, ' ') ?? '';
    const f1 = textFile && wordF1(readFileSync(dataPath('pdf', 'files', textFile), 'utf8'), text);
    const isRight = encrypted
      ? error?.code === 'encrypted_pdf'
      : data?.pages === count && contains.every((phrase) => text.includes(phrase));
    rows[file] = { 'as expected': isRight ? 'yes' : 'NO', pages: data?.pages, 'word F1': f1, error: error?.code };
  }
  printTable('PDFs', rows);
  target(
    'the share of PDFs read as expected',
    mean(Object.values(rows).map((row) => Number(row['as expected'] === 'yes'))),
    { atLeast: 1 },
  );
}

for (const part of [quality, time, passages, pdf]) if (isWanted(part.name)) await part();
await kit.close();
server.close();
