// Runs in the page's own world, inside a function that has the variable `exported`, so the page sees nothing of it.
declare const exported: { toJson: typeof toJson };

const MAX_RESULT_CHARS = 8_000_000;

function asJsonValue(_key: string, item: unknown): unknown {
  if (typeof item === 'bigint') return String(item);
  if (item instanceof Node) return item.textContent;
  if (item instanceof Map) return Object.fromEntries(item);
  return item instanceof Set || item instanceof NodeList || item instanceof HTMLCollection ? [...item] : item;
}

/** Awaits a promise, calls a function with the JSON `input`, and makes JSON of what JSON has no form for. */
async function toJson(result: unknown, input: string | undefined): Promise<string | undefined> {
  const value = await (typeof result === 'function' ? result(input && JSON.parse(input)) : result);
  const json: string | undefined = JSON.stringify(value, asJsonValue);
  if (json?.length > MAX_RESULT_CHARS) throw new Error(`Its result is over ${MAX_RESULT_CHARS} characters.`);
  return json;
}

exported.toJson = toJson;

export {};
