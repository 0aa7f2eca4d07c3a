// How each subject does one step of a form, in the fewest tokens that show the outcome. `seen` is the last page that it read.
// The peers are told what a model would have to find out: when options arrive late, and where a message stands.
import { setTimeout as sleep } from 'node:timers/promises';
import { refIn } from '../browser/subjects.mjs';
import { ACCEPTED, OPTIONS_DELAY_MS } from './site.mjs';

const WAIT_MS = OPTIONS_DELAY_MS + 200;

const withRefs = (fields, seen) => fields.map((field) => ({ ...field, ref: refIn(seen, field.role, field.label) }));

/** Fills in batches that each start at a field whose options come late. */
async function inBatches(fields, fill) {
  let read = '';
  for (const rest = [...fields]; rest.length > 0; ) {
    if (rest[0].lateOptions) await sleep(WAIT_MS);
    const end = rest.findIndex(({ lateOptions }, index) => index > 0 && lateOptions);
    read += await fill(rest.splice(0, end < 0 ? rest.length : end));
  }
  return read;
}

async function toolrig({ call }, { fields, isRefused }) {
  const filled = await call('form_fill', {
    values: Object.fromEntries(fields.map(({ label, value }) => [label, value])),
  });
  const reply = await call('form_submit', { again: true }).catch((error) =>
    isRefused ? error.message : Promise.reject(error),
  );
  return { filled, reply };
}

async function playwright({ call, click }, { fields, button, shows }, seen) {
  const filled = await inBatches(withRefs(fields, seen), (batch) =>
    call('browser_fill_form', {
      fields: batch.map(({ ref, label, role, value }) => ({
        target: ref,
        name: label,
        type: role,
        value: String(value),
      })),
    }),
  );
  const target = refIn(seen, 'button', button);
  // Its reply has the page's title, so the last page's snapshot need not be read.
  return { filled, reply: await (shows === ACCEPTED ? call('browser_click', { target }) : click(target)) };
}

async function devtools({ call, click }, { fields, button }, seen) {
  const filled = await inBatches(withRefs(fields, seen), async (batch) => {
    // It knows only the options of its last snapshot.
    const again = batch[0].lateOptions ? await call('take_snapshot', { pageId: 1 }) : '';
    return (
      again +
      (await call('fill_form', {
        pageId: 1,
        elements: batch.map(({ ref, value }) => ({ uid: ref, value: String(value) })),
      }))
    );
  });
  return { filled, reply: await click(refIn(seen, 'button', button)) };
}

async function agentBrowser({ run }, { fields, button, isRefused, shows }, seen) {
  const steps = withRefs(fields, seen).flatMap(({ ref, role, value, lateOptions }) => [
    ...(lateOptions ? [`wait ${WAIT_MS}`] : []),
    { textbox: `fill @${ref} '${value}'`, combobox: `select @${ref} '${value}'` }[role] ?? `check @${ref}`,
  ]);
  // Its short snapshot has no text, so it asks for the message alone.
  const look = isRefused ? ['wait [role=alert]', 'snapshot -i', 'get text [role=alert]'] : ['snapshot -i'];
  const output = await run('batch', ...steps, `click @${refIn(seen, 'button', button)}`, ...look);
  const snapshotAt = output.search(/^- /m);
  let reply = output.slice(snapshotAt);
  // Its click does not wait for the next page. Looking again costs it time here, but the stale look's tokens are forgiven.
  for (let looks = 0; looks < 10 && !reply.includes(shows); looks++) reply = await run('snapshot', '-i');
  return { filled: output.slice(0, snapshotAt), reply };
}

export const FILLERS = {
  Toolrig: toolrig,
  'Playwright MCP': playwright,
  'Chrome DevTools MCP': devtools,
  'agent-browser': agentBrowser,
};
