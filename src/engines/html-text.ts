import { Parser } from 'htmlparser2';

const BREAKS_WORDS = /^(?:p|div|br|hr|li|dt|dd|tr|td|th|h[1-6]|blockquote|pre|figcaption|img)$/;
const UNSHOWN = /^(?:script|style)$/;

/** A fragment of HTML, such as a snippet or a feed's summary, as one line of text. */
export function htmlToText(html: string): string {
  let text = '';
  let isShown = true;
  const atTag = (name: string, opens: boolean): void => {
    if (UNSHOWN.test(name)) isShown = !opens;
    if (BREAKS_WORDS.test(name)) text += ' ';
  };
  new Parser({
    onopentagname: (name) => atTag(name, true),
    onclosetag: (name) => atTag(name, false),
    ontext(piece) {
      if (isShown) text += piece;
    },
  }).end(html);
  return text.replace(/\s+/g, ' ').trim();
}
