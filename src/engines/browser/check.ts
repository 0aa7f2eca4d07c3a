import { ToolError } from '../../core/errors.js';
import type { Runtime } from '../runtime.js';
import { Chrome } from './chrome.js';
import { findBrowser, INSTALL_HINT } from './executable.js';
import { hasSandbox } from './launch.js';

/** Starts the browser once, without downloading one, and says what it is. */
export async function checkBrowser(runtime: Runtime): Promise<string> {
  const settings = { ...runtime.settings.browser, profile_dir: undefined };
  const where = settings.cdp_url ? new URL(settings.cdp_url).host : await findBrowser(settings, runtime.home);
  if (!where)
    throw new ToolError('browser_missing', 'None was found, so the first page will download one.', INSTALL_HINT);
  const chrome = await Chrome.start(runtime, settings);
  try {
    const { product } = await chrome.root.send('Browser.getVersion');
    return `${product} at ${where}${settings.cdp_url || hasSandbox() ? '' : ', without its sandbox (root, or TOOLRIG_NO_SANDBOX)'}`;
  } finally {
    await chrome.close();
  }
}
