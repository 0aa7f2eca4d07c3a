import type { Engine } from '../runtime.js';

/** Where the toolkit's HTTP server shows the pages for connecting, if it has one. Setting it loads nothing else. */
export const servedAt: Engine<{ origin?: string }> = () => ({});
