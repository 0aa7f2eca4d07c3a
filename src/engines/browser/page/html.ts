import { isSecretField } from './names.js';
import { eachChild } from './tree.js';
import { conceals, foldsText, hidesOwnText, isDisplayed, UNRENDERED } from './visibility.js';

const MAX_CHARS = 16_000_000;
const VOID_TAGS = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

const escaped = (text: string): string =>
  text.replace(/[&<"]/g, (char) => ({ '&': '&amp;', '<': '&lt;' })[char] ?? '&quot;');

function openTag(element: Element): string {
  const isLeftOut = ({ name, value }: Attr): boolean =>
    name === 'style' || value.startsWith('data:') || (name === 'value' && isSecretField(element));
  const attributes = [...element.attributes].filter((attribute) => !isLeftOut(attribute));
  return `<${element.localName}${attributes.map(({ name, value }) => ` ${name}="${escaped(value)}"`).join('')}>`;
}

export function visibleHtml(root: Element | undefined): string {
  let html = '';
  const visit = (element: Element): void => {
    const tag = element.localName;
    if (html.length > MAX_CHARS) throw new Error(`The page holds more than ${MAX_CHARS} characters of HTML.`);
    if (UNRENDERED.has(tag)) return;
    const style = getComputedStyle(element);
    const isOption = tag === 'option' || tag === 'optgroup';
    if (!isOption && (!isDisplayed(element, style) || conceals(element, style))) return;
    html += openTag(element);
    if (VOID_TAGS.test(tag)) return;
    let isHidden: boolean | undefined;
    eachChild(element, (child) => {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && tag !== 'iframe') {
        if (child.data.trim()) isHidden ??= hidesOwnText(element, style) || foldsText(element, style);
        if (!isHidden) html += escaped(child.data);
      }
    });
    html += `</${tag}>`;
  };
  const shown = root ?? document.body ?? document.documentElement;
  if (shown) visit(shown);
  if (root || !shown) return html;
  const about = document.querySelectorAll(
    'head title,meta:not([charset],[http-equiv]),base,link[rel=canonical],link[rel=next],script[type="application/ld+json"]',
  );
  return `<!doctype html>${openTag(document.documentElement)}<head>${[...about].map(({ outerHTML }) => outerHTML).join('')}</head>${html}</html>`;
}
