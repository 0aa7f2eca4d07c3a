// A case is a function of the scale and of `{origin, databaseUrl}`. It gives:
//   config               the agent
//   replies(), files()   the upstream's replies by path (or functions of the request's body), and the files beside the config
//   command, stored      a command of the CLI, and calls, that fill the data folder once
//   answer, prompt       the values that the person gives if asked, and the text at which a terminal waits for them
//   commandLine          a command of the CLI to time in place of a call
//   calls                the calls to time, which share a process, by row: `TOOL` or `TOOL: remark`. Default: the case itself.
// A call gives:
//   tool, args           `args` and `expect` may be functions of a mark of the round, and of the last earlier call's text
//   expect, last         text that the answer must hold, and text from the input's end that the whole result must
//   before, beforeEach   calls that are not timed
//   refuses              whether the right answer is a failure
//   bare()               resolves to a function that does the job with the underlying library alone
import { readFileSync } from 'node:fs';
import { AGENT_CASES } from './agent.mjs';
import { BROWSER_CASES } from './browser.mjs';
import { callsOf } from './calls.mjs';
import { DATA_CASES } from './data.mjs';
import { LOCAL_CASES } from './local.mjs';
import { PACK_CASES } from './packs.mjs';
import { SERVICE_CASES } from './services.mjs';
import { WEB_CASES } from './web.mjs';

export const CASES = {
  ...WEB_CASES,
  ...PACK_CASES,
  ...SERVICE_CASES,
  ...DATA_CASES,
  ...LOCAL_CASES,
  ...AGENT_CASES,
  ...BROWSER_CASES,
};

/** The names in the headings of one level, on a page of the reference that is generated from the product. */
function namesIn(page, level) {
  const lines = readFileSync(new URL(`../../docs/reference/${page}.md`, import.meta.url), 'utf8').split('\n');
  const names = lines.filter((line) => line.startsWith(`${level} `)).flatMap((line) => line.match(/(?<=`)\w+(?=`)/g));
  if (names.length === 0) throw new Error(`The reference's ${page}.md names nothing.`);
  return names;
}

export function toolsWithNoCase() {
  const rows = Object.entries(CASES).flatMap(([name, make]) => callsOf(name, make(1, { origin: 'http://127.0.0.1' })));
  const covered = rows.flatMap(([row]) => row.split(':')[0].split(', '));
  const offered = [...namesIn('kinds', '##'), ...namesIn('agent', '##'), ...namesIn('built-ins', '###')];
  return offered.filter((name) => !covered.includes(name));
}
