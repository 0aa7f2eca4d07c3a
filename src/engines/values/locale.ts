import * as z from 'zod';

function isKnownLocale(tag: string): boolean {
  try {
    return Intl.NumberFormat.supportedLocalesOf(tag).length > 0;
  } catch {
    return false;
  }
}

export const localeSchema = z
  .string()
  .refine(isKnownLocale, 'must be a language tag such as en-US or de')
  .describe(
    'How to read numbers and dates that could mean two things, such as `1,299` and `01/02/2027`: `en-US`, `de`, ...',
  );
