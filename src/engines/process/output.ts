/** What a program wrote to one stream. Past the limit it keeps the start and the end, where errors and totals stand. */
export class CappedOutput {
  private readonly start: Buffer[] = [];
  private readonly end: Buffer[] = [];
  private startBytes = 0;
  private endBytes = 0;
  private totalBytes = 0;
  private readonly half: number;

  constructor(maxBytes: number) {
    this.half = Math.ceil(maxBytes / 2);
  }

  add(chunk: Buffer): void {
    this.totalBytes += chunk.length;
    const first = chunk.subarray(0, this.half - this.startBytes);
    if (first.length > 0) this.start.push(first);
    this.startBytes += first.length;
    if (first.length === chunk.length) return;
    this.end.push(chunk.subarray(first.length));
    this.endBytes += chunk.length - first.length;
    while (this.endBytes - (this.end[0]?.length ?? 0) >= this.half) this.endBytes -= this.end.shift()?.length ?? 0;
  }

  /** How much was dropped from the middle. */
  get omittedBytes(): number {
    return Math.max(0, this.totalBytes - 2 * this.half);
  }

  /** The bytes that were kept: all of them if `omittedBytes` is 0. */
  get bytes(): Buffer {
    return Buffer.concat([...this.start, Buffer.concat(this.end).subarray(-this.half)]);
  }

  /** The text, with a note where some was dropped. */
  get text(): string {
    const { bytes, half, omittedBytes } = this;
    if (omittedBytes === 0) return bytes.toString();
    return `${bytes.subarray(0, half)}\n[${omittedBytes} bytes of output left out here]\n${bytes.subarray(half)}`;
  }
}
