import { createReadStream } from 'node:fs';
import { lstat, mkdir, readFile, rename, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, posix } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Arguments, Effect, JsonSchema, ToolOutput } from '../../core/tool.js';
import type { ScratchFolder } from './scratch-folder.js';
import { readWindow, utf8Decoder, WINDOW_ARGUMENTS } from './window.js';

export interface Operation {
  summary: string;
  effect: Effect;
  properties: Record<string, JsonSchema>;
  required: string[];
  run(folder: ScratchFolder, args: Arguments): Promise<ToolOutput>;
}

const MAX_LISTED = 500;
const TEXT = { type: 'string' };
const FLAG = { type: 'boolean' };

async function list(folder: ScratchFolder, { path = '.', offset = 0 }: Arguments): Promise<ToolOutput> {
  const all = await folder.entries(await folder.locate(String(path)));
  const entries = all.slice(Number(offset), Number(offset) + MAX_LISTED);
  const next = Number(offset) + entries.length;
  const lines = entries.map(({ path: name, type, size }) =>
    type === 'dir' ? `${name}/` : `${name} (${type === 'file' ? `${size} bytes` : type})`,
  );
  if (next < all.length) lines.push(`[${all.length - next} more. To see them, call again with offset=${next}]`);
  return { content: lines.length > 0 ? lines : 'The folder is empty.', data: { entries, has_more: next < all.length } };
}

async function edit(folder: ScratchFolder, { path, old_text, new_text, replace_all }: Arguments): Promise<ToolOutput> {
  const text = utf8Decoder().decode(await readFile(await folder.locateFile(String(path), { whole: true })));
  // Models write line breaks as \n, whatever the file has.
  const usesCrLf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const asInFile = (given: unknown): string => (usesCrLf ? String(given).replace(/\r?\n/g, '\r\n') : String(given));
  const [oldText, newText] = [asInFile(old_text), asInFile(new_text)];
  const parts = text.split(oldText);
  const count = parts.length - 1;
  if (count === 0)
    throw new ToolError('not_found', `old_text is not in ${path}.`, 'Read the file, and copy the text exactly.');
  if (count > 1 && !replace_all)
    throw new ToolError(
      'ambiguous',
      `old_text occurs ${count} times in ${path}.`,
      'Give more of the text around it, or set replace_all.',
    );
  folder.refuseLarge(text.length + count * (newText.length - oldText.length));
  const size = await folder.write(String(path), parts.join(newText));
  return {
    content: `Replaced ${count === 1 ? 'it' : `${count} places`} in ${path}.`,
    data: { path, replaced: count, size },
  };
}

async function remove(folder: ScratchFolder, { path, recursive }: Arguments): Promise<ToolOutput> {
  const entry = await folder.locateEntry(String(path));
  if ((await lstat(entry)).isDirectory() && !recursive) await rmdir(entry);
  else await rm(entry, { recursive: true });
  return { content: `Deleted ${path}.`, data: { path } };
}

async function move(folder: ScratchFolder, { from, to, overwrite }: Arguments): Promise<ToolOutput> {
  const [source, target] = [await folder.locateEntry(String(from)), await folder.locateEntry(String(to))];
  await lstat(source);
  const taken = await lstat(target).catch(() => undefined);
  if (taken?.isDirectory())
    throw new ToolError(
      'already_exists',
      `${to} is a folder.`,
      `Give the whole new path, such as ${posix.join(String(to), basename(source))}.`,
    );
  if (taken && !overwrite)
    throw new ToolError('already_exists', `${to} exists already.`, 'Choose another name, or set overwrite.');
  await mkdir(dirname(target), { recursive: true, mode: 0o700 });
  await rename(source, target);
  return { content: `Moved ${from} to ${to}.`, data: { from, to } };
}

export const OPERATIONS = {
  list: {
    summary: "Lists the files in this session's scratch folder.",
    effect: 'read',
    properties: {
      path: { ...TEXT, description: 'A folder. Default: the top.' },
      offset: { type: 'integer', minimum: 0 },
    },
    required: [],
    run: list,
  },
  read: {
    summary: 'Reads a scratch file, a window at a time.',
    effect: 'read',
    properties: { path: TEXT, ...WINDOW_ARGUMENTS },
    required: ['path'],
    run: async (folder, args) => readWindow(createReadStream(await folder.locateFile(String(args.path))), args),
  },
  write: {
    summary: 'Writes a scratch file, replacing one of the same path.',
    effect: 'write',
    properties: { path: TEXT, content: TEXT },
    required: ['path', 'content'],
    async run(folder, { path, content }) {
      const size = await folder.write(String(path), String(content));
      return { content: `Wrote ${path} (${size} bytes).`, data: { path, size } };
    },
  },
  edit: {
    summary: 'Replaces exact text in a scratch file. old_text must occur once, unless replace_all is set.',
    effect: 'write',
    properties: { path: TEXT, old_text: { ...TEXT, minLength: 1 }, new_text: TEXT, replace_all: FLAG },
    required: ['path', 'old_text', 'new_text'],
    run: edit,
  },
  delete: {
    summary: 'Deletes a scratch file or folder.',
    effect: 'destructive',
    properties: { path: TEXT, recursive: { ...FLAG, description: 'Needed for a folder that is not empty.' } },
    required: ['path'],
    run: remove,
  },
  mkdir: {
    summary: 'Makes a scratch folder, with its parents.',
    effect: 'write',
    properties: { path: TEXT },
    required: ['path'],
    async run(folder, { path }) {
      await folder.makeFolder(String(path));
      return { content: `Made ${path}.`, data: { path } };
    },
  },
  move: {
    summary: 'Moves or renames a scratch file or folder.',
    effect: 'write',
    properties: { from: TEXT, to: TEXT, overwrite: FLAG },
    required: ['from', 'to'],
    run: move,
  },
} satisfies Record<string, Operation>;
