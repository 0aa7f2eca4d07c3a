/**
 * `{ ...base, ...more }` for hot paths. On Node 20 a spread that adds keys makes a new hidden class each time,
 * which only a full garbage collection frees.
 */
export function merged<A extends object, B extends object>(base: A, more: B | undefined): Omit<A, keyof B> & B {
  const result = Object.assign({}, base, more);
  // Assigning "__proto__" would set the prototype, where a spread makes a key.
  return Object.getPrototypeOf(result) === Object.prototype ? result : ({ ...base, ...more } as A & B);
}
