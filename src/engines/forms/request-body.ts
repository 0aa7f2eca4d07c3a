import { headerInAnyCase } from '../net/http.js';

export interface BodyField {
  name: string;
  value: string;
  fileName?: string;
}

/** The fields of a body in one of the two encodings of a form. Undefined for any other. */
export function fieldsIn(body: string, headers: Record<string, string>): BodyField[] | undefined {
  const type = headerInAnyCase(headers, 'content-type') ?? '';
  if (type.includes('urlencoded')) return [...new URLSearchParams(body)].map(([name, value]) => ({ name, value }));
  const boundary = /boundary="?([^";]+)/.exec(type)?.[1];
  if (!boundary) return undefined;
  return body
    .split(`--${boundary}`)
    .slice(1, -1)
    .map((part) => {
      const [, name = '', fileName] = /name="([^"]*)"(?:; filename="([^"]*)")?/.exec(part) ?? [];
      return { name, fileName, value: part.slice(part.indexOf('\r\n\r\n') + 4, -2) };
    });
}
