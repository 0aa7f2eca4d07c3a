/** The names of the proxy variables that are set. */
export const proxyVariables = (): string[] =>
  Object.keys(process.env).filter((name) => /^(?:https?|all)_proxy$/i.test(name) && process.env[name]);
