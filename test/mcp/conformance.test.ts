import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newerNode } from '../../scripts/newer-node.mjs';
import { folderWith } from '../support/files.js';
import { spawnCommand, startHttp } from '../support/toolrig.js';

const node = newerNode();
if (!node && process.env.CI) throw new Error('CI must not skip tests, and the conformance suite needs a newer Node.');

/** Checks of what Toolrig does not declare or use: prompts, completion, logging, subscriptions, sampling and roots. */
const UNDECLARED =
  /prompts|completion|logging|subscribe|sampling|list-roots|multiple-inputs|non-tool|respect-client-capabilities|undeclared-capability|missing-capability/;

describe.skipIf(!node)('the official conformance suite', () => {
  test.each([
    ['2025-11-25', 40],
    ['2026-07-28', 80],
  ])('%s', { timeout: 180_000 }, async (version, atLeast) => {
    const folder = folderWith({
      'agent.yaml': `{plugins: [${resolve('test/mcp/conformance-tools.mjs')}], tool_files: [.]}`,
    });
    const { url } = await startHttp(['--no-auth', '--config', folder], {
      env: { TOUCHED_TO_RELOAD: join(folder, '_touched.yaml') },
    });
    const results = folderWith();
    const suite = resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js');
    await spawnCommand(node, [
      suite,
      'server',
      '--url',
      url,
      '--spec-version',
      version,
      '--suite',
      'all',
      '-o',
      results,
    ]).ended;

    const checks: { id: string; status: string }[] = readdirSync(results).flatMap((run) =>
      JSON.parse(readFileSync(join(results, run, 'checks.json'), 'utf8')),
    );
    expect(checks.filter(({ id, status }) => status === 'FAILURE' && !UNDECLARED.test(id))).toEqual([]);
    expect(checks.filter(({ status }) => status === 'SUCCESS').length).toBeGreaterThanOrEqual(atLeast);
  });
});
