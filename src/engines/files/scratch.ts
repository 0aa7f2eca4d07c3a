import { lstat, mkdir, open, readdir, realpath, rm, utimes } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { codeOf, messageOf } from '../../core/errors.js';
import type { Session } from '../../core/session.js';
import { placement } from '../placement.js';
import type { Engine, Runtime } from '../runtime.js';
import { nameForId, safeFileName } from './paths.js';
import { dropTally } from './tally.js';

const DAY_MS = 24 * 60 * 60_000;
const SWEEP_MS = 60 * 60_000;

/** One private folder for each session. */
class ScratchFolders {
  private readonly root: string;
  private sweptAt = 0;
  private sweeping: Promise<void> | undefined;

  constructor(private readonly runtime: Runtime) {
    this.root = join(runtime.home, 'scratch');
  }

  /** The real path of the session's folder, which exists afterwards and counts as used now. */
  async folderOf(session: Session): Promise<string> {
    await this.runtime.use(placement).refuseIfElsewhere(session, 'scratch');
    if (Date.now() - this.sweptAt > SWEEP_MS) {
      this.sweptAt = Date.now();
      this.sweeping = this.sweep();
    }
    // A sweep must not delete a folder that has just been handed out.
    await this.sweeping;
    const folder = join(this.root, nameForId(session.user), nameForId(session.id));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await utimes(folder, new Date(), new Date());
    return realpath(folder);
  }

  /** Runs work that may write to the session's folder. Only if it leaves files does the session stay with this replica. */
  async lend<R>(session: Session, work: (folder: string) => Promise<R>, { keepsTally = false } = {}): Promise<R> {
    const folder = await this.folderOf(session);
    const takeBack = async (): Promise<void> => {
      if (!keepsTally) await dropTally(folder);
      if (this.runtime.store.isShared && (await readdir(folder)).length > 0)
        await this.runtime.use(placement).claimForSession(session, 'scratch');
    };
    // The work has been done by then, so a claim that fails must not change its result.
    return work(folder).finally(() => takeBack().catch(() => undefined));
  }

  /** Makes an empty file in the session's folder and returns its path. A name that is taken gets a number. */
  async newFile(session: Session, wantedName: string): Promise<string> {
    await this.runtime.use(placement).claimForSession(session, 'scratch');
    const folder = await this.folderOf(session);
    await dropTally(folder);
    const { name, ext } = parse(safeFileName(wantedName));
    for (let copy = 1; ; copy++) {
      const path = join(folder, copy === 1 ? `${name}${ext}` : `${name}-${copy}${ext}`);
      try {
        await (await open(path, 'wx', 0o600)).close();
        return path;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }

  private async sweep(): Promise<void> {
    const oldest = Date.now() - this.runtime.settings.storage.scratch_days * DAY_MS;
    const childrenOf = async (folder: string): Promise<string[]> =>
      (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
    for (const userFolder of await childrenOf(this.root)) {
      for (const folder of await childrenOf(userFolder)) {
        try {
          if ((await lstat(folder)).mtimeMs < oldest) await rm(folder, { recursive: true, force: true });
        } catch (error) {
          if (codeOf(error) !== 'ENOENT') this.runtime.warn(`An old scratch folder stays: ${messageOf(error)}`);
        }
      }
    }
  }
}

export const scratch: Engine<ScratchFolders> = (runtime) => new ScratchFolders(runtime);
