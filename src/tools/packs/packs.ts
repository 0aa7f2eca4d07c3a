import * as z from 'zod';
import { packagePath } from '../../engines/package.js';
import { assumeValidTemplates } from '../../engines/template/template.js';
import { namePatterns, select } from '../../engines/tool-names.js';
import { parseYaml, readYamlText } from '../../engines/yaml.js';
import { defineKind, type Kind } from '../kind.js';

interface PackTool {
  name: string;
  fetch: object;
}

const config = z.strictObject({
  include: namePatterns.optional().describe('Only these tools. `*` stands for any text.'),
  exclude: namePatterns.optional().describe('Not these tools.'),
  base_url: z.url().optional().describe("Replaces the service's origin, for a proxy or a mock. Tokens go there."),
});

/** The tools of one file in `packs/`, which is an ordinary tool file. */
function pack(name: string, summary: string): Kind {
  return defineKind({
    summary,
    config,
    async create(own, host) {
      const all = parseYaml(readYamlText(packagePath('packs', `${name}.yaml`))) as PackTool[];
      assumeValidTemplates(all);
      const elsewhere = own.base_url && { base: own.base_url, allow_hosts: [new URL(own.base_url).host] };
      const declared = select(all, own, (tool) => [tool.name, tool.name.slice(name.length + 1)]).map((tool) =>
        host.declare({ ...tool, fetch: { ...tool.fetch, ...elsewhere } }),
      );
      return (await Promise.all(declared)).flat();
    },
  }) as Kind;
}

export const gmail = pack('gmail', "Sends, searches and reads the user's mail.");
export const googleCalendar = pack('google_calendar', "Creates and lists the user's events, and checks availability.");
export const twitter = pack('twitter', 'Posts, reads timelines and sends direct messages on X.');
export const stripe = pack('stripe', "Charges, invoices and subscriptions of the user's Stripe account.");
export const shopify = pack('shopify', "Products, orders and inventory of the user's shop.");
export const linkedin = pack('linkedin', 'Posts on LinkedIn, and lists connections.');
