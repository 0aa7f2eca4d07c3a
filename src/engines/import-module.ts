/** `import()` of a name that is known only at run time. The command's cached script cannot do that itself: see `cli/cached-script.ts`. */
export function importModule<T>(specifier: string): Promise<T> {
  return import(specifier);
}
