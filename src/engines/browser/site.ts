/** Roughly who runs an address: enough to tell a page's own requests from those of its trackers. */
export const siteOf = (url: string): string =>
  URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '';

/** In the address of a page that asks for a login. */
export const SIGN_IN = /log[-_]?in|sign[-_]?in|\bo?auth\b|oauth2|\bsso\b/i;
