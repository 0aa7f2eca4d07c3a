// Reads style sheets into flat rules, for a desktop screen. A full parser would take longer than all the rest of reading a page.

/** That of the browser's window, so that a page reads alike with it and without. */
const SCREEN_PX = 1280;
const EM_PX = 16;
/** Each `&` of a nested rule repeats the selector around it, so a few bytes could make a huge one. */
const MAX_NESTED_CHARS = 2000;

const BRACE = /[{}]|\/\*[\s\S]*?(?:\*\/|$)|"[^"\n]*"|'[^'\n]*'/g;
const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/g;
const WIDTH = /^\((?:(min|max)-width:|width([<>])=?)([\d.]+)(px|r?em)?\)$/;

export interface StyleRule {
  selectors: string;
  declarations: string;
  /** False under a condition that only a browser can judge. */
  isCertain: boolean;
}

/** Nothing where only a browser can tell. */
type Truth = boolean | undefined;

const both = (a: Truth, b: Truth): Truth => (a === false || b === false ? false : a && b);

function holds(condition: string): Truth {
  const [, bound, sign, size, unit] = WIDTH.exec(condition) ?? [];
  if (!size) return condition.startsWith('(') ? undefined : /^(?:all|screen|)$/.test(condition);
  const px = Number(size) * (unit?.endsWith('em') ? EM_PX : 1);
  return bound === 'min' || sign === '>' ? SCREEN_PX >= px : SCREEN_PX <= px;
}

export function matchesScreen(media: string | undefined): Truth {
  if (!media) return true;
  const truths = media.split(',').map((written) => {
    const query = written.trim().toLowerCase();
    const conditions = query.replace(/^(?:only|not)\b/, '').split(/\band\b/);
    const truth = conditions.map((condition) => holds(condition.replace(/\s/g, ''))).reduce(both);
    return truth !== undefined && query.startsWith('not') ? !truth : truth;
  });
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

function appliesWithin(atRule: string): Truth {
  if (atRule.startsWith('@media')) return matchesScreen(atRule.slice('@media'.length));
  if (/^@(?:layer|supports\s*\()/.test(atRule)) return true;
  return /^@(?:container|scope|supports)/.test(atRule) ? undefined : false;
}

interface Scope {
  selectors: string;
  applies: Truth;
}

function enter({ selectors: outer, applies }: Scope, prelude: string, known: Map<string, Truth>): Scope {
  if (prelude.startsWith('@')) {
    if (!known.has(prelude)) known.set(prelude, appliesWithin(prelude));
    return { selectors: outer, applies: both(applies, known.get(prelude)) };
  }
  if (!outer) return { selectors: prelude, applies };
  const parts = prelude.split(/,(?![^(]{0,200}\))/).map((part) => (part.includes('&') ? part : `& ${part}`));
  const pieces = parts.join().split('&');
  if (pieces.length * outer.length > MAX_NESTED_CHARS) return { selectors: outer, applies: false };
  return { selectors: pieces.join(/^[\w.#-]+$/.test(outer) ? outer : `:is(${outer})`), applies };
}

export function rulesOf(sheet: string): StyleRule[] {
  const rules: StyleRule[] = [];
  const top: Scope = { selectors: '', applies: true };
  const open: Scope[] = [];
  const conditions = new Map<string, Truth>();
  let start = 0;
  for (const { 0: token, index } of sheet.matchAll(BRACE)) {
    if (token.length > 1) continue;
    const written = sheet.slice(start, index);
    const text = written.includes('/*') ? written.replace(COMMENT, '') : written;
    const scope = open.at(-1) ?? top;
    const end = token === '{' ? text.lastIndexOf(';') + 1 : text.length;
    if (end > 0 && scope.selectors && scope.applies !== false)
      rules.push({ selectors: scope.selectors, declarations: text.slice(0, end), isCertain: scope.applies === true });
    if (token === '{') open.push(enter(scope, text.slice(end).trim(), conditions));
    else open.pop();
    start = index + 1;
  }
  return rules;
}
