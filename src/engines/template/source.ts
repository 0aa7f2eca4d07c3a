/** Writes MiniJinja source, for code that compiles another format to a tool's config. */

/** Names that mean something else when they stand alone. */
const TAKEN =
  /^(?:input|state|env_var|connection|steps|loop|self|super|range|dict|true|false|none|not|and|or|in|is|if|else)$/i;

const isIdentifier = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** The step from a value to one of its keys. */
export const memberCode = (key: string): string => (isIdentifier(key) ? `.${key}` : `[${JSON.stringify(key)}]`);

/** The expression for an argument, whatever its name. */
export const argumentCode = (name: string): string =>
  isIdentifier(name) && !TAKEN.test(name) ? name : `input${memberCode(name)}`;

export const envCode = (name: string): string => `env_var('${name}')`;

/** Source that renders as `text`, also where a tag follows it. */
export function literal(text: string): string {
  return text.replace(/\{(?=[{%#]|$)/g, '{% raw %}{{% endraw %}');
}

/** A name for an environment variable, made of these words. */
export function variableName(...words: string[]): string {
  const joined = words.join('_').replace(/([a-z\d])([A-Z])/g, '$1_$2');
  return joined
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^[\d_]+|_$/g, '')
    .toUpperCase();
}
