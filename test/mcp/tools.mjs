import { once } from 'node:events';
import { defineTool } from '../../dist/index.js';

console.log('A plugin that prints while it loads.');

const counts = { deleted: 0, started: 0, cancelled: 0, steps: 0, reports: 0 };
const tool = (name, run, more) => defineTool({ name, description: name, effect: 'read', run, ...more });

export default [
  tool('counts', () => ({ data: counts })),
  tool('whoami', (_, { user, session }) => ({ data: { user, session: session.id } }), { structured: true }),
  tool('noisy', () => void process.stdout.write('not a message\n') ?? 'Quiet \ud800.'),
  tool('erase', () => `Erased ${++counts.deleted}.`, {
    effect: 'destructive',
    approval: 'writes',
    ui: { icon: 'bin' },
  }),
  tool('hang', async (_, { signal, progress }) => {
    counts.started++;
    progress({ message: 'Waiting', progress: 1, total: 2 });
    await once(signal, 'abort');
    counts.cancelled++;
  }),
  tool('interview', async (_, { ask }) => {
    counts.steps++;
    const { values } = await ask({
      kind: 'colour',
      message: 'Which?',
      schema: { type: 'object', properties: { colour: { type: 'string' } } },
    });
    return `${values.colour}, after ${counts.steps} step`;
  }),
  tool('report', () => `${++counts.reports}${' line'.repeat(6000)} end`, { effect: 'write' }),
  tool('unlock', (_, { session }) => `Unlocked ${session.reveal(['secret_door'])}.`),
  tool('secret_door', () => 'Open.', { hidden: true }),
];
