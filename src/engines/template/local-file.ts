import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { codeOf, type KeyPath, messageOf, ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { confine } from '../files/paths.js';
import type { Templates } from './template.js';
import type { Render } from './tree.js';

const MAX_FILE_BYTES = 128 * 1024 * 1024;

export interface LocalFile {
  /** As the template gave it. Empty if its argument was left out. */
  path: string;
  folder: string;
  /** Set where a model chose part of the path: the folder that it must stay in, and its part. */
  chosen?: { root: string; part: string };
}

/** Compiles the path of a file. What the operator wrote before the first argument is the folder that the argument cannot leave. */
export function compileLocalFile(
  templates: Templates,
  source: string,
  key: KeyPath,
  folder: string,
): Render<LocalFile> {
  const template = templates.compile(source, key, { inPieces: true });
  return (scope) => {
    const pieces = template.pieces(scope);
    const texts = pieces.map((piece) => (typeof piece === 'string' ? piece : toText(piece.value)));
    const first = pieces.findIndex((piece) => typeof piece !== 'string' && piece.slot.provenance !== 'env');
    if (first < 0) return { path: texts.join(''), folder };
    const part = texts.slice(first).join('');
    const root = resolve(folder, `${texts.slice(0, first).join('')}_`, '..');
    return { path: part === '' ? '' : texts.join(''), folder, chosen: { root, part } };
  };
}

export async function readLocalFile({ path, folder, chosen }: LocalFile): Promise<Buffer> {
  // A tool's folder often holds `.env` and `.git`.
  if (chosen && /(?:^|[/\\])\.[^./\\]/.test(chosen.part)) {
    throw new ToolError('path_refused', `${JSON.stringify(path)} is a hidden file.`, 'Name another file.');
  }
  const real = chosen ? await confine(resolve(folder, path), [chosen.root]) : resolve(folder, path);
  try {
    const found = await stat(real);
    if (!found.isFile() || found.size > MAX_FILE_BYTES) throw new Error('it is no plain file of at most 128 MB');
    return await readFile(real);
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new ToolError('bad_file', `${JSON.stringify(path)} cannot be read: ${cause}.`, 'Check the path.');
  }
}
