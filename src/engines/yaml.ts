import { readFileSync } from 'node:fs';
import { CORE_SCHEMA, EVENT_ID, type Event, getScalarValue, loadAll, mergeTag, parseEvents } from 'js-yaml';
import { codeOf, type KeyPath, messageOf } from '../core/errors.js';
import { exactDecimal, exactInteger, MAY_HOLD_EXACT_DECIMAL, withSettledDecimals } from './yaml-numbers.js';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_EXPANDED_NODES = 2_000_000;

/** A file that cannot be read as YAML. */
export class YamlFault extends Error {
  constructor(
    message: string,
    readonly hint: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

const schema = CORE_SCHEMA.withTags(exactInteger, exactDecimal, mergeTag);

/** Aliases share one object, so a short file can stand for billions of nodes. */
function refuseAliasBomb(documents: unknown[]): void {
  const waiting: unknown[] = [documents];
  for (let seen = 0; waiting.length > 0; ) {
    const node = waiting.pop();
    if (typeof node !== 'object' || node === null) continue;
    for (const child of Object.values(node)) {
      if (++seen > MAX_EXPANDED_NODES)
        throw new YamlFault(`Its aliases expand to over ${MAX_EXPANDED_NODES} values.`, 'Use fewer nested aliases.');
      waiting.push(child);
    }
  }
}

const UNQUOTED_TEMPLATE = /^(?:[^"'#]*[:,[]|\s*-)\s*\{[{%]/;

function hintForSyntax(line: string): string {
  if (UNQUOTED_TEMPLATE.test(line)) return 'Put quotes around a value that starts with a template tag.';
  if (/^\s*\t/.test(line)) return 'Indent with spaces, not tabs.';
  if (/\}\s+then:/.test(line)) return 'Put `then:` on a line of its own, under `when:`.';
  if (line.startsWith('```')) return 'Remove the Markdown fence lines around the YAML.';
  if (line.includes('\u00a0')) return 'Replace the no-break spaces in this line with plain ones.';
  return 'Check the indentation, close any open bracket or quote, and put quotes around text that holds ": ".';
}

/** Each repair costs a parse, so together they may read this much. */
const MAX_REPARSED_CHARS = 20_000_000;
const CLOSING_LINE = /^ *(?:[\]}]|["']\s*$)/;

/**
 * People close a list, a map or a quoted text of several lines under its key. Most parsers accept that, though YAML 1.2
 * wants the line indented further, which changes no value.
 */
function withClosersIndented<T>(source: string, parse: (text: string) => T): T {
  for (let text = source, reparsed = 0; ; reparsed += text.length) {
    try {
      return parse(text);
    } catch (error) {
      const { reason, mark } = error as { reason?: string; mark?: { line: number } };
      if (reason !== 'deficient indentation' || !mark || reparsed > MAX_REPARSED_CHARS) throw error;
      const lines = text.split('\n');
      if (!CLOSING_LINE.test(lines[mark.line] ?? '')) throw error;
      lines[mark.line] = `    ${lines[mark.line]}`;
      text = lines.join('\n');
    }
  }
}

/** The text as a strict parser takes it, with the same values on the same lines. */
export const strictYaml = (source: string): string =>
  withClosersIndented(source, (text) => {
    parseEvents(text, {});
    return text;
  });

export function parseYaml(text: string): unknown[] {
  let documents: unknown[];
  try {
    documents = withClosersIndented(text, (indented) => loadAll(indented, { schema }));
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark?: { line: number } };
    const lines = text.split('\n');
    // An unquoted template reads as a map inside a key, which is found too late for the parser to say where.
    const unquoted = reason?.includes('complex keys') ? lines.findIndex((line) => UNQUOTED_TEMPLATE.test(line)) : -1;
    const index = unquoted >= 0 ? unquoted : mark?.line;
    // A no-break space after a key makes the line plain text, and the parser stumbles only on the next.
    const pasted = lines.findIndex((line, at) => at <= (index ?? -1) && /^[\w -]*:?\u00a0/.test(line));
    const at = pasted >= 0 ? pasted : index;
    const hint =
      reason === 'duplicated mapping key'
        ? 'Keep one of the two, or put `---` between two tools.'
        : hintForSyntax(lines[at ?? -1] ?? '');
    throw new YamlFault(`Invalid YAML: ${reason ?? messageOf(error)}.`, hint, at === undefined ? undefined : at + 1);
  }
  if (text.includes('*')) refuseAliasBomb(documents);
  return MAY_HOLD_EXACT_DECIMAL.test(text) ? documents.map((document) => withSettledDecimals(document)) : documents;
}

export function readYamlText(file: string): string {
  try {
    const bytes = readFileSync(file);
    if (bytes.length > MAX_FILE_BYTES) throw new Error('it is over 64 MB');
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new YamlFault('The file is not UTF-8.', 'Save it as UTF-8.');
    throw new YamlFault(
      codeOf(error) === 'ENOENT' ? 'There is no such file.' : `The file cannot be read: ${messageOf(error)}.`,
      'Check the path.',
    );
  }
}

function skipNode(events: readonly Event[], start: number): number {
  let depth = 0;
  let at = start;
  do {
    const type = events[at++]?.type;
    if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE || type === EVENT_ID.DOCUMENT) depth++;
    else if (type === EVENT_ID.POP) depth--;
  } while (depth > 0 && at < events.length);
  return at;
}

function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  return event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE ? event.start : -1;
}

/** Finds the lines of keys. Only a config with a mistake pays for this second parse. */
export function lineFinder(source: string): (document: number, path: KeyPath) => number {
  const text = strictYaml(source);
  const events = parseEvents(text, {});
  return (document, path) => {
    let at = 0;
    for (let skipped = 0; skipped < document; skipped++) at = skipNode(events, at);
    let offset = offsetOf(events[++at]);
    for (const key of path) {
      const isMapping = events[at]?.type === EVENT_ID.MAPPING;
      if (!isMapping && events[at]?.type !== EVENT_ID.SEQUENCE) break;
      const isWanted = (event: Event, index: number): boolean =>
        isMapping ? event.type === EVENT_ID.SCALAR && getScalarValue(text, event) === String(key) : index === key;
      let child = at + 1;
      for (let index = 0; events[child]?.type !== EVENT_ID.POP && !isWanted(events[child] as Event, index); index++) {
        child = isMapping ? skipNode(events, skipNode(events, child)) : skipNode(events, child);
      }
      if (events[child]?.type === EVENT_ID.POP) break;
      offset = Math.max(offset, offsetOf(events[child]));
      at = isMapping ? skipNode(events, child) : child;
    }
    return text.slice(0, Math.max(0, offset)).split('\n').length;
  };
}
