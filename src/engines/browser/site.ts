/** Roughly who runs an address: enough to tell a page's own requests from those of its trackers. */
export const siteOf = (url: string): string =>
  URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '';

/** In the address of a page that asks for a login. Not in "blog-index" or "design-in-practice". */
export const SIGN_IN = /(?:log|sign)in(?!g|fo|dex)|(?<![a-z])(?:log|sign)[-_]in(?![a-z])|\bo?auth\b|oauth2|\bsso\b/i;
