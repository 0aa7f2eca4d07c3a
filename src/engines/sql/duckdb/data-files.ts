import { readFile, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { digest } from '../../../core/digest.js';
import { ToolError } from '../../../core/errors.js';
import { writeAtomically } from '../../files/write.js';
import { privateFolder } from '../../home.js';
import { VERSION } from '../../package.js';
import { HelperProcess } from '../helper-process.js';
import type { ImportRequest } from './protocol.js';

export interface DataFile {
  name: string;
  path: string;
  locale: string | undefined;
}

interface Imported {
  /** Changes when the source does. */
  version: string;
  /** What was not taken as data. */
  notes: string[];
}

const isParquet = (path: string): boolean => extname(path).toLowerCase() === '.parquet';

/** Presents users' files as Parquet. CSV and JSON are converted once, and again when they change. */
export class DataFiles {
  private readonly imports = new Map<string, { version: string; notes: Promise<string[]> }>();
  private readonly converters = new Set<HelperProcess<ImportRequest, string[]>>();

  constructor(private readonly cache: string) {}

  parquetOf({ path, locale }: DataFile): string {
    return isParquet(path) ? path : join(this.cache, `${digest(path, locale).slice(0, 32)}.parquet`);
  }

  /** Brings the Parquet form up to date. */
  async prepare(file: DataFile): Promise<Imported> {
    const { name, path } = file;
    const { size, mtimeMs, ctimeMs } = await stat(path).catch(() => {
      throw new ToolError('not_found', `The file of table ${name} is missing: ${path}.`, 'Tell the user.');
    });
    const parquet = this.parquetOf(file);
    const version = [VERSION, size, mtimeMs, ctimeMs].join();
    if (parquet === path) return { version, notes: [] };
    let known = this.imports.get(parquet);
    if (known?.version !== version) {
      known = { version, notes: this.import(file, parquet, version) };
      this.imports.set(parquet, known);
      known.notes.catch(() => this.imports.delete(parquet));
    }
    return { version, notes: (await known.notes).map((note) => `${name}: ${note}`) };
  }

  close(): void {
    for (const converter of this.converters) converter.close();
  }

  private async import({ path, locale }: DataFile, parquet: string, version: string): Promise<string[]> {
    const record = `${parquet}.json`;
    const kept = await stat(parquet)
      .then(async () => JSON.parse(await readFile(record, 'utf8')) as Imported)
      .catch(() => undefined);
    if (kept?.version === version) return kept.notes;
    privateFolder(this.cache);
    const converter = new HelperProcess<ImportRequest, string[]>('duckdb-import', { TZ: 'UTC' });
    this.converters.add(converter);
    try {
      const notes = await converter.request({ source: path, parquet, locale });
      await writeAtomically(record, JSON.stringify({ version, notes } satisfies Imported));
      return notes;
    } finally {
      converter.close();
      this.converters.delete(converter);
    }
  }
}
