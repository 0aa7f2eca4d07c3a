import type { ArchiveWriter } from '../archive/writer.js';

/** One pass over a source. */
export interface Job {
  writer: ArchiveWriter;
  /** Ends the pass after the document in hand. */
  signal: AbortSignal;
  /** @param total Absent while it is not known. */
  onProgress(done: number, total?: number): void;
  /** Hears of what is not in the archive: `skipped` on purpose or for good, `failed` where another try may succeed. */
  onOmission(kind: 'skipped' | 'failed', what: string, why: string): void;
}

/** Why a pass ended. */
export type Ending = 'complete' | 'interrupted' | 'page_limit';
