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

/** Every value at the pointer, where `*` stands for each child. A reply that is not JSON has none. */
function valuesAt({ body }: HttpResponse, pointer: string): Found[] {
  let found: Found[];
  try {
    found = [{ value: parseExactJson(body.toString()), under: '' }];
  } catch {
    return [];
  }
  for (const key of parsePointer(pointer)) {
    found = found.flatMap(({ value, under }) =>
      key === '*' && (isRecord(value) || Array.isArray(value))
        ? Object.entries(value).map(([name, child]) => ({ value: child, under: `${under}${name}: ` }))
        : { value: valueAt(value, [key]), under },
    );
  }
  return found.filter(({ value }) => !['', '[]', '{}', 'false', '0'].includes(toText(value)));
}

function isBusy({ retry_when = [] }: VerdictConfig, response: HttpResponse): boolean {
  return retry_when.some(({ pointer, equals }) =>
    valuesAt(response, pointer).some(({ value }) => toText(value) === String(equals)),
  );
}

/** The service's own word on whether to try again, if it gives one. */
export function wantsRetry(config: VerdictConfig, response: HttpResponse): boolean | undefined {
  const said = config.retry_header && headerOf(response, config.retry_header.toLowerCase());
  if (response.status >= 400 && (said === 'true' || said === 'false')) return said === 'true';
  return isBusy(config, response) || undefined;
}

/** Throws if a reply with a good status holds an error. */
export function refuseHiddenFailure(config: VerdictConfig, response: HttpResponse): void {
  const errors = (config.fail_when ?? []).flatMap(({ pointer, unless }) =>
    unless !== undefined && valuesAt(response, unless).length > 0 ? [] : valuesAt(response, pointer),
  );
  const wasBusy = isBusy(config, response);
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
