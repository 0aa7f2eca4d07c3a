import { gunzipSync } from 'node:zlib';
import { Parser } from 'htmlparser2';

/** The protocol's own limit. */
export const MAX_SITEMAP_BYTES = 50 * 1024 * 1024;

const SITEMAP_ROOT = /<(?:\w+:)?(?:urlset|sitemapindex)[\s>]/;

/** The addresses in a sitemap or an index of sitemaps, packed or not. Nothing if the bytes are neither. */
export function sitemapEntries(body: Buffer): string[] | undefined {
  const bytes = body[0] === 0x1f && body[1] === 0x8b ? gunzipSync(body, { maxOutputLength: MAX_SITEMAP_BYTES }) : body;
  const start = bytes.toString('utf8', 0, 2000);
  if (!SITEMAP_ROOT.test(start) || /<html/i.test(start)) return undefined;
  const addresses: string[] = [];
  const open: string[] = [];
  let text = '';
  const handlers = {
    onopentagname(name: string): void {
      open.push(name.replace(/^.*:/, ''));
      text = '';
    },
    ontext(piece: string): void {
      text += piece;
    },
    onclosetag(): void {
      // An image or a video of a page has a `loc` too, one level deeper.
      if (open.pop() === 'loc' && open.length === 2) addresses.push(text.trim());
    },
  };
  new Parser(handlers, { xmlMode: true }).end(bytes.toString());
  return addresses;
}
