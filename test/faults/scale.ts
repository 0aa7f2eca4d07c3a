import { connect } from 'node:net';
import { vi } from 'vitest';

/** `npm run soak` runs the same tests as `npm test`, for much longer. */
export const IS_SOAK = import.meta.env.MODE === 'soak';

export const LONG = { timeout: IS_SOAK ? 15 * 60_000 : 120_000 };

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

export const listening = (port: number) =>
  eventually(
    () =>
      new Promise(
        (resolve, reject) => void connect(port, '127.0.0.1').on('connect', resolve).on('error', reject).end(),
      ),
  );
