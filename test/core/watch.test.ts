import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';

const tool = (name: string) => `{ kind: state_tool, name: ${name}, op: keys }`;

async function watching(path: string) {
  const kit = await openKit(path, { watch: true });
  return (name: string) => expect.poll(() => kit.tools.map((one) => one.name), { timeout: 15_000 }).toEqual([name]);
}

test('a change behind a link reloads', async () => {
  const folder = folderWith({ 'real/tool.yaml': tool('first') });
  symlinkSync(join(folder, 'real/tool.yaml'), join(folder, 'link.yaml'));
  const lists = await watching(join(folder, 'link.yaml'));
  writeFileSync(join(folder, 'real/tool.yaml'), tool('second'));
  await lists('second');
});

test('a folder that was replaced is still followed', async () => {
  const folder = folderWith({
    'agent.yaml': 'tool_files: [tools]',
    'tools/a.yaml': tool('first'),
    'next/a.yaml': tool('second'),
  });
  const lists = await watching(join(folder, 'agent.yaml'));
  rmSync(join(folder, 'tools'), { recursive: true });
  renameSync(join(folder, 'next'), join(folder, 'tools'));
  await lists('second');
  writeFileSync(join(folder, 'tools/a.yaml'), tool('third'));
  await lists('third');
});
