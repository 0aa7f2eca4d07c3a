import { clipBetweenWords } from '../../core/content.js';

/** A value that cannot be read as asked, or could be read in two ways. The message names the value and the remedy. */
export class Unreadable extends Error {
  constructor(
    text: string,
    problem: string,
    /** Whether a `locale` would settle it. */
    readonly isAmbiguous = false,
  ) {
    super(`${JSON.stringify(clipBetweenWords(text, 60))} ${problem}`);
  }
}
