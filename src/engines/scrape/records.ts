import { basename } from 'node:path';
import { setImmediate as letSignalsIn } from 'node:timers/promises';
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import type { ArchiveDocument } from '../archive/format.js';
import { readRecords } from '../data-files/data-files.js';
import type { Ending, Job } from './job.js';

/** The keys that may hold each part of a document, best first. */
const KEYS = {
  id: ['id', '_id', 'doc_id'],
  url: ['url', 'link'],
  title: ['title', 'name'],
  text: ['text', 'content', 'body', 'markdown', 'description'],
};

const isText = (value: unknown): boolean => !isRecord(value) && !Array.isArray(value) && toText(value).trim() !== '';

/** All that is not the id, address, title or text becomes a field. */
function documentOf(record: Record<string, unknown>, fallbackId: string): ArchiveDocument {
  const fields = new Map(Object.entries(record));
  const take = (part: keyof typeof KEYS): string | undefined => {
    for (const name of KEYS[part]) {
      const key = [...fields.keys()].find((own) => own.trim().toLowerCase() === name && isText(fields.get(own)));
      if (key === undefined) continue;
      // A filter may name the key as the record does.
      if (name === part || part === 'text') fields.delete(key);
      return toText(record[key]);
    }
    return undefined;
  };
  const [id, url, title = '', text = ''] = [take('id'), take('url'), take('title'), take('text')];
  for (const part of Object.keys(KEYS)) if (toText(fields.get(part)).trim() === '') fields.delete(part);
  return { id: id ?? url ?? fallbackId, url, title, text, fields: Object.fromEntries(fields) };
}

/** Makes a document of each record of a JSON-lines, JSON or CSV file. */
export async function scrapeRecords(path: string, locale: string | undefined, job: Job): Promise<Ending> {
  let count = 0;
  for await (const { value, place } of readRecords(path, { locale })) {
    if (job.signal.aborted) return 'interrupted';
    if (!isRecord(value))
      throw new ToolError(
        'bad_data',
        `${basename(path)}: ${place} is not an object.`,
        'Write each as {"id": ..., "title": ..., "text": ...}.',
      );
    job.writer.put(documentOf(value, String(++count)));
    job.writer.commit({ ifDue: true });
    job.onProgress(count);
    if (count % 1000 === 0) await letSignalsIn();
  }
  if (count > 0) job.writer.removeUnseen();
  return 'complete';
}
