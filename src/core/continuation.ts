import { randomBytes } from 'node:crypto';
import type { SessionSlot } from './session.js';

/** The argument by which any call goes on with a cut result or unfinished work, without running again. */
export const CONTINUE = '_continue';

/** The value of `_continue` that asks for a new run, where a plain repeat would read on. */
export const ANEW = 'new';

/** Leaves room within the limit for fences and the closing note. */
export const NOTE_CHARS = 200;

/**
 * No schema lists `_continue`, since that would cost tokens for every tool, and so some clients drop it.
 * These are the tools for which a session's client has shown that it does not.
 */
export const passesContinue: SessionSlot<Set<string>> = { create: () => new Set() };

export const newHandle = (): string => randomBytes(5).toString('hex');

export const howToGoOn = (handle: string): string =>
  `repeat the call with "${CONTINUE}": "${handle}" added, which keeps it from running again`;
