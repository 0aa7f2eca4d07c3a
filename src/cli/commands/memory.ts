import { withDeadline } from '../../core/deadline.js';
import { ConfigError, explain, ToolError } from '../../core/errors.js';
import { describeFact, Memory, unknownFact } from '../../engines/memory/memory.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

interface MemoryFlags extends ToolkitFlags {
  user?: string;
  json?: boolean;
  description?: string;
  autocomplete?: string;
  yes?: boolean;
}

interface Action {
  operands: readonly string[];
  run(memory: Memory, operands: string[], flags: MemoryFlags): Promise<void>;
}

const DEADLINE_MS = 60_000;

const ACTIONS: Readonly<Record<string, Action>> = {
  list: {
    operands: [],
    async run(memory, _operands, { json }) {
      const facts = await memory.facts();
      if (json) return print(JSON.stringify(facts));
      if (facts.length === 0) tell('No facts are saved.');
      for (const fact of facts) print(describeFact(fact));
    },
  },
  remember: {
    operands: ['KEY', 'VALUE'],
    async run(memory, [key = '', value], { description, autocomplete }) {
      print(`${(await memory.remember({ key, value, description, autocomplete })) ? 'Updated' : 'Saved'} ${key}.`);
    },
  },
  forget: {
    operands: ['KEY'],
    async run(memory, [key = '']) {
      if (!(await memory.forget(key))) throw unknownFact(key, await memory.facts());
      print(`Forgot ${key}.`);
    },
  },
  wipe: {
    operands: [],
    async run(memory, _operands, { yes }) {
      if (!yes)
        throw new ConfigError(
          'This deletes every fact of the user, and all that is known of their forms. Add --yes to go on.',
        );
      await memory.wipe();
      print('Memory is empty.');
    },
  },
};

export function memory(given: string | undefined, operands: string[], flags: MemoryFlags): Promise<ExitStatus> {
  const name = given ?? 'list';
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (action?.operands.length !== operands.length) {
    const usages = Object.entries(ACTIONS).map(([known, { operands: names }]) => [known, ...names].join(' '));
    throw new ConfigError(`Usage: toolrig memory ${usages.join(' | ')}`);
  }
  return withToolkit(flags, {}, async (kit) => {
    const { runtime } = kit;
    if (runtime.settings.memory === 'ephemeral')
      throw new ConfigError('Ephemeral memory lives only inside a running server. Use --memory local or a Qdrant URL.');
    // The owner can see and delete what is stored even while the model has no memory.
    if (runtime.settings.memory === 'off') runtime.settings = { ...runtime.settings, memory: 'local' };
    try {
      const { user } = kit.session({ user: flags.user });
      await withDeadline(DEADLINE_MS, async (call) =>
        action.run(await Memory.open(runtime, user, call), operands, flags),
      );
      return EXIT.success;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      tell(runtime.secrets.redact(explain(error)));
      return EXIT.failed;
    }
  });
}
