import { describe, expect, it } from 'vitest';
import { withSignsJoined } from '../../src/engines/reader/tex-signs.js';
import { configFile } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { LIGHTHOUSE, pdf, startSite } from './site.js';

const lines = (name: string) =>
  Array.from({ length: 20 }, (_, index) => `Line ${index} of the ${name} page of the report.`);

async function openTool(yaml: string) {
  const site = await startSite({
    '/r.pdf': pdf([lines('first'), [], lines('last')]),
    '/locked.pdf': pdf([['x']], { locked: true }),
    '/page': LIGHTHOUSE,
  });
  const agent = `tools: [research]\ntool_files: [pdf.yaml]\nnetwork: { allow_hosts: ["${site.host}"] }`;
  const kit = await openKit(configFile(agent, { 'pdf.yaml': `kind: pdf_tool\nname: pdf_read\n${yaml}` }));
  return { ...site, kit, read: (path: string, page?: number) => kit.call('pdf_read', { url: site.at(path), page }) };
}

describe('pdf_tool', () => {
  it('cuts the text into pages of a given length, from one download', async () => {
    const { read, requests } = await openTool(`
parameters: { type: object, properties: { url: { type: string }, page: { type: integer, default: 1 } }, required: [url] }
fetch: { url: "{{ input.url }}", timeout_secs: 30, cache_ttl_secs: 3600 }
pdf: { chars_per_page: 500 }
output:
  total_pages: "{{ extracted.total_pages }}"
  text: "{{ extracted.text }}"
  next_page: "{{ extracted.next_page }}"`);
    const parts: string[] = [];
    for (let page = 1; page; ) {
      const { data } = await read('/r.pdf', page);
      expect(data.total_pages).toBe(4);
      expect(data.text.length).toBeLessThanOrEqual(500);
      parts.push(data.text);
      page = data.next_page;
    }
    expect(parts.join('')).toBe(`${lines('first').join('\n')}\n\n${lines('last').join('\n')}`);
    expect(requests).toHaveLength(1);
    expect((await read('/r.pdf', 5)).content).toContain('from 1 to 4');
  });

  it("gives the PDF's own pages by default, tells of blank ones, and makes them citable", async () => {
    const { read, kit, at } = await openTool('');
    const { data, content } = await read('/r.pdf', 3);
    expect(data).toMatchObject({ page: 3, total_pages: 3, next_page: null, text: lines('last').join('\n') });
    expect(content).toContain('1 of its 3 pages have no text');
    expect((await kit.call('cite', { url: at('/r.pdf'), quote: 'Line 7 of the last page' })).data.page).toBe(3);
  });

  it('reads Chinese in an encoding that the file only names', async () => {
    const { read, routes } = await openTool('');
    const font = `/Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< /Type /Font
      /Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>
      /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>]`;
    const bytes = Buffer.from('这座桥建于一九三二年', 'utf16le').swap16();
    routes['/zh.pdf'] = pdf([[Array.from(bytes, (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')]], {
      font,
    });
    expect((await read('/zh.pdf')).data.text).toBe('这座桥建于一九三二年');
  });

  it('joins the strokes that TeX draws over a sign, and leaves digits alone', () => {
    const joined = (...runs: [string, number, number][]) =>
      withSignsJoined(runs.map(([str, x, width]) => ({ str, width, transform: [1, 0, 0, 1, x, 0] })))
        .map(({ str }) => str)
        .join('');
    expect(joined(['x ', 0, 10], ['6', 10, 0], [' ', 7, 3], ['= y', 10, 20])).toBe('x ≠ y');
    expect(joined(['∅ 6', 0, 10], [' ', 7, 3], ['=', 10, 8])).toBe('∅ ≠');
    expect(joined(['7', 10, 0], [' ', 7, 3], ['→', 10, 8])).toBe('↦');
    expect(joined(['2 · 6', 0, 10], [' ', 10, 3], ['= 12', 13, 8])).toBe('2 · 6 = 12');
    expect(joined(['6', 0, 5], ['=', 5, 8])).toBe('6=');
  });

  it('keeps the rows of a table on their lines in a passage', async () => {
    const { kit, at, routes } = await openTool('');
    routes['/t.pdf'] = pdf([['Austria 8.9 Vienna', 'Finland 5.5 Helsinki']]);
    expect((await kit.call('read', { url: at('/t.pdf'), query: 'Finland' })).content).toContain('Vienna\nFinland');
  });

  it('refuses a wrong password and what is no PDF, and records the gaps', async () => {
    const { read, kit } = await openTool('pdf: { password: guess }');
    expect((await read('/locked.pdf')).content).toContain('the password is wrong');
    expect((await read('/page')).content).toContain('not a PDF');
    expect((await kit.call('evidence', {})).data.gaps).toHaveLength(2);
  });
});
