import { type AskRequest, Questions } from '../../core/asking.js';
import { ConfigError } from '../../core/errors.js';
import { resolveHome } from '../../engines/home.js';
import { openStore } from '../../engines/store/store.js';
import { Vault } from '../../engines/vault.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { askInTerminal, hasTerminal } from '../terminal.js';

async function answerEach(requests: readonly AskRequest[], questions: Questions): Promise<ExitStatus> {
  for (const request of requests) {
    tell(`\n${request.id}: from ${request.user}, in session ${request.session}`);
    const answer = await askInTerminal(request);
    if (!answer) return EXIT.waiting;
    const isRecorded = await questions.answer(request, answer);
    print(
      isRecorded ? `${request.id}: ${answer.approved ? 'approved' : 'refused'}` : `${request.id}: no longer waiting`,
    );
  }
  return EXIT.success;
}

export async function approve(id: string | undefined, flags: { list?: boolean; store?: string }): Promise<ExitStatus> {
  // A model with a shell can run commands, but has no terminal.
  if (!flags.list && !hasTerminal())
    throw new ConfigError('Only a person can approve: run `toolrig approve` in a terminal.');
  const home = resolveHome();
  const store = openStore({ home, url: flags.store, warn: tell });
  try {
    const questions = new Questions(store, new Vault(home));
    const requests = (await questions.pending()).filter((request) => id === undefined || request.id === id);
    if (requests.length === 0 && id !== undefined)
      throw new ConfigError(`Nothing waits under ${id}. \`toolrig approve --list\` shows what does.`);
    if (requests.length === 0) tell('Nothing is waiting.');
    if (!flags.list) return await answerEach(requests, questions);
    for (const request of requests) print(`${request.id}  ${request.user}  ${request.message}`);
    return EXIT.success;
  } finally {
    await store.close();
  }
}
