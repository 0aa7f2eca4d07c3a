// Forms beside Playwright MCP, Chrome DevTools MCP and agent-browser, on one Chromium binary. Each run is checked by what the server received.
// --only takes: kinds, time. BENCH_CHROMIUM names the binary (default: chromium).
import { deepStrictEqual } from 'node:assert';
import { findProgram } from '../scripts/programs.mjs';
import { STARTERS } from './browser/subjects.mjs';
import { FILLERS } from './forms/fillers.mjs';
import { FORMS, startSite } from './forms/site.mjs';
import { isWanted } from './support/options.mjs';
import { compare, printTable, target, timed } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const MCP_PEERS = ['Playwright MCP', 'Chrome DevTools MCP'];
const chromium = findProgram(process.env.BENCH_CHROMIUM ?? 'chromium');
const site = await startSite();

/** Takes a form from its address to its acceptance. */
async function complete(subject, name, kind) {
  site.accepted = undefined;
  const opened = await subject.open(site.urlOf(kind));
  const { ms, value: read } = await timed(async () => {
    let [seen, all] = [opened, ''];
    for (const step of FORMS[kind]) {
      const { filled, reply } = await FILLERS[name](subject, step, seen);
      if (!reply.includes(step.shows))
        throw new Error(`${name}, ${kind}: expected "${step.shows}" in: ${reply.slice(0, 600)}`);
      [seen, all] = [reply, `${all}${filled}\n${reply}\n`];
    }
    return all;
  });
  const meant = FORMS[kind].flatMap(({ fields }) => fields.map((field) => [field.name, String(field.value)]));
  deepStrictEqual(
    site.accepted,
    Object.fromEntries(meant),
    `${name}, ${kind}: the server received ${JSON.stringify(site.accepted)}`,
  );
  return { ms, opening: countTokens(opened), filling: countTokens(read) };
}

/** The first use of each session, so that any notice which is given only once is counted. */
async function fiveKinds(subjects) {
  const rows = {};
  // Fields are matched by label, so a model that knows what the form asks need not read it. The peers must, to get refs.
  const unread = { ...subjects.Toolrig, open: (url) => subjects.Toolrig.call('navigate', { url, observe: 'none' }) };
  for (const [name, subject, title = name] of [
    ...Object.entries(subjects),
    ['Toolrig', unread, 'Toolrig, observe: none'],
  ]) {
    const row = {};
    for (const kind of Object.keys(FORMS)) {
      const { opening, filling } = await complete(subject, name, kind);
      row[kind] = opening + filling;
    }
    rows[title] = { ...row, all: Object.values(row).reduce((sum, tokens) => sum + tokens) };
  }
  printTable('Tokens read, from the first navigation to an accepted form', rows);
  const best = Math.min(...[...MCP_PEERS, 'agent-browser'].map((name) => rows[name].all));
  target("our tokens over the best peer's, on five kinds of form,", rows.Toolrig.all / best, { atMost: 0.5 });
}

async function twelveFields(subjects) {
  const rows = await compare('Fill and submit 12 fields', subjects, async (subject, name) => {
    const { ms, filling } = await complete(subject, name, 'basic');
    return { ms, 'tokens read': filling };
  });
  const ours = rows.Toolrig;
  target("the faster MCP peer's time over ours", Math.min(...MCP_PEERS.map((name) => rows[name].ms)) / ours.ms, {
    atLeast: 5,
  });
  target("agent-browser's time over ours", rows['agent-browser'].ms / ours.ms, { atLeast: 1 });
  target('what we read to fill, verify and submit, in tokens,', ours['tokens read'], { atMost: 100 });
}

const subjects = {};
try {
  for (const [name, start] of Object.entries(STARTERS)) subjects[name] = await start(chromium, site);
  console.log(`\nAll on ${chromium}.`);
  if (isWanted('kinds')) await fiveKinds(subjects);
  if (isWanted('time')) await twelveFields(subjects);
} finally {
  for (const subject of Object.values(subjects)) await subject.close();
}
