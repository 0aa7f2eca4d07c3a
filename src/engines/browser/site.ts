/** Roughly who runs an address: enough to tell a page's own requests from those of its trackers. */
export const siteOf = (url: string): string =>
  URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '';
