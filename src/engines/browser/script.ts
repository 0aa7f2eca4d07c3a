import { Script } from 'node:vm';
import type { Protocol } from 'devtools-protocol';
import { outside } from '../../core/content.js';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { stringifyJson } from '../../core/json.js';
import { CdpError } from './cdp.js';
import { assetSource, resultOf } from './frame.js';
import type { Tab } from './tab.js';

/** Only compiles: nothing runs here. */
function isValid(body: string): boolean {
  try {
    return Boolean(new Script(`async () => {${body}\n}`));
  } catch {
    return false;
  }
}

async function run(tab: Tab, script: string, input: string | undefined, timeoutMs: number): Promise<unknown> {
  const { session } = tab;
  // A page may have an `input` of its own, which must neither hide the arguments nor be replaced by them.
  const scoped = (code: string): string =>
    input === undefined
      ? code
      : `with ({ input: JSON.parse(${JSON.stringify(input)}) }) { 'input' in globalThis || (globalThis.input = input); void 0; {\n${code}\n} }`;
  const evaluate = (code: string): Promise<Protocol.Runtime.EvaluateResponse> =>
    tab.guard(
      () => session.send('Runtime.evaluate', { expression: scoped(code), replMode: true, objectGroup: 'script' }),
      timeoutMs,
    );
  // As a statement, `{ title: document.title }` would be a block and `function () {}` a mistake.
  const asExpression = `(${script.trim().replace(/;$/, '')}\n)`;
  const isLiteral = /^\s*(?:\{|(?:async\s+)?function\s*\()/.test(script) && isValid(asExpression);
  let reply = await evaluate(isLiteral ? asExpression : script);
  // That is found before anything runs, so no part of the script runs twice.
  if (reply.exceptionDetails?.exception?.description?.startsWith('SyntaxError: Illegal return'))
    reply = await evaluate(`await (async () => {\n${script}\n})()`);
  const { objectId, value, unserializableValue } = resultOf(reply);
  if (!objectId) return unserializableValue?.replace(/(?<=\d)n$/, '') ?? value;
  const functionDeclaration = `function(input){const exported={};${assetSource('script-result')};return exported.toJson(this,input)}`;
  const call = { objectId, functionDeclaration, arguments: [{ value: input }], awaitPromise: true };
  const json = resultOf(await tab.guard(() => session.send('Runtime.callFunctionOn', call), timeoutMs)).value;
  session.post('Runtime.releaseObjectGroup', { objectGroup: 'script' });
  return json === undefined ? undefined : JSON.parse(json);
}

/**
 * Runs JavaScript in the page's own world: an expression, statements whose last gives the value, a body with `return`, or a function.
 * @param input What the script sees as `input`.
 */
export async function runScript(tab: Tab, script: string, input?: unknown): Promise<unknown> {
  try {
    const json = input === undefined ? undefined : stringifyJson(input);
    return await run(tab, script, json, tab.call?.remainingMs() ?? 30_000);
  } catch (error) {
    if (error instanceof CdpError || codeOf(error)) throw error;
    throw new ToolError('script_failed', 'The script threw an error.', 'Mend the script, or wait for what it needs.', {
      detail: outside(messageOf(error)),
    });
  }
}
