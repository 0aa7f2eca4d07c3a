// Generated inputs, the same on every run.
const WORDS =
  'amber birch cedar delta ember fjord grove harbor island juniper kelp lagoon meadow north orchard pine quartz river stone'.split(
    ' ',
  );

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

export const sentence = (seed) =>
  `The ${times(11, (place) => WORDS[(seed * place + (seed >> 4) + place ** 2) % WORDS.length]).join(' ')} is item${seed}x.`;

export const prose = (count) => times(count, sentence).join(' ');

export const rows = (count) =>
  times(count, (id) => ({ id, title: `Item ${id}`, region: WORDS[id % 5], price: id + 0.5, text: sentence(id) }));

export const csv = (count) =>
  ['id,title,region,price,text', ...rows(count).map((row) => Object.values(row).join(','))].join('\n');

export const json = (value) => ({ type: 'application/json', body: JSON.stringify(value) });

export const page = (body) => ({
  type: 'text/html; charset=utf-8',
  body: `<!doctype html><title>Catalog</title><nav><a href="/">Home</a></nav><main><h1>Catalog</h1>${body}</main>`,
});

export const article = (sections) =>
  page(
    times(
      sections,
      (id) => `<h2>Part ${id}</h2><p>${sentence(id)} <a href="/p/${id}">More</a></p><p>${prose(3)}</p>`,
    ).join(''),
  );

export const listing = (count) =>
  page(
    rows(count)
      .map(
        ({ id, title, price, text }) =>
          `<div class="card"><h2>${title}</h2><p>A <b>new</b> one. ${text}</p><span class="price">$${price}</span><a href="/p/${id}">View</a></div>`,
      )
      .join(''),
  );

export function pdf(pages) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages}/Kids[${times(pages, (number) => `${2 + 2 * number} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...times(pages, (number) => {
      const lines = `BT /F 10 Tf 14 TL 40 760 Td ${times(40, (line) => `(${sentence(40 * (number - 1) + line)}) '`).join(' ')} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${3 + 2 * number} 0 R>>`,
        `<</Length ${lines.length}>>\nstream\n${lines}\nendstream`,
      ];
    }).flat(),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  body += `${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`;
  return { type: 'application/pdf', body };
}

/** The part of a case that declares one tool of a kind, and calls it. */
export const ofKind = (kind, keys) => ({
  config: { tools: [{ kind, name: 'it', description: 'It.', ...keys }] },
  tool: 'it',
});

export const builtIn = (name, tool = name, config = {}) => ({ config: { tools: [{ name, config }] }, tool });

/** A bare call: undici fetches the address, and `read` makes text of its body. */
export async function fetching(url, read) {
  const { request } = await import('undici');
  return async () => read((await request(url)).body);
}
