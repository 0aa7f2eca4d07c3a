import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, parseExactJson, toText } from '../../core/json.js';
import { type HttpResponse, headerOf } from '../net/http.js';
import { excerptOf } from '../net/response.js';
import { parsePointer, valueAt } from '../values/pointer.js';
import type { VerdictConfig } from './verdict-schema.js';

interface Found {
  value: unknown;
  /** The keys that `*` stood for. */
  under: string;
}

/** Nothing for a reply that is not JSON. */
function replyOf({ body }: HttpResponse): unknown {
  try {
    return parseExactJson(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

/** Every value at the pointer, where `*` stands for each child. */
function valuesAt(reply: unknown, pointer: string): Found[] {
  let found: Found[] = [{ value: reply, under: '' }];
  for (const key of parsePointer(pointer)) {
    found = found.flatMap(({ value, under }) =>
      key === '*' && (isRecord(value) || Array.isArray(value))
        ? Object.entries(value).map(([name, child]) => ({ value: child, under: `${under}${name}: ` }))
        : { value: valueAt(value, [key]), under },
    );
  }
  return found.filter(({ value }) => !['', '[]', '{}', 'false', '0'].includes(toText(value)));
}

function isBusy({ retry_when = [] }: VerdictConfig, reply: unknown): boolean {
  return retry_when.some(({ pointer, equals }) =>
    valuesAt(reply, pointer).some(({ value }) => toText(value) === String(equals)),
  );
}

/** The service's own word on whether to try again, if it gives one. */
export function wantsRetry(config: VerdictConfig, response: HttpResponse): boolean | undefined {
  const said = config.retry_header && headerOf(response, config.retry_header.toLowerCase());
  if (response.status >= 400 && (said === 'true' || said === 'false')) return said === 'true';
  return (config.retry_when && isBusy(config, replyOf(response))) || undefined;
}

/** Throws if a reply with a good status holds an error. */
export function refuseHiddenFailure(config: VerdictConfig, response: HttpResponse): void {
  if (!config.fail_when?.length && !config.retry_when) return;
  const reply = replyOf(response);
  const errors = (config.fail_when ?? []).flatMap(({ pointer, unless }) =>
    unless !== undefined && valuesAt(reply, unless).length > 0 ? [] : valuesAt(reply, pointer),
  );
  const wasBusy = isBusy(config, reply);
  if (errors.length === 0 && !wasBusy) return;
  throw new ToolError(
    'service_error',
    `${response.url.host} answered HTTP ${response.status}, with an error in the reply.`,
    wasBusy ? 'The service limits the rate: try again later.' : 'Correct the arguments as the reply says.',
    {
      detail: outside(excerptOf(errors.map(({ value, under }) => under + toText(value)).join(' '))),
      metadata: { status: response.status },
    },
  );
}

/** For a reply that holds none of what the tool reads. Many services then say why under one of these keys, with a 200. */
export function refuseErrorInPlaceOfData(response: HttpResponse): void {
  refuseHiddenFailure({ fail_when: [{ pointer: '/error' }, { pointer: '/errors' }] }, response);
}
