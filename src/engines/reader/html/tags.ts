/** Elements that begin and end a block of text. */
export const BLOCK_TAGS: ReadonlySet<string> = new Set(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer form
  h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p pre section summary table tbody td tfoot th thead tr ul`.split(
    /\s+/,
  ),
);

export const STRUCK_TAGS = new Set(['del', 's', 'strike']);
