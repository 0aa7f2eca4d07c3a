import { writeFile } from 'node:fs/promises';
import { unescape as percentDecoded } from 'node:querystring';
import { mimes } from 'mrmime';
import type { Session } from '../../core/session.js';
import { mimeTypeOf } from '../files/file-block.js';
import { scratch } from '../files/scratch.js';
import { type HttpResponse, headerOf } from '../net/http.js';
import { mediaTypeOf } from '../net/response.js';
import type { Runtime } from '../runtime.js';

export interface SavedFile {
  path: string;
  mime_type: string;
  size: number;
}

/** The name that `Content-Disposition` gives, else the end of the address with an ending that fits the type. */
function nameOf(response: HttpResponse): string {
  const disposition = headerOf(response, 'content-disposition') ?? '';
  const [, encoded] = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /filename\s*=\s*(?:"([^"]+)"|([^;\s"]+))/i.exec(disposition) ?? [];
  const given = encoded ? percentDecoded(encoded) : (quoted ?? bare);
  if (given) return given;
  const name = percentDecoded(response.url.pathname.split('/').findLast(Boolean) ?? 'file');
  const type = mediaTypeOf(response);
  const ending = Object.keys(mimes).find((known) => mimes[known] === type);
  return !ending || type === 'application/octet-stream' || mimeTypeOf(name) === type ? name : `${name}.${ending}`;
}

/** Saves a reply in the session's scratch folder, where other tools can use it. */
export async function saveReply(response: HttpResponse, runtime: Runtime, session: Session): Promise<SavedFile> {
  const path = await runtime.use(scratch).newFile(session, session.secrets.redact(nameOf(response)));
  await writeFile(path, response.body);
  return { path, mime_type: mediaTypeOf(response) || mimeTypeOf(path), size: response.body.length };
}
