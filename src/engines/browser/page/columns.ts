const MAX_SPAN = 30;

/** Counts the columns of a table's rows, so that a cell which spans several does not shift the others. */
export class Columns {
  /** By column: for how many more rows a cell from above takes it. */
  private taken: number[] = [];
  private group: Element | null = null;
  private next = 0;
  private written = 0;

  startRow(row: Element): void {
    this.taken = row.parentElement === this.group ? this.taken.map((rows) => rows - 1) : [];
    this.group = row.parentElement;
    this.next = 0;
    this.written = 0;
  }

  /** The bars that go before the row's next cell. */
  barsBefore(cell: Element): string {
    while ((this.taken[this.next] ?? 0) > 0) this.next++;
    const bars = ' | '.repeat(this.next - this.written);
    this.written = this.next;
    const { colSpan = 1, rowSpan = 1 } = cell as Partial<HTMLTableCellElement>;
    for (let span = Math.min(colSpan, MAX_SPAN); span > 0; span--) this.taken[this.next++] = rowSpan;
    return bars;
  }
}
