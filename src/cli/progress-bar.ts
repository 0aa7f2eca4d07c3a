import { tell } from './output.js';

const WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';

/** Progress on stderr: one line that is redrawn on a terminal, and a line now and then anywhere else. */
export class ProgressBar {
  private readonly isLive = process.stderr.isTTY;
  private shownAt = this.isLive ? 0 : Date.now();
  private done = 0;
  private total: number | undefined;

  show(done: number, total?: number): void {
    [this.done, this.total] = [done, total];
    if (Date.now() - this.shownAt >= (this.isLive ? 100 : 5000)) this.draw();
  }

  /** A message above the bar. */
  tell(line: string): void {
    if (this.isLive) process.stderr.write(CLEAR_LINE);
    tell(line);
    if (this.isLive) this.draw();
  }

  end(): void {
    if (this.done > 0) this.draw();
    if (this.isLive) process.stderr.write(this.done > 0 ? '\n' : CLEAR_LINE);
  }

  private draw(): void {
    const { done, total } = this;
    const filled = '#'.repeat(Math.min(WIDTH, Math.round((WIDTH * done) / (total || 1))));
    const line = total ? `[${filled.padEnd(WIDTH, '-')}] ${done}/${total}` : `${done} read`;
    process.stderr.write(this.isLive ? CLEAR_LINE + line : `${line}\n`);
    this.shownAt = Date.now();
  }
}
