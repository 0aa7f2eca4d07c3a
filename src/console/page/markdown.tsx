import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChild, h, type VNode } from 'preact';

const WRAPPERS: Record<string, string> = {
  paragraph: 'p',
  heading: 'h3',
  blockquote: 'blockquote',
  strong: 'strong',
  em: 'em',
  del: 'del',
  list_item: 'li',
};

/** Only an entity itself is given to the parser, so no markup is. */
const withoutEntities = (text: string): string =>
  text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent ?? entity,
  );

const all = (tokens: Token[] = []): ComponentChild[] => tokens.map((token) => draw(token as MarkedToken));

const row = (cells: Tokens.TableCell[], tag: 'th' | 'td'): VNode => (
  <tr>{cells.map(({ tokens, align }) => h(tag, { style: { textAlign: align } }, all(tokens)))}</tr>
);

function draw(token: MarkedToken): ComponentChild {
  const wrapper = WRAPPERS[token.type];
  if (wrapper && 'tokens' in token)
    return h(
      wrapper,
      token.type === 'list_item' && token.task ? { class: token.checked ? 'task done' : 'task' } : {},
      all(token.tokens),
    );
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'br':
    case 'hr':
      return h(token.type, {});
    case 'text':
      return token.tokens ? all(token.tokens) : withoutEntities(token.text);
    case 'escape':
      return token.text;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case 'table':
      return (
        <table>
          <thead>{row(token.header, 'th')}</thead>
          <tbody>{token.rows.map((cells) => row(cells, 'td'))}</tbody>
        </table>
      );
    // An image is a link too: fetching it unasked would send its address, and whatever the model put there, to another site.
    case 'link':
    case 'image':
      return /^https?:\/\//i.test(token.href) ? (
        <a href={token.href} title={token.href} target="_blank" rel="noreferrer">
          {token.text ? all(token.tokens) : token.href}
        </a>
      ) : (
        token.raw
      );
    default:
      return token.raw;
  }
}

/** A model's text. It is built as elements and never parsed as HTML, so any markup in it stays text. */
export function Markdown({ text }: { text: string }): VNode {
  return <div class="markdown">{all(Lexer.lex(text, { gfm: true, breaks: true }))}</div>;
}
