import fc from 'fast-check';
import { afterAll } from 'vitest';
import { runCleanups } from './cleanup.js';

fc.configureGlobal({ seed: 20_270_102, numRuns: 200 });

// Tests reach only the servers that they start. TOOLRIG_NO_SANDBOX stays, for a container in which Chromium needs it.
for (const name of Object.keys(process.env))
  if (/^(?:(?:https?|all|no)_proxy|TOOLRIG_(?!NO_SANDBOX).*)$/i.test(name)) delete process.env[name];

afterAll(runCleanups);
