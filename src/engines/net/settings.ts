import * as z from 'zod';

/** `host`, `host:port`, `*.host` or `[ipv6]:port`. */
export const hostPattern = z
  .string()
  .regex(
    /^(?:(?:\*\.)?[^\s/:*@?#[\]]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i,
    'must be a host or host:port, with no scheme or path',
  );

export const networkSettings = z.strictObject({
  allow_private: z.boolean().default(false).describe('Lets tools reach loopback and private addresses.'),
  allow_hosts: z.array(hostPattern).default([]).describe('Hosts that may be private: `host`, `host:port` or `*.host`.'),
  only_hosts: z
    .array(hostPattern)
    .default([])
    .describe('If set, the only hosts that a model, a page or a redirect may choose.'),
});

export type NetworkSettings = z.output<typeof networkSettings>;

/** The address of a service, in a config. */
export const serviceUrl = z.url({ protocol: /^https?$/, error: 'must be a full http:// or https:// address' });
