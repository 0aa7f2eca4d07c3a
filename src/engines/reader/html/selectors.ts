// Finds the style rules that select an element, without trying each rule on each element.
import { compile, type Options } from 'css-select';
import { parse, type Selector } from 'css-what';
import type { StyleRule } from './css.js';
import { childElements, type Element, findAll, type Tree, tooComplex } from './tree.js';

/** Real pages take some tens of thousands. Rules that each try every element against all its ancestors would take minutes. */
const MAX_STEPS = 5_000_000;
const NAME = /[.#]([\w-]+)/g;
const ANY = '*';

type Node = Element | string;

/** One selector of a rule. */
export interface Match {
  rule: StyleRule;
  specificity: number;
}

interface Entry extends Match {
  tokens: Selector[];
  selects?: (element: Element) => boolean;
}

/** The class or id that a token asks for. */
const nameOf = (token: Selector): string | undefined =>
  token.type === 'attribute' && token.ignoreCase === 'quirks' ? token.value : undefined;

function specificityOf(tokens: readonly Selector[]): number {
  return tokens.reduce((sum, token) => {
    if (token.type === 'attribute') return sum + (token.name === 'id' && nameOf(token) ? 10_000 : 100);
    if (token.type !== 'pseudo') return sum + Number(token.type === 'tag');
    if (token.name === 'where') return sum;
    return sum + (Array.isArray(token.data) ? Math.max(...token.data.map(specificityOf)) : 100);
  }, 0);
}

/** A class, an id, an attribute (after a `[`) or the tag that the selected element itself must have. */
function keyOf(tokens: readonly Selector[]): string {
  const own = tokens.slice(tokens.findLastIndex(({ type }) => !/^(?:attribute|pseudo|tag|universal)$/.test(type)) + 1);
  const attribute = own.find((token) => token.type === 'attribute');
  const other = attribute ? `[${attribute.name}` : own.find((token) => token.type === 'tag')?.name;
  return own.map(nameOf).find(Boolean) ?? other?.toLowerCase() ?? ANY;
}

const NONE: Entry[] = [];

const joined = (a: Entry[], b: Entry[]): Entry[] => (b.length === 0 ? a : a.concat(b));

const never = (): boolean => false;

/** The selectors of one page's rules. */
export class Selectors {
  private readonly entries = new Map<StyleRule, Entry[]>();
  private readonly options: Options<Node, Element>;
  private steps = 0;

  constructor(private readonly tree: Tree) {
    const childrenOf = (node: Node | undefined): Element[] =>
      typeof node === 'object' ? this.step(childElements(node), node.children.length) : [];
    const search = (test: (element: Element) => boolean, nodes: Node[]): Element[] =>
      findAll({ ...tree.root, children: nodes }, (element) => this.step(test(element)));
    this.options = {
      relativeSelector: false,
      pseudos: { focus: never, 'focus-within': never, 'focus-visible': never, target: never },
      adapter: {
        isTag: (node): node is Element => typeof node === 'object' && node !== tree.root,
        getName: ({ tag }) => tag,
        getAttributeValue: ({ attributes }, name) => attributes[name],
        hasAttrib: ({ attributes }, name) => name in attributes,
        getParent: ({ parent }) => this.step(parent ?? null),
        getChildren: (node) => (typeof node === 'object' ? node.children : []),
        getSiblings: (node) => childrenOf((node as Element).parent),
        prevElementSibling: (node) => this.step((node as Element).previous ?? null),
        getText: (node) => (typeof node === 'string' ? node : ''),
        removeSubsets: (nodes) => nodes,
        existsOne: (test, nodes) => search(test, nodes).length > 0,
        findOne: (test, nodes) => search(test, nodes)[0] ?? null,
        findAll: search,
      },
    };
  }

  /** Makes the function from an element to those of `rules` that select it. */
  index(rules: readonly StyleRule[]): (element: Element) => readonly Match[] {
    const byKey = new Map<string | undefined, Entry[]>();
    for (const entry of rules.flatMap((rule) => this.entriesOf(rule))) {
      const key = keyOf(entry.tokens);
      if (!byKey.get(key)?.push(entry)) byKey.set(key, [entry]);
    }
    const under = (key: string | undefined): Entry[] => byKey.get(key) ?? NONE;
    const byClasses = new Map<string | undefined, Entry[]>();
    const attributeKeys = [...byKey.keys()].filter((key) => key?.startsWith('[')) as string[];
    return (element) => {
      const { id, class: classes } = element.attributes;
      if (!byClasses.has(classes))
        byClasses.set(classes, [ANY, ...(this.tree.classLists.get(classes) ?? [])].flatMap(under));
      let entries = joined(joined(byClasses.get(classes) as Entry[], under(element.tag)), under(id));
      for (const key of attributeKeys)
        if (this.step(key.slice(1) in element.attributes)) entries = joined(entries, under(key));
      return entries.length === 0 ? NONE : entries.filter((entry) => this.step(this.selects(entry, element)));
    };
  }

  private selects(entry: Entry, element: Element): boolean {
    const [{ id, class: classes }, [token]] = [element.attributes, entry.tokens];
    // Most selectors are one class or id, which is quicker to compare than to compile.
    if (entry.tokens.length === 1 && token?.type === 'attribute' && nameOf(token))
      return token.name === 'id'
        ? id === token.value
        : this.tree.classLists.get(classes)?.includes(token.value) === true;
    try {
      entry.selects ??= compile([[...entry.tokens]], this.options);
    } catch {
      // A pseudo-element, or a state that only a browser knows.
      entry.selects = never;
    }
    return entry.selects(element);
  }

  private entriesOf(rule: StyleRule): Entry[] {
    let entries = this.entries.get(rule);
    if (!entries) {
      entries = this.usable(rule.selectors).map((tokens) => ({ rule, tokens, specificity: specificityOf(tokens) }));
      this.entries.set(rule, entries);
    }
    return entries;
  }

  /** Most of a site's rules name a class or an id that is not on this page, and are not worth parsing. */
  private usable(selectors: string): Selector[][] {
    const { names } = this.tree;
    const isOnPage = (selector: string): boolean =>
      (selector.match(NAME) ?? []).every((name) => names.has(name.slice(1)));
    const left = /[([\\]/.test(selectors) ? selectors : selectors.split(',').filter(isOnPage).join();
    try {
      return parse(left).filter((tokens) => tokens.every((token) => !nameOf(token) || names.has(nameOf(token))));
    } catch {
      // A browser drops a rule that it cannot read.
      return [];
    }
  }

  private step<T>(result: T, count = 1): T {
    this.steps += count;
    if (this.steps > MAX_STEPS) throw tooComplex('style rules that take too long to apply');
    return result;
  }
}
