// The browser beside Playwright MCP, Chrome DevTools MCP and agent-browser, on one Chromium binary, with no network beyond loopback.
// --only takes: start, open, link, table, click. BENCH_CHROMIUM names the binary (default: chromium).
import { findProgram } from '../scripts/programs.mjs';
import { startSite } from './browser/site.mjs';
import { refIn, STARTERS } from './browser/subjects.mjs';
import { isWanted, ROUNDS } from './support/options.mjs';
import { compare, median, printTable, quiet, target, timed } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const chromium = findProgram(process.env.BENCH_CHROMIUM ?? 'chromium');
const site = await startSite();
const MCP_PEERS = ['Playwright MCP', 'Chrome DevTools MCP'];
const PEERS = [...MCP_PEERS, 'agent-browser'];

const bestOf = (rows, column, names = PEERS) => Math.min(...names.map((name) => rows[name][column]));
const tokensOf = (text) => countTokens(text, { disallowedSpecial: new Set() });

async function measured(work, expected) {
  const { ms, value } = await timed(work);
  if (!expected.test(value)) throw new Error(`Expected ${expected} in: ${value.slice(0, 400)}`);
  return { ms, tokens: tokensOf(value) };
}

if (isWanted('start')) {
  // As installed by default, Toolrig finds the headless shell by itself, and the peers use the full browser.
  const rows = await compare('Spawn to first page', STARTERS, async (start, name) => {
    let subject;
    const { ms } = await measured(async () => {
      subject = await start(name === 'Toolrig' ? undefined : findProgram('chromium'), site);
      return subject.open(`${site.origin}/small`);
    }, /Send/);
    await subject.close();
    return { ms };
  });
  target("the best peer's time to the first page over ours", bestOf(rows, 'ms') / rows.Toolrig.ms, { atLeast: 1 });
}

const subjects = {};
try {
  const lists = {};
  for (const [name, start] of Object.entries(STARTERS)) {
    subjects[name] = await start(chromium, site);
    lists[name] = { tokens: tokensOf(await subjects[name].tools()) };
    await subjects[name].open(`${site.origin}/small`);
  }
  printTable('Names, descriptions and schemas of the default tools (for agent-browser, its guide)', lists);
  target('the default tool list, in tokens,', lists.Toolrig.tokens, { atMost: 1400 });
  console.log(`\nAll on ${chromium}.`);
  if (isWanted('open')) await openAndSee();
  if (isWanted('link')) await clickNamedLink();
  if (isWanted('table')) await openTable();
  if (isWanted('click')) await clickAndSee();
} finally {
  for (const subject of Object.values(subjects)) await subject.close();
}

/** Each page is one sample, so more rounds are not needed for a steady median. */
async function openAndSee() {
  const samples = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let page = 0; page < site.count; page++) {
    for (const [name, subject] of Object.entries(subjects)) {
      await quiet();
      samples[name].push(await measured(() => subject.open(`${site.origin}/page/${page}`), /\S/));
      // A page's scripts must not take the processor from the next subject.
      await subject.open(`${site.origin}/small`);
    }
  }
  const summary = (all) => ({
    ms: median(all.map(({ ms }) => ms)),
    tokens: median(all.map(({ tokens }) => tokens)),
    'most tokens': Math.max(...all.map(({ tokens }) => tokens)),
  });
  const rows = Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, summary(all)]));
  printTable(`Open and see a real page (median of ${site.count} pages)`, rows);
  target('the median page, in tokens,', rows.Toolrig.tokens, { atMost: 1000 });
  target('the largest page, in tokens,', rows.Toolrig['most tokens'], { atMost: 2500 });
  target("the faster MCP peer's time over ours", bestOf(rows, 'ms', MCP_PEERS) / rows.Toolrig.ms, { atLeast: 2 });
  target("agent-browser's time over ours", rows['agent-browser'].ms / rows.Toolrig.ms, { atLeast: 1.5 });
}

/** The tokens read from opening the page until the link is followed. Undefined if the subject did not get there. */
async function follow(subject, url, name) {
  const { arrivals } = site;
  let read = await subject.open(url);
  if (!refIn(read, 'link', name) && subject.find) read += `\n${await subject.find(name)}`;
  const ref = refIn(read, 'link', name);
  if (ref) read += await subject.click(ref).catch(() => '');
  return site.arrivals > arrivals ? tokensOf(read) : undefined;
}

async function clickNamedLink() {
  const samples = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  let tasks = 0;
  for (let page = 0; page < site.count; page++) {
    // The link is one that a peer shows, so that Toolrig has no say in the task.
    const shown = await subjects['agent-browser'].open(`${site.origin}/page/${page}`);
    const link = site.linkNames(page).find((name) => refIn(shown, 'link', name));
    if (!link) continue;
    tasks++;
    const url = site.origin + site.withLink(page, link);
    for (const [name, subject] of Object.entries(subjects)) samples[name].push(await follow(subject, url, link));
  }
  const summary = (all) => ({ followed: all.filter(Boolean).length, tokens: median(all.filter(Boolean)) });
  const rows = Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, summary(all)]));
  printTable(`Open a page and click a named link (median of ${tasks} pages)`, rows);
  target("our tokens over the best peer's", rows.Toolrig.tokens / bestOf(rows, 'tokens'), { atMost: 0.5 });
  target('the number of links that we followed', rows.Toolrig.followed, {
    atLeast: Math.max(...PEERS.map((name) => rows[name].followed)),
  });
}

async function openTable() {
  const openOnce = async (subject) => {
    const sample = await measured(() => subject.open(`${site.origin}/table`), /View/);
    await subject.open(`${site.origin}/small`);
    return sample;
  };
  const rows = await compare('A table of 5,000 rows', subjects, openOnce, { warmups: 0 });
  target("the fastest peer's time over ours", bestOf(rows, 'ms') / rows.Toolrig.ms, { atLeast: 3 });
  target('the table, in tokens,', rows.Toolrig.tokens, { atMost: 2500 });
}

async function clickAndSee() {
  const clickOnce = async (subject) => {
    const ref = refIn(await subject.open(`${site.origin}/tasks`), 'button', 'Add task');
    return measured(() => subject.click(ref), /Task 11/);
  };
  const rows = await compare('Click and see', subjects, clickOnce, { rounds: ROUNDS * 2 + 1 });
  target('a click, in tokens,', rows.Toolrig.tokens, { atMost: 80 });
  target("the faster MCP peer's time over ours", bestOf(rows, 'ms', MCP_PEERS) / rows.Toolrig.ms, { atLeast: 5 });
}
