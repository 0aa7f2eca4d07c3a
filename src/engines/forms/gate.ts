// `confirm_submit`: nothing that a page writes leaves the browser until a person has seen it and agreed.
import type { Question } from '../../core/asking.js';
import { clip } from '../../core/content.js';
import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import { isSecretName } from '../../core/secret-names.js';
import { REDACTED } from '../../core/secrets.js';
import type { ToolContext } from '../../core/tool.js';
import { type PageWrite, pageWrites } from '../browser/hooks.js';
import type { Tab } from '../browser/tab.js';
import type { Runtime } from '../runtime.js';
import { FRESH, steadyJson, steadyUrl, unlessFresh } from './nonces.js';
import { fieldsIn } from './request-body.js';

const MAX_SHOWN_CHARS = 2000;
/** How long a write that starts between two calls waits for the next, through which a person can be asked. */
const BETWEEN_CALLS_MS = 5 * 60_000;

interface Described {
  method: string;
  url: string;
  shown: string;
  stable: unknown;
}

/** The body as a person can read it, and as it is for each repeat of the request: without nonces or a multipart boundary. */
function readableBody({ body = '', headers }: PageWrite): Pick<Described, 'shown' | 'stable'> {
  const fields = fieldsIn(body, headers)?.map((field) => ({ ...field, value: unlessFresh(field.name, field.value) }));
  if (!fields) return { shown: steadyJson(body), stable: steadyJson(body) };
  const pairs = fields.map(
    ({ name, value, fileName = value }) =>
      `${name}=${JSON.stringify(isSecretName(name) && value !== FRESH ? REDACTED : fileName)}`,
  );
  return { shown: pairs.join(' '), stable: fields };
}

function questionOf({ method, url, shown, stable }: Described, call: ToolContext): Question {
  // Redacted before it is cut, and with nothing in it that could hide or reorder what the person reads.
  const text = call.session.secrets.redact(shown).replace(/[\p{Cc}\p{Cf}]/gu, '\uFFFD');
  const content =
    text.length > MAX_SHOWN_CHARS
      ? `${clip(text, MAX_SHOWN_CHARS)} (${text.length - MAX_SHOWN_CHARS} more characters)`
      : text;
  return {
    kind: 'approval',
    message: `Let the page send ${method} ${clip(url, 300)}${content ? ` with ${content}` : ''}?`,
    payload: { request: digest(url, stable) },
  };
}

/** A page may write several times at once; a person takes one question at a time. */
const queues = new WeakMap<Tab, Promise<unknown>>();

async function askPerson(write: Described, tab: Tab): Promise<boolean> {
  const endsAt = Date.now() + BETWEEN_CALLS_MS;
  // A form may be sent into a new tab, while the call is at work in the old one.
  const callAtWork = (): ToolContext | undefined => tab.call ?? [...tab.context.tabs].find((other) => other.call)?.call;
  while (!callAtWork() && !tab.isClosed && Date.now() < endsAt) await tab.nextEvent(50);
  const call = callAtWork();
  if (!call) return false;
  if ((await call.ask(questionOf(write, call))).approved) return true;
  throw new ToolError(
    'denied',
    `A person refused the page's ${write.method} request, so it was not sent.`,
    'Do not repeat it; ask the user what they want.',
  );
}

function confirmWrite(write: PageWrite): Promise<boolean> {
  // Before any wait, while the times in it are still the present.
  const described = { method: write.method, url: steadyUrl(write.url), ...readableBody(write) };
  const ask = (): Promise<boolean> => askPerson(described, write.tab);
  const answer = (queues.get(write.tab) ?? Promise.resolve()).then(ask, ask);
  queues.set(write.tab, answer);
  return answer;
}

/** Delegating to another agent is no way around it. */
const isGated = ({ settings, parent }: Runtime): boolean =>
  settings.confirm_submit || (parent !== undefined && isGated(parent));

/** Holds for every tool that drives the browser, whether or not the form tools are loaded. */
export function applySubmitGate(runtime: Runtime): void {
  const hook = runtime.use(pageWrites);
  if (isGated(runtime)) hook.guard = confirmWrite;
  else if (hook.guard === confirmWrite) hook.guard = undefined;
}
