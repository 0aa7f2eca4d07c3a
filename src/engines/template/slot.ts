import { memoized } from '../../core/memoized.js';
import { FILTERS } from './callbacks.js';
import type { Filter } from './filters.js';
import { maskStrings, type PlainExpression, parsePlain } from './syntax.js';

/** Who chose a value: the operator's environment, the operator's lookup table, or anyone. `path` keeps its slashes, and `styled` is encoded already. */
export type Provenance = 'env' | 'table' | 'path' | 'styled' | 'argument';

/** One `{{ ... }}` of a template. */
export interface Slot {
  code: string;
  provenance: Provenance;
  plain: PlainExpression | undefined;
  /** Whether its author has allowed for a value that is not there. */
  mayBeEmpty: boolean;
}

export interface RenderedValue {
  value: unknown;
  slot: Slot;
  /** Whether `tojson` made this text. */
  isJson: boolean;
}

/** Rendered output that still tells the author's text from inserted values, so that each place can encode its own way. */
export type Piece = string | RenderedValue;

type Filters = Readonly<Record<string, Filter>>;

const LITERAL_FILTERS = String.raw`(?:\s*\|\s*(?!urlencode)\w+(?:\([\s",\d]*\))?)*`;
const ONLY_ENV = new RegExp(String.raw`^env_var\([\s",]*\)${LITERAL_FILTERS}$`);
const ONLY_STATE = new RegExp(String.raw`^state\([^()]*\)${LITERAL_FILTERS}$`);
const ALLOWS_EMPTY = /\b(?:default|d|state)\s*\(|\s(?:if|or)\s/;
const LAST_FILTER = /^[\w.]+(?:\s*\|\s*\w+(?:\([^()]*\))?)*\s*\|\s*(\w+)$/;

function provenanceOf(code: string, lookups: Filters | undefined): Provenance {
  const masked = maskStrings(code);
  if (ONLY_ENV.test(masked)) return 'env';
  if (/^[\w.[\]" ]+\|\s*style\([\s",]*\)$/.test(masked)) return 'styled';
  if (lookups && Object.hasOwn(lookups, LAST_FILTER.exec(masked)?.[1] ?? '')) return 'table';
  return /\|\s*path$/.test(masked) || ONLY_STATE.test(masked) ? 'path' : 'argument';
}

function analyse(code: string, lookups: Filters | undefined): Slot {
  const plain = parsePlain(code);
  const usesOnlyOurFilters = plain?.filters.every(
    ({ name }) => Object.hasOwn(FILTERS, name) || Object.hasOwn(lookups ?? {}, name),
  );
  return {
    code,
    provenance: provenanceOf(code, lookups),
    plain: usesOnlyOurFilters ? plain : undefined,
    mayBeEmpty: ALLOWS_EMPTY.test(maskStrings(code)),
  };
}

/** The tools of a config repeat the same few expressions. */
const usualSlot = memoized((code) => analyse(code, undefined));

export const slotFor = (code: string, lookups: Filters | undefined): Slot =>
  lookups ? analyse(code, lookups) : usualSlot(code);
