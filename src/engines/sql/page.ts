import { ToolError } from '../../core/errors.js';
import type { Column, Outcome } from './database.js';

const MAX_PAGE_CHARS = 32 * 1024 * 1024;

function charsOf(cell: unknown): number {
  if (typeof cell === 'string') return cell.length;
  return typeof cell === 'object' && cell !== null ? JSON.stringify(cell).length : 1;
}

/** Takes rows as they are fetched, up to a count and a size. */
export class Page {
  private readonly rows: unknown[][] = [];
  private chars = 0;
  hasMore = false;

  constructor(private readonly maxRows: number) {}

  /** False once the page is full, and no further row need be fetched. */
  add(row: unknown[]): boolean {
    for (const cell of row) this.chars += charsOf(cell);
    if (this.rows.length < this.maxRows && this.chars <= MAX_PAGE_CHARS) this.rows.push(row);
    else this.hasMore = true;
    return !this.hasMore;
  }

  outcome(columns: Column[], changed?: number): Outcome {
    if (this.hasMore && this.rows.length === 0 && changed === undefined)
      throw new ToolError('too_large', 'The first row alone is over 32 MB.', 'Select fewer columns, or parts of them.');
    return { columns, rows: this.rows, hasMore: this.hasMore, changed };
  }
}
