import type { KeyPath } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { isSecretName } from '../../core/secret-names.js';
import type { Scope } from './scope.js';
import type { TemplateOptions, Templates } from './template.js';

export type Render<T = unknown> = (scope: Scope) => T;

/** Compiles a JSON value whose string leaves are templates. A leaf that is exactly one expression keeps its type. */
export function compileTree(templates: Templates, tree: unknown, path: KeyPath, options: TemplateOptions = {}): Render {
  if (typeof tree === 'string') {
    const template = templates.compile(tree, path, options);
    return (scope) => template.value(scope);
  }
  if (Array.isArray(tree)) {
    const items = tree.map((item, index) => compileTree(templates, item, [...path, index], options));
    return (scope) => items.map((render) => render(scope)).filter((item) => item !== undefined);
  }
  if (!isRecord(tree)) return () => tree;
  const members = Object.entries(tree).map(([key, item]): [string, Render] => [
    key,
    compileTree(
      templates,
      item,
      [...path, key],
      isSecretName(key) || key === 'key' ? { ...options, holdsSecret: true } : options,
    ),
  ]);
  return (scope) =>
    Object.fromEntries(members.map(([key, render]) => [key, render(scope)]).filter(([, item]) => item !== undefined));
}
