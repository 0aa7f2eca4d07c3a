import { Parser } from 'htmlparser2';

const INLINE =
  /^(?:a|abbr|b|bdi|bdo|cite|code|data|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|time|u|wbr)$/;
const UNSEEN = /^(?:script|style|template)$/;

export const collapseSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The words of some HTML on one line. Blocks are kept apart, so that two cells do not read as one number. */
export function stripHtml(html: string): string {
  let text = '';
  let unseenDepth = 0;
  const atTag = (name: string, step: number): void => {
    if (UNSEEN.test(name)) unseenDepth += step;
    if (!INLINE.test(name)) text += ' ';
  };
  new Parser({
    onopentagname: (name) => atTag(name, 1),
    onclosetag: (name) => atTag(name, -1),
    ontext(data) {
      if (unseenDepth === 0) text += data;
    },
  }).end(html);
  return collapseSpaces(text);
}
