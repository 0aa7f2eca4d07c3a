import type { Protocol } from 'devtools-protocol';
import { isWrite } from '../net/http.js';
import type { CdpSession } from './cdp.js';
import { pageWrites } from './hooks.js';
import type { Tab } from './tab.js';

const HEAVY_TYPES: Protocol.Network.ResourceType[] = ['Image', 'Font', 'Media'];

/** Why the request must not be sent, if it must not. */
async function refusalOf(
  tab: Tab,
  { request, resourceType, networkId }: Protocol.Fetch.RequestPausedEvent,
): Promise<Protocol.Network.ErrorReason | undefined> {
  const { chrome, gate, runtime } = tab.context;
  const { method, url, headers, postData: body } = request;
  if (chrome.settings.lean && HEAVY_TYPES.includes(resourceType)) return 'BlockedByClient';
  if (chrome.settings.cdp_url && !/^(?:data|blob|chrome-extension):/.test(url)) await gate.check(new URL(url));
  const { guard } = runtime.use(pageWrites);
  if (!guard || !isWrite({ method })) return undefined;
  tab.heldWrites++;
  try {
    if (await guard({ method, url, body, headers, tab }, tab.call)) return undefined;
  } catch (error) {
    if (tab.call) tab.guardFailure ??= error;
  } finally {
    tab.heldWrites--;
  }
  tab.traffic.markRefused(networkId);
  // Unlike any other reason, this one leaves the page in place when its form is not sent.
  return 'Aborted';
}

/** Pauses requests only where a setting needs it, since each pause costs a round trip. */
export function intercept(tab: Tab, session: CdpSession): void {
  const { chrome, runtime } = tab.context;
  const seesAll = chrome.settings.cdp_url !== undefined || runtime.use(pageWrites).guard !== undefined;
  if (!seesAll && !chrome.settings.lean) return;
  // A shared worker belongs to no tab, so its requests could not be held. Pages do without, as they must on many phones.
  if (seesAll)
    session.post('Page.addScriptToEvaluateOnNewDocument', { source: 'delete self.SharedWorker', runImmediately: true });
  session.on('Fetch.requestPaused', async (event) => {
    const { requestId } = event;
    const errorReason = await refusalOf(tab, event).catch(() => 'BlockedByClient' as const);
    if (errorReason) session.post('Fetch.failRequest', { requestId, errorReason });
    else session.post('Fetch.continueRequest', { requestId });
  });
  session.post('Fetch.enable', { patterns: seesAll ? [{}] : HEAVY_TYPES.map((resourceType) => ({ resourceType })) });
}
