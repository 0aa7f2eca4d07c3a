import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // A zone far from UTC, with a half-hour offset, shows any date that was read as local time.
    env: { TZ: 'America/St_Johns' },
  },
});
