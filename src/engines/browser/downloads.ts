import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import type { Session } from '../../core/session.js';
import { scratch } from '../files/scratch.js';
import { privateFolder } from '../home.js';
import type { BrowserContext } from './context.js';
import type { Tab } from './tab.js';

export interface Download {
  url: string;
  name: string;
  size: number;
  /** Set once it is saved. */
  path?: string;
  failure?: string;
}

const MAX_MEGABYTES = 1024;

export const isUnderWay = ({ path, failure }: Download): boolean => path === undefined && failure === undefined;

/** Saves what a context's pages download in the session's scratch folder. */
export class Downloads {
  /** Those that the model has not heard the end of. */
  untold: Download[] = [];
  private readonly running = new Map<string, { download: Download; tab: Tab }>();
  private readonly incoming: string;
  readonly stop: () => void;

  constructor(
    private readonly context: BrowserContext,
    private readonly session: Session,
  ) {
    const { chrome, runtime, id: browserContextId } = context;
    // The user's own browser keeps saving to the user's own folder.
    this.incoming = chrome.settings.cdp_url ? '' : privateFolder(runtime.home, 'downloading');
    const behavior = this.incoming
      ? ({ behavior: 'allowAndName', downloadPath: this.incoming } as const)
      : ({ behavior: 'default' } as const);
    chrome.root.post('Browser.setDownloadBehavior', { ...behavior, browserContextId, eventsEnabled: true });
    const listeners = [
      chrome.root.on('Browser.downloadWillBegin', ({ frameId, guid, url, suggestedFilename: name }) => {
        const tab = [...context.tabs].find((each) => each.frames.byId(frameId));
        if (!tab) return;
        if (tab.id === '' && context.isSessions)
          return chrome.root.post('Browser.cancelDownload', { guid, browserContextId });
        const download = { url, name, size: 0 };
        this.running.set(guid, { download, tab });
        this.untold.push(download);
        tab.wake();
      }),
      chrome.root.on('Browser.downloadProgress', ({ guid, state, receivedBytes, totalBytes, filePath }) => {
        const { download } = this.running.get(guid) ?? {};
        if (!download) return;
        download.size = receivedBytes;
        if (Math.max(receivedBytes, totalBytes) > MAX_MEGABYTES * 2 ** 20) {
          download.failure = `it is over the limit of ${MAX_MEGABYTES} MB`;
          chrome.root.post('Browser.cancelDownload', { guid, browserContextId });
        }
        if (state !== 'inProgress') void this.finish(guid, state === 'completed', filePath);
      }),
    ];
    this.stop = () => {
      for (const stopListening of listeners) stopListening();
    };
  }

  private async finish(guid: string, isWhole: boolean, filePath = "the browser's download folder"): Promise<void> {
    const { download, tab } = this.running.get(guid) as { download: Download; tab: Tab };
    this.running.delete(guid);
    try {
      if (!isWhole || download.failure) throw new Error(download.failure ?? 'it was broken off');
      const path = this.incoming
        ? await this.context.runtime.use(scratch).newFile(this.session, download.name)
        : filePath;
      if (this.incoming) await rename(join(this.incoming, guid), path);
      download.path = path;
    } catch (error) {
      download.failure = messageOf(error);
      if (this.incoming) await rm(join(this.incoming, guid), { force: true });
    }
    for (const each of [tab, ...this.context.tabs]) each.wake();
  }
}
