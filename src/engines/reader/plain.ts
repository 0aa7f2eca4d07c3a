import type { Block } from './block.js';
import { Document } from './document.js';

/** Fenced code, a Markdown heading, or lines up to an empty one. */
const TEXT_BLOCK =
  /^(`{3,})([\w+#-]*)\n([\s\S]*?)(?:\n\1`*$|(?![\s\S]))|^(#{1,6}) +(\S.*)|^.*\S.*(?:\n(?!```|#{1,6} ).*\S.*)*/gm;

/** Plain text or Markdown, which stays as it was written. */
export function readText(source: string, url: URL): Document {
  const text = source.replace(/\r\n?/g, '\n').replace(/^[^\S\n]+$/gm, '');
  const blocks = Array.from(
    text.matchAll(TEXT_BLOCK),
    ([whole, fence, language, code = '', hashes, heading = '']): Block => {
      if (fence) return { kind: 'code', text: code, language };
      return hashes ? { kind: 'heading', level: hashes.length, text: heading } : { kind: 'paragraph', text: whole };
    },
  );
  return new Document({ format: 'text', title: blocks[0]?.level ? blocks[0].text : '', base: url, blocks });
}

/** JSON as it was sent, so that no number loses a digit. Escapes of letters are decoded, so that they can be searched and quoted. */
export function readJson(source: string, url: URL): Document {
  const text = source.trim().replace(/\\(?:u([\da-f]{4})|.)/gi, (written, hex = '0') => {
    const code = Number.parseInt(hex, 16);
    return code >= 0xa0 ? String.fromCharCode(code) : written;
  });
  return new Document({
    format: 'json',
    title: '',
    base: url,
    blocks: text ? [{ kind: 'code', language: 'json', text }] : [],
  });
}
