import { DomHandler, Parser as XmlParser } from 'htmlparser2';
import { Parser, Token, Tokenizer } from 'parse5';
import { adapter, type Htmlparser2TreeAdapterMap as Tree } from 'parse5-htmlparser2-tree-adapter';
import { ToolError } from '../../core/errors.js';

export type PageNode = Tree['node'];
export type PageElement = Tree['element'];
export type Page = Tree['document'];

/** Parsing takes time that grows with the square of the nesting. */
const MAX_DEPTH = 4000;
const LINE_FEED = 0x0a;

/** What the HTML standard only appends, in each state. */
const IN_TEXT = /[^<&\r\0]+/y;
const IN_RAW_TEXT = /[^<\r\0]+/y;
const IN_QUOTES = /[^"&\r\0]+/y;

/**
 * parse5 builds each string a character at a time, and collecting that garbage is most of its cost on a large page.
 * This takes a run of ordinary characters as one slice.
 */
class SlicingTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
    const { state } = this;
    super._stateData(code);
    if (this.state === state) this.extendText(IN_TEXT);
  }

  protected override _stateRawtext(code: number): void {
    const { state } = this;
    super._stateRawtext(code);
    if (this.state === state) this.extendText(IN_RAW_TEXT);
  }

  protected override _stateScriptData(code: number): void {
    const { state } = this;
    super._stateScriptData(code);
    if (this.state === state) this.extendText(IN_RAW_TEXT);
  }

  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    const { state } = this;
    super._stateAttributeValueDoubleQuoted(code);
    // A line feed may stand for the first half of a CRLF.
    if (this.state === state && code !== LINE_FEED) this.currentAttr.value += this.take(IN_QUOTES);
  }

  /** Space at the start of a text decides where the text goes, so a run begins only after another character. */
  private extendText(run: RegExp): void {
    const token = this.currentCharacterToken;
    if (token?.type === Token.TokenType.CHARACTER) token.chars += this.take(run);
  }

  private take(run: RegExp): string {
    const { preprocessor } = this;
    const start = preprocessor.pos + 1;
    run.lastIndex = start;
    if (!run.test(preprocessor.html)) return '';
    preprocessor.pos = run.lastIndex - 1;
    return preprocessor.html.slice(start, run.lastIndex);
  }
}

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH)
    throw new ToolError('too_large', `The page is nested over ${MAX_DEPTH} levels deep.`, 'It cannot be read.');
}

function depthLimitedAdapter(): typeof adapter {
  let depth = 0;
  return { ...adapter, onItemPush: () => checkDepth(++depth), onItemPop: () => depth-- };
}

/** Takes CDATA for text, as readers of XML do. */
class XmlTree extends DomHandler {
  override oncdatastart(): void {}
  override oncdataend(): void {}

  override onopentag(name: string, attributes: Record<string, string>): void {
    checkDepth(this.tagStack.length);
    super.onopentag(name, attributes);
  }
}

/** As HTML, a `<link>` and every CDATA section would read as empty. Names are in lower case, as selectors expect. */
export function parseXml(xml: string): Page {
  const tree = new XmlTree();
  new XmlParser(tree, { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true }).end(xml);
  return tree.root as unknown as Page;
}

/** Parses as a browser does, so that a selector copied from one, with its `tbody`, matches. */
export function parsePage(html: string): Page {
  const parser = new Parser<Tree>({ scriptingEnabled: false, treeAdapter: depthLimitedAdapter() });
  parser.tokenizer = new SlicingTokenizer(parser.options, parser);
  parser.tokenizer.write(html, true);
  return parser.document;
}
