/** The result of `work`. Undefined if it fails or takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    void work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
