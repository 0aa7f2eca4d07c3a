import { lstat, mkdir, stat } from 'node:fs/promises';
import { basename, dirname, join, normalize, relative, win32 } from 'node:path';
import { codeOf, ToolError } from '../../core/errors.js';
import type { Session } from '../../core/session.js';
import { confine } from '../../engines/files/paths.js';
import { scratch } from '../../engines/files/scratch.js';
import {
  countFolder,
  type Entry,
  entriesOf,
  fits,
  keepTally,
  overQuota,
  readTally,
  type Tally,
} from '../../engines/files/tally.js';
import { writeAtomically } from '../../engines/files/write.js';
import type { Runtime } from '../../engines/runtime.js';
import { isNotText } from './window.js';

const STAY_INSIDE = 'Use a relative path with no "..".';

/** For each error of the file system: our code, the cause and the next step. The system's own text names the real path. */
const FAULTS: Record<string, [string, string, string]> = {
  ENOENT: ['not_found', 'There is no such file or folder.', 'List the folder to see what it holds.'],
  EISDIR: ['wrong_type', 'That is a folder.', 'Name a file.'],
  ENOTDIR: ['wrong_type', 'A file stands where the path needs a folder.', 'Check the path.'],
  EEXIST: ['already_exists', 'A file stands where the path needs a folder.', 'Choose another name.'],
  ENOTEMPTY: ['not_empty', 'The folder is not empty.', 'To delete it with all that it holds, set recursive.'],
  ENAMETOOLONG: ['invalid_arguments', 'The name is too long.', 'Shorten it.'],
  EINVAL: ['invalid_arguments', 'A folder cannot move into itself.', 'Choose another place.'],
  ELOOP: ['path_refused', 'The links on this path form a loop.', 'Delete them.'],
};

/** The scratch folder of one session, as a model sees it: paths are relative, and stay inside. */
export class ScratchFolder {
  private constructor(
    readonly root: string,
    private readonly quotaMb: number,
  ) {}

  static use<R>(runtime: Runtime, session: Session, work: (folder: ScratchFolder) => Promise<R>): Promise<R> {
    const workIn = async (root: string): Promise<R> => {
      try {
        return await work(new ScratchFolder(root, runtime.settings.storage.scratch_mb));
      } catch (error) {
        if (isNotText(error))
          throw new ToolError('wrong_type', 'The file is not UTF-8 text.', 'Use a tool made for its format.');
        const fault = FAULTS[codeOf(error) ?? ''];
        if (!fault) throw error;
        const [code, cause, hint] = fault;
        const path = code === 'not_found' && (error as NodeJS.ErrnoException).path;
        throw new ToolError(code, path ? `${relative(root, path)}: ${cause}` : cause, hint);
      }
    };
    return runtime.use(scratch).lend(session, workIn, { keepsTally: true });
  }

  /** The real path, with links followed. */
  async locate(path: string): Promise<string> {
    return confine(checked(path), [this.root], STAY_INSIDE);
  }

  /** @param whole For a file that is to be held in memory. */
  async locateFile(path: string, { whole = false } = {}): Promise<string> {
    const real = await this.locate(path);
    const file = await stat(real);
    if (!file.isFile()) throw new ToolError('wrong_type', `${path} is not a file.`, 'List it instead.');
    if (whole) this.refuseLarge(file.size);
    return real;
  }

  /** The path of the entry itself, which may be a link. */
  async locateEntry(path: string): Promise<string> {
    const name = basename(normalize(checked(path)));
    if (name === '.')
      throw new ToolError('path_refused', 'That is the scratch folder itself.', 'Name something inside it.');
    return join(await this.locate(dirname(normalize(path))), name);
  }

  entries(folder: string): Promise<Entry[]> {
    return entriesOf(folder, this.root);
  }

  /** Returns the file's size. Past the quota, the old file stays as it was. */
  async write(path: string, content: string): Promise<number> {
    const real = await this.locate(path);
    if (real === this.root) throw new ToolError(...(FAULTS.EISDIR as [string, string, string]));
    const size = Buffer.byteLength(content);
    await this.fill(real, size, () => writeAtomically(real, content));
    return size;
  }

  async makeFolder(path: string): Promise<void> {
    const real = await this.locate(path);
    await this.fill(real, 0, () => mkdir(real, { recursive: true, mode: 0o700 }));
  }

  /** Has `put` place an entry of this size, if the quota has room. The tally misses deletions, so only a new count refuses. */
  private async fill(real: string, size: number, put: () => Promise<unknown>): Promise<void> {
    const old = await lstat(real).catch(() => undefined);
    const withRoom = (tally: Tally | undefined): Tally | undefined => {
      if (!tally) return undefined;
      const [entries, bytes] = [tally.entries + (old ? 0 : 1), tally.bytes + size - (old?.isFile() ? old.size : 0)];
      return fits({ entries, bytes }, this.quotaMb) ? { ...tally, entries, bytes } : undefined;
    };
    const tally = withRoom(await readTally(this.root)) ?? withRoom(await countFolder(this.root));
    if (!tally) throw overQuota(this.quotaMb);
    await put();
    await keepTally(this.root, tally);
  }

  /** For a file that alone would pass the quota, before it is held in memory. */
  refuseLarge(size: number): void {
    if (!fits({ entries: 1, bytes: size }, this.quotaMb)) throw overQuota(this.quotaMb);
  }
}

function checked(path: string): string {
  if (!win32.isAbsolute(path) && !path.split(/[\\/]/).includes('..') && !/\p{Cc}/u.test(path)) return path;
  throw new ToolError('path_refused', `${JSON.stringify(path)} is not a path inside the scratch folder.`, STAY_INSIDE);
}
