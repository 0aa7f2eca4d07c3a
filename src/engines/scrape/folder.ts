import { readFile, stat } from 'node:fs/promises';
import { basename, extname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { glob } from 'tinyglobby';
import { explain } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { ArchiveDocument } from '../archive/format.js';
import { DEFAULT_MAX_BYTES } from '../net/http.js';
import { textOf } from '../net/response.js';
import { readDocument } from '../reader/formats.js';
import { parseYaml } from '../yaml.js';
import type { Ending, Job } from './job.js';

export const DOCUMENT_FILE = /\.(?:md|mdx|markdown|txt|text|rst|adoc|html?|xhtml|pdf)$/i;

const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;

function frontMatterOf(text: string): { fields: Record<string, unknown>; body: string } {
  const match = FRONT_MATTER.exec(text);
  try {
    const [fields] = parseYaml(match?.[1] ?? '');
    if (match && isRecord(fields)) return { fields, body: text.slice(match[0].length) };
  } catch {
    // Two rules with prose between them, which stays in the text.
  }
  return { fields: {}, body: text };
}

async function readOne(path: string, id: string): Promise<ArchiveDocument> {
  if ((await stat(path)).size > DEFAULT_MAX_BYTES) throw new Error('It is over the limit of 32 MB.');
  const source = { url: pathToFileURL(path), headers: {}, body: await readFile(path) };
  const document = await readDocument(source);
  const name = basename(path, extname(path));
  if (document.format !== 'text') return { id, title: document.title || name, text: document.markdown, fields: {} };
  const { fields: given, body } = frontMatterOf((await textOf(source)).replace(/\r\n?/g, '\n'));
  const { title, url, id: _id, text: _text, ...fields } = given;
  const heading = /^\s*#+ +(.+)/.exec(body)?.[1];
  return {
    id,
    title: String(title ?? heading ?? name),
    url: typeof url === 'string' ? url : undefined,
    text: body.trim(),
    fields,
  };
}

/** Makes a document of each page, PDF and text under `root`, or of the one file `only`. Hidden files and links are not followed. */
export async function scrapeFolder(root: string, archiveFolder: string, job: Job, only?: string): Promise<Ending> {
  const all = only
    ? [only]
    : await glob('**', { cwd: root, followSymbolicLinks: false, ignore: ['**/node_modules/**'] });
  const names = all.filter((name) => relative(archiveFolder, join(root, name)).startsWith('..')).sort();
  for (const [done, name] of names.entries()) {
    if (job.signal.aborted) return 'interrupted';
    if (DOCUMENT_FILE.test(name)) {
      const document = await readOne(join(root, name), name).catch((error) => {
        job.writer.keep(name);
        job.onOmission('skipped', name, explain(error));
      });
      if (document) job.writer.put(document);
    } else job.onOmission('skipped', name, 'It is not HTML, Markdown, text or PDF.');
    job.writer.commit({ ifDue: true });
    job.onProgress(done + 1, names.length);
  }
  if (names.length > 0) job.writer.removeUnseen();
  return 'complete';
}
