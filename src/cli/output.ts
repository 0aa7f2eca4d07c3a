const writeToStdout = process.stdout.write.bind(process.stdout);

export const EXIT = { success: 0, failed: 1, usage: 2, waiting: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

/** Sends to stderr whatever a dependency or a plugin prints, which would corrupt a protocol stream or a result. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr) as typeof process.stdout.write;
  // A reader that has gone, as with `| head`, is no fault of ours.
  process.stdout.on('error', () => undefined);
  process.stderr.on('error', () => undefined);
}

export function write(text: string): void {
  writeToStdout(text);
}

/** Page text must not move the cursor or retitle the window. */
export const harmless = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (char) => (char === '\r' ? '' : '\uFFFD'));

/** A result, on stdout. */
export function print(line: string): void {
  write(`${process.stdout.isTTY ? harmless(line) : line}\n`);
}

/** Anything that is not a result, on stderr. */
export function tell(line: string): void {
  process.stderr.write(`${harmless(line)}\n`);
}

export async function exit(status: number): Promise<never> {
  await new Promise((resolve) => writeToStdout('', resolve));
  await new Promise((resolve) => process.stderr.write('', resolve));
  process.exit(status);
}
