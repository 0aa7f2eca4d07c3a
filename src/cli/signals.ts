const PARENT_CHECK_MS = 2000;

/** Fires on the first request to stop. A second signal ends the process at once. */
export function interruption({ withParent = false } = {}): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(name, () => controller.abort());
  if (withParent) {
    // A killed client may leave our stdin open in one of its other children.
    const parent = process.ppid;
    setInterval(() => process.ppid !== parent && controller.abort(), PARENT_CHECK_MS).unref();
  }
  return controller.signal;
}
