import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { withDeadline } from '../../core/deadline.js';
import { digest } from '../../core/digest.js';
import { writeAtomically } from '../files/write.js';
import { findProgram } from './find.js';
import { runOperatorLine } from './run.js';

const HELP_TIMEOUT_MS = 5000;
/** The shell's codes for a program that it cannot find or run. Many programs end their own help with another. */
const NOT_RUN = [126, 127];

/** What a help command prints. It is kept under the home folder until a program or script that the line names changes. */
export async function helpText(line: string, folder: string, home: string): Promise<string> {
  const versions = (line.match(/[^\s'"]+/g) ?? []).map((word) => {
    try {
      const file = statSync(findProgram(word) ?? resolve(folder, word));
      return file.isFile() ? [file.size, file.mtimeMs] : null;
    } catch {
      return null;
    }
  });
  const path = join(home, 'cache', 'help', `${digest(line, folder, versions).slice(0, 32)}.txt`);
  const kept = await readFile(path, 'utf8').catch(() => undefined);
  if (kept) return kept;

  const { stdout, stderr, exitCode } = await withDeadline(HELP_TIMEOUT_MS, (deadline) =>
    runOperatorLine(line, folder, deadline),
  );
  const text = stripVTControlCharacters(stdout.text.trim() || stderr.text.trim());
  if (!text || NOT_RUN.includes(exitCode ?? 0)) throw new Error(text || 'It printed nothing.');
  // Columns and blank lines cost tokens in every request.
  const compact = text.replace(/[ \t]+/g, ' ').replace(/ ?\r?\n\s*/g, '\n');
  await writeAtomically(path, compact);
  return compact;
}
