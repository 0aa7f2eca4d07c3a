import type { Tool } from '../../core/tool.js';
import type { AccessSettings } from './settings.js';

type Rule = AccessSettings['tools'][number];

const patterns = new WeakMap<Rule, RegExp>();

function patternOf(rule: Rule): RegExp {
  let pattern = patterns.get(rule);
  if (!pattern) {
    const names = [rule.match].flat().map((name) => name.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '.*'));
    pattern = new RegExp(`^(?:${names.join('|')})$`);
    patterns.set(rule, pattern);
  }
  return pattern;
}

export const hasNamedCallers = ({ tokens, oauth }: AccessSettings): boolean => tokens.length > 0 || oauth !== undefined;

export function isPermitted(
  rules: readonly Rule[],
  { name }: Pick<Tool, 'name'>,
  user: string,
  scopes: readonly string[],
): boolean {
  return rules.every(
    (rule) =>
      !patternOf(rule).test(name) || rule.users.includes(user) || rule.scopes.some((scope) => scopes.includes(scope)),
  );
}

/** A misspelt name would leave its tool open to all. */
export function matchesNoTool(rule: Rule, tools: readonly Pick<Tool, 'name'>[]): boolean {
  return !tools.some(({ name }) => patternOf(rule).test(name));
}
