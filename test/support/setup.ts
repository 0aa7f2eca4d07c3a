import fc from 'fast-check';
import { afterAll } from 'vitest';
import { runCleanups } from './cleanup.js';

fc.configureGlobal({ seed: 20_270_102, numRuns: 200 });

// Tests reach only the servers that they start.
for (const name of Object.keys(process.env))
  if (/^(?:(?:https?|all|no)_proxy|TOOLRIG_.*)$/i.test(name)) delete process.env[name];

afterAll(runCleanups);
