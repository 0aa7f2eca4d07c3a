import { onTestFinished } from 'vitest';

const atEndOfFile: (() => unknown)[] = [];

/** Runs `cleanup` when the test ends or, for what a hook or the file's top level made, when the file does. */
export function cleanUp(cleanup: () => unknown) {
  try {
    onTestFinished(async () => void (await cleanup()));
  } catch {
    atEndOfFile.push(cleanup);
  }
}

export async function runCleanups() {
  for (const cleanup of atEndOfFile.splice(0).reverse()) await cleanup();
}
