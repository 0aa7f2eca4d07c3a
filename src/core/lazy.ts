/** Runs `create` on first use and keeps the value. A rejected promise is dropped, so the next use tries again. */
export function lazy<T>(create: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    if (made) return made.value;
    const value = create();
    made = { value };
    if (value instanceof Promise) {
      value.catch(() => {
        made = undefined;
      });
    }
    return value;
  };
}
