import { lazy } from '../../core/lazy.js';
import type { Runtime } from '../runtime.js';
import type { Browser } from './browser.js';

const driver = lazy(() => import('./browser.js'));

/** The engine. The browser itself starts when a page is first needed. */
export const loadBrowser = async (runtime: Runtime): Promise<Browser> => runtime.use((await driver()).browser);
