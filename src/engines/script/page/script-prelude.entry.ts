// Runs inside QuickJS before a script, and gives it its few globals. All that crosses to the host is JSON.
type Send = (type: 'print' | 'call' | 'done' | 'failed', json: string) => string;

const scope = globalThis as unknown as Record<string, unknown>;
const send = scope.send as Send;
const { parse, stringify } = JSON;
const failedCalls = new WeakMap<object, string>();

function plain(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

function show(value: unknown): string {
  return typeof value === 'object' && !(value instanceof Error || value instanceof RegExp)
    ? stringify(value, plain)
    : String(value);
}

function call(name: unknown, args: unknown, wantsData: boolean): unknown {
  const reply = parse(send('call', stringify([String(name), args ?? {}, wantsData], plain)));
  if (!reply.fault) return reply.value;
  const error = Object.assign(new Error(reply.fault.message), { name: 'ToolError', code: reply.fault.code });
  failedCalls.set(error, reply.fault.code);
  throw error;
}

function lines(text: unknown): string[] {
  if (Array.isArray(text)) return text.map(show);
  return text === ''
    ? []
    : String(text)
        .replace(/\r?\n$/, '')
        .split(/\r?\n/);
}

function grep(text: unknown, word: unknown): string[] {
  const wanted = String(word).toLowerCase();
  return lines(text).filter((line) =>
    word instanceof RegExp ? line.search(word) >= 0 : line.toLowerCase().includes(wanted),
  );
}

function print(...values: unknown[]): void {
  send('print', stringify(values.map(show).join(' ')));
}

function fail(thrown: unknown): void {
  const line = thrown instanceof Error ? /script\.js:(\d+)/.exec(thrown.stack ?? '')?.[1] : undefined;
  send(
    'failed',
    stringify({ code: failedCalls.get(thrown as object), message: `${line ? `Line ${line}: ` : ''}${show(thrown)}` }),
  );
}

/** The host calls this with the promise of the script's end. A script that is not a function's body ends in `{value}`. */
function finish(ended: Promise<unknown>, isWrapped: boolean): void {
  ended
    .then((end) => (isWrapped ? (end as { value: unknown }).value : end))
    .then((value) => send('done', stringify(value === undefined ? '' : show(value))))
    .catch(fail);
}

function noEval(): never {
  throw new EvalError('A script cannot make code from text.');
}
noEval.prototype = Function.prototype;
for (const sample of [() => {}, async () => {}, function* () {}, async function* () {}]) {
  Object.defineProperty(Object.getPrototypeOf(sample), 'constructor', { value: noEval });
}
Reflect.deleteProperty(scope, 'eval');

const tool = Object.assign((name: unknown, args: unknown) => call(name, args, false), {
  data: (name: unknown, args: unknown) => call(name, args, true),
});
Object.assign(scope, {
  tool,
  grep,
  lines,
  print,
  Function: noEval,
  console: { log: print, info: print, warn: print, error: print },
});
scope.send = finish;
