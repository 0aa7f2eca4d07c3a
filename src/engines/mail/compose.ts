import { domainToASCII } from 'node:url';
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';

/** Bytes in one encoded word, so that its line stays within 76 characters after a header's name. */
const WORD_BYTES = 39;
const MAILBOX = /^(?:"?(.*?)"?\s*<([^<>]*)>|([^<>]*))$/;
const ADDRESS = /^([\w.!#$%&'*+/=?^`{|}~-]+)@([^@\s]+)$/;

const invalid = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);

function oneLine(name: string, value: unknown): string {
  const text = toText(value).trim();
  if (/[\r\n\0]/.test(text)) throw invalid(`The ${name} of a message cannot hold a line break.`, 'Give one line.');
  return text;
}

/** RFC 2047 words, none of which ends inside a character. */
function encodedWords(text: string): string {
  const words = [''];
  for (const char of text.toWellFormed()) {
    if (Buffer.byteLength(words.at(-1) + char) > WORD_BYTES) words.push('');
    words[words.length - 1] += char;
  }
  return words.map((word) => `=?UTF-8?B?${Buffer.from(word).toString('base64')}?=`).join('\r\n ');
}

const isPlain = (text: string): boolean => /^[\x20-\x7e]{0,68}$/.test(text) && !text.includes('=?');

function mailbox(given: string): string {
  const [, name, bracketed, bare] = MAILBOX.exec(given) ?? [];
  const [, local, domain = ''] = ADDRESS.exec((bracketed ?? bare ?? '').trim()) ?? [];
  if (!local || !/^[a-z0-9.-]+$/.test(domainToASCII(domain)))
    throw invalid(`${JSON.stringify(clip(given, 100))} is not one email address.`, 'Use a@b.org or Name <a@b.org>.');
  const address = `${local}@${domainToASCII(domain)}`;
  if (!name) return address;
  return `${isPlain(name) ? JSON.stringify(name) : encodedWords(name)} <${address}>`;
}

function mailboxes(name: string, value: unknown): string {
  const listed = [value ?? []].flat().map((item) => oneLine(name, item));
  // A comma parts two addresses only after a whole one: "Doe, Jane <j@b.org>" is one.
  const parted = listed.flatMap((line) => line.split(/(?<=@[^\s,;"]{1,255})\s*[,;]\s*/));
  return parted.filter(Boolean).map(mailbox).join(',\r\n ');
}

const messageIds = (name: string, value: unknown): string =>
  (oneLine(name, value).match(/<[\x21-\x3b=\x3f-\x7e]+>/g) ?? []).join('\r\n ');

/** A plain-text RFC 5322 message from `{to, cc, bcc, subject, text, in_reply_to, references}`. */
export function composeMessage(fields: unknown): string {
  const { to, cc, bcc, subject, text, in_reply_to, references } = isRecord(fields)
    ? fields
    : ({} as Record<string, unknown>);
  const title = oneLine('subject', subject);
  const headers = Object.entries({
    To: mailboxes('recipient', to),
    Cc: mailboxes('recipient', cc),
    Bcc: mailboxes('recipient', bcc),
    Subject: isPlain(title) ? title : encodedWords(title),
    'In-Reply-To': messageIds('reference', in_reply_to),
    References: messageIds('reference', references),
    'MIME-Version': '1.0',
    'Content-Type': 'text/plain; charset=UTF-8',
    'Content-Transfer-Encoding': 'base64',
  });
  const head = headers.flatMap(([name, value]) => (value === '' ? [] : `${name}: ${value}\r\n`));
  const body = Buffer.from(toText(text).replace(/\r?\n/g, '\r\n')).toString('base64');
  return `${head.join('')}\r\n${body.replace(/.{1,76}/g, '$&\r\n')}`;
}
