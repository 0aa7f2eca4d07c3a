import { lazy } from '../../core/lazy.js';

/** The tokenizer takes quadratic time over text with no break in it, so long text is counted in pieces. */
const PIECE = /.{1,2000}(?= |$)|.{1,2000}/gsu;

/** Counts with o200k_base. Other models' tokenizers give somewhat different counts. */
export const tokenCounter = lazy(async (): Promise<(text: string) => number> => {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  return (text) =>
    (text.match(PIECE) ?? []).reduce((sum, piece) => sum + countTokens(piece, { disallowedSpecial: new Set() }), 0);
});
