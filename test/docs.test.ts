// Runs the examples of the manual. In each page, in order:
// - a block that starts with `# file: NAME` or `// file: NAME`, or is fenced with `file=NAME`, is saved;
// - a `yaml` block is loaded as a config, unless it is fenced as `yaml fragment` or is a `_` profile;
// - a `js` block is run, and so is each `$ toolrig` line of a `console` block, whose output must hold the lines under it.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './support/files.js';
import { CLI, openKit, spawnCommand } from './support/toolrig.js';

const pages = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? join('docs', name) : []))];

function blocksOf(page: string) {
  return [...readFileSync(page, 'utf8').matchAll(/^```(\w+)(.*)\n([\s\S]*?)^```/gm)].map(
    ([, language, info = '', code = ''], index) => {
      const named = /file=(\S+)/.exec(info)?.[1] ?? /^(?:#|\/\/) file: (\S+)/.exec(code)?.[1];
      return {
        language,
        code,
        file: named ?? `example-${index}.${language === 'js' ? 'mjs' : language}`,
        isFragment: info.includes('fragment'),
      };
    },
  );
}

test.each(pages)('the examples of %s work', { timeout: 120_000 }, async (page) => {
  const cwd = folderWith();
  const options = { cwd, home: folderWith() };
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/toolrig'));
  const blocks = blocksOf(page);
  for (const { file, code } of blocks) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), code);
  }
  for (const { language, code, file, isFragment } of blocks) {
    if (language === 'yaml' && !isFragment && !basename(file).startsWith('_'))
      expect((await openKit(join(cwd, file))).failures, code).toEqual([]);
    if (language === 'js')
      expect(await spawnCommand(process.execPath, [file], options).ended, code).toMatchObject({ status: 0 });
    for (const [, command, shown = ''] of language === 'console'
      ? code.matchAll(/^\$ toolrig (.*)\n((?:(?!\$ ).*\n)*)/gm)
      : []) {
      const { stdout, stderr } = await spawnCommand(
        'sh',
        ['-c', `"${process.execPath}" "${CLI}" ${command} </dev/null`],
        options,
      ).ended;
      for (const line of shown.split('\n').filter((text) => !/^(?:\.\.\.|…)?$/.test(text.trim())))
        expect(stdout + stderr, command).toContain(line);
    }
  }
});

test.each(pages)('the links of %s lead to files', (page) => {
  const targets = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target as string),
  );
  expect(targets.filter((target) => !readdirSync(dirname(target)).includes(basename(target)))).toEqual([]);
});
