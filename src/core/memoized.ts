/** Keeps the answer for each key. Only for keys that the config gives, which are few. */
export function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return answers.get(key) as T;
  };
}
