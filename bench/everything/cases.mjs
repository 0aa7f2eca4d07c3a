// A case is a function of the scale and of `{origin, postgresUrl}`. It gives:
//   config, tool, args   the agent, and the call to time
//   expect, last         text that the answer must hold, and text from the input's end that the whole result must
//   replies(), files()   the upstream's replies by path, and the files beside the config
//   command, before      a command of the CLI, and calls, that come first
//   answer               what the person says, if asked
//   bare()               resolves to a function that does the job with the underlying library alone
//   without              the interfaces that the case leaves out
import { AGENT_CASES } from './agent.mjs';
import { BROWSER_CASES } from './browser.mjs';
import { DATA_CASES } from './data.mjs';
import { LOCAL_CASES } from './local.mjs';
import { SERVICE_CASES } from './services.mjs';
import { WEB_CASES } from './web.mjs';

export const CASES = {
  ...WEB_CASES,
  ...SERVICE_CASES,
  ...DATA_CASES,
  ...LOCAL_CASES,
  ...AGENT_CASES,
  ...BROWSER_CASES,
};
