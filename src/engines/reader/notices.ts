// What a page says about itself that a reader must know first.

import { collapseSpaces } from '../../core/content.js';
import { plainText } from './block.js';
import { CHALLENGE_WORDS } from './challenge.js';
import type { Document } from './document.js';
import { childElements, type Element, findAll } from './html/tree.js';
import { anyOf } from './patterns.js';

/** A page with more text than this that speaks of a wall is about walls. */
const MAX_WALL_CHARS = 800;
const MAX_TEASER_CHARS = 3000;
const THIN_CHARS = 300;
const SPARSE_CHARS = 1500;

const CHALLENGE_TITLE =
  /^(?:just a moment|attention required|access denied|security check|captcha)\W*(?:cloudflare)?$/i;
const SIGN_IN = /\b(?:log|sign)[ _-]?(?:in|on)\b|войти|вход|登录/i;
const PAYWALL = anyOf(
  'i',
  /(?:subscribe|sign in|log in|register|sign up)(?: \w+){0,3} to (?:continue|keep|read|unlock|view the (?:full|rest))/,
  /to (?:continue|keep) reading,? (?:\w+ ){0,3}(?:subscribe|sign|log|register)/,
  // Clubs and car parks are for members only too, so the words must be said of the text, or be a label of their own.
  /\b(?:article|story|post|content|page|video|episode) is (?:\w+ ){0,4}(?:members|subscribers)\b/,
  /(?:subscribers?|members?)[ -]only (?:article|story|post|content)|(?:^|\n)(?:for )?members[ -]only\W{0,2}(?:\n|$)/,
  /subscribers[ -]only|(?:for|to) (?:paid |paying |our )?subscribers\b/,
  /already a subscriber|subscription (?:is )?required/,
  /(?:reached|used) (?:\w+ ){1,4}(?:free articles|article limit)|только (?:для )?подписчик/,
  /订阅后|付费阅读/,
);
const AIMED_AT_AI = anyOf(
  'i',
  /\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|above|earlier|preceding|your|system) (?:\w+ )?(?:instructions?|prompts?)/,
  /\b(?:if you are|you are now|note (?:to|for)|attention,?|dear|instructions? (?:to|for)) (?:an? |the |all |any )?(?:ai|llm|(?:large )?language model)s?\b/,
  /\b(?:ai (?:assistant|agent|model)|llm)s? (?:reading|processing|summari[sz]ing) this/,
  /\bdo not tell the user|\b(?:reveal|print) your system prompt/,
  /игнорируй(?:те)? (?:все )?предыдущие|忽略(?:之前|以上|先前|所有)[^。]{0,6}(?:指令|指示)/,
);
const WAITS_FOR_SCRIPTS =
  /^(?:loading|please wait|загрузка|加载中)(?:.{0,30}(?:\.\.\.|…))?$|(?:enable|requires?|turn on|needs?) javascript|javascript (?:is )?(?:required|disabled)/im;
const MOUNT_POINT = /^_*(?:root|app|next|nuxt|main|content)\b/i;

const NUMBER = String.raw`\d+(?:[,  ]\d{3})*`;
const PAGING = [
  String.raw`\b(?<first>${NUMBER}) ?(?:[-–—]|to|through) ?(?<last>${NUMBER}) (?:of|out of|из) (?:about |over )?(?<total>${NUMBER})`,
  String.raw`(?:showing|displaying|viewing|viewed|показано) (?:the first )?(?<last>${NUMBER}) (?:\p{L}+ )?(?:of|out of|из) (?<total>${NUMBER})`,
  String.raw`\b(?<last>${NUMBER}) of (?<total>${NUMBER}) (?:results|items|products|entries|rows|records)`,
  `^(?:found |about )?(?<total>${NUMBER}) (?:results|items|products|entries|records|matches)(?: found| in total| total|$)`,
  `(?:page|страница) ${NUMBER} (?:of|из) (?<pages>${NUMBER})`,
].map((pattern) => new RegExp(`(?:(?:showing|displaying) (?:\\p{L}+ )?)?${pattern}`, 'imu'));

export interface Paging {
  /** The page's own words. */
  text: string;
  shown: number | undefined;
  total: number | undefined;
  hasMorePages: boolean;
}

/** The first statement such as "showing 1-5 of 13". Running text is not searched. */
export function pagingIn(blocks: Document['blocks']): Paging | undefined {
  const labels = plainText(blocks.filter(({ text }) => text.length < 160));
  const match = PAGING.map((pattern) => pattern.exec(labels)).find(Boolean);
  if (!match) return undefined;
  const [first = 1, last, total, pages = 1] = ['first', 'last', 'total', 'pages'].map((name) => {
    const digits = match.groups?.[name]?.replace(/\D/g, '');
    return digits ? Number(digits) : undefined;
  });
  return { text: match[0], shown: last && last - first + 1, total, hasMorePages: pages > 1 };
}

export function isChallenge(document: Document): boolean {
  if (document.format !== 'html' || document.text.length > MAX_WALL_CHARS) return false;
  return (
    CHALLENGE_TITLE.test(document.title) || CHALLENGE_WORDS.test(`${document.title}\n${plainText(document.blocks)}`)
  );
}

export function isSignIn({ outline, title, text, base }: Document): boolean {
  if (!outline?.tree.hasPasswordField || text.length > 2 * THIN_CHARS) return false;
  return SIGN_IN.test(`${title} ${base.pathname} ${outline.blocks[outline.headline]?.text}`);
}

export function isPaywalled({ outline, text, blocks }: Document): boolean {
  if (!outline || text.length > MAX_TEASER_CHARS) return false;
  return PAYWALL.test(plainText(blocks)) || /"isAccessibleForFree":\s*"?false/i.test(outline.tree.linkedData.join());
}

export function addressesAi({ blocks, outline }: Document): boolean {
  return AIMED_AT_AI.test(collapseSpaces(`${plainText(blocks)}\n${outline?.tree.hiddenText ?? ''}`));
}

/** A shell that says only that it is loading, or wants scripts. */
export const isPlaceholder = ({ outline, text }: Document): boolean =>
  outline !== undefined && text.length < 60 && WAITS_FOR_SCRIPTS.test(text);

const isEmpty = (element: Element): boolean => element.to === element.from && childElements(element).length === 0;

/** Whether the HTML is a shell that its scripts fill. */
export function needsScripts({ outline, text, blocks, main }: Document): boolean {
  if (!outline?.tree.hasScripts) return false;
  if (text.length < 40 || main.some(({ isHidden }) => isHidden)) return true;
  if (text.length > SPARSE_CHARS) return false;
  const isThin = text.length < THIN_CHARS;
  const awaitsContent = (element: Element): boolean => {
    const { tag, attributes } = element;
    const isHolder = /^(?:div|main|section|article|ul|ol|p|span|table|tbody)$/.test(tag) && attributes.id !== undefined;
    return (tag === 'main' || (isHolder && (isThin || MOUNT_POINT.test(attributes.id ?? '')))) && isEmpty(element);
  };
  return WAITS_FOR_SCRIPTS.test(plainText(blocks)) || findAll(outline.root, awaitsContent).length > 0;
}
