/** One pattern that matches wherever any of its parts does. */
export const anyOf = (flags: string, ...parts: RegExp[]): RegExp =>
  new RegExp(parts.map(({ source }) => source).join('|'), flags);
