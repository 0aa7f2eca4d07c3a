import { Parser } from 'htmlparser2';
import { collapseSpaces } from '../core/content.js';

const INLINE =
  /^(?:a|abbr|b|bdi|bdo|cite|code|data|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|time|u|wbr)$/;
/** Digits on both sides of these are two numbers, such as an old and a new price, or dollars and cents. */
const PARTS_NUMBERS = /^(?:del|ins|s|small|span|sub|sup)$/;
const UNSEEN = /^(?:script|style|template)$/;

/** The words of some HTML on one line. Blocks are kept apart, so that two cells do not read as one number. */
export function stripHtml(html: string): string {
  let text = '';
  let unseenDepth = 0;
  let endsInDigit = false;
  let isParted = false;
  const atTag = (name: string, step: number): void => {
    if (UNSEEN.test(name)) unseenDepth += step;
    isParted ||= PARTS_NUMBERS.test(name);
    if (!INLINE.test(name)) text += ' ';
  };
  new Parser({
    onopentagname: (name) => atTag(name, 1),
    onclosetag: (name) => atTag(name, -1),
    ontext(data) {
      if (unseenDepth > 0) return;
      text += isParted && endsInDigit && /^\d/.test(data) ? ` ${data}` : data;
      endsInDigit = /\d/.test(data.slice(-1));
      isParted = false;
    },
  }).end(html);
  return collapseSpaces(text);
}
