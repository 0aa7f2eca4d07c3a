import type { StyleRule } from './css.js';
import type { Match, Selectors } from './selectors.js';
import type { Element } from './tree.js';

const INLINE = 1e8;
const IMPORTANT = 2e8;

interface Property {
  /** Captures the value of each declaration, and its `!important`. */
  pattern: RegExp;
  matchesOf(element: Element): readonly Match[];
}

/** The value that wins for a property of an element. Rules are indexed only for the properties that are asked for. */
export class Cascade {
  private readonly properties = new Map<string, Property>();
  private readonly places: Map<StyleRule, number>;
  /** Rules that no longer count. */
  readonly lifted = new Set<StyleRule>();

  constructor(
    private readonly rules: readonly StyleRule[],
    private readonly selectors: Selectors,
  ) {
    this.places = new Map(rules.map((rule, place) => [rule, place]));
  }

  /** @param name A property, or a pattern for several that count as one. The value is in lower case, and empty if none is declared. */
  valueOf(element: Element, name: string): string {
    const { pattern, matchesOf } = this.property(name);
    const sources = matchesOf(element)
      .filter(({ rule }) => !this.lifted.has(rule))
      .sort((a, b) => (this.places.get(a.rule) as number) - (this.places.get(b.rule) as number))
      .map(({ rule, specificity }): [string, number] => [rule.declarations, specificity]);
    let [winner, most] = ['', 0];
    for (const [declarations, specificity] of [...sources, [element.attributes.style ?? '', INLINE] as const]) {
      for (const [, value = '', important] of declarations.matchAll(pattern)) {
        const weight = specificity + (important ? IMPORTANT : 0);
        if (weight >= most) [winner, most] = [value, weight];
      }
    }
    return winner.trim().toLowerCase();
  }

  private property(name: string): Property {
    let property = this.properties.get(name);
    if (!property) {
      const pattern = new RegExp(`(?<![\\w-])(?:${name})\\s*:([^;!]*)(!)?`, 'gi');
      const declaring = this.rules.filter(({ declarations }) => declarations.search(pattern) >= 0);
      property = { pattern, matchesOf: this.selectors.index(declaring) };
      this.properties.set(name, property);
    }
    return property;
  }
}
