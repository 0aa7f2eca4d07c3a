import { ExactNumber, mapLeaves } from '../../core/json.js';

const ROUNDS = /\|\s*(?:round|int|float)\b/;
const MAKES_TEXT = /~|\|\s*(?:string|join|replace|split|trim|format)\b/;

const isLongDecimal = (value: unknown): value is ExactNumber =>
  value instanceof ExactNumber && /[.e]/i.test(value.text) && typeof value.toJSON() === 'string';

/**
 * MiniJinja's only decimal is a double. In one render, a longer one goes in as the nearest double, so that it can be
 * compared and computed with, and gets its digits back if it comes out unchanged.
 */
export class LongDecimals {
  private readonly byDouble = new Map<number, ExactNumber>();
  private readonly rounds: boolean;

  constructor(code: string, variables: unknown) {
    this.rounds = ROUNDS.test(code);
    if (this.rounds || MAKES_TEXT.test(code)) return;
    mapLeaves(variables, (leaf) => {
      if (isLongDecimal(leaf) && Number.isFinite(Number(leaf))) this.byDouble.set(Number(leaf), leaf);
      return leaf;
    });
    if (this.byDouble.size === 0) return;
    // A double that would stand for two numbers stands for neither.
    mapLeaves(variables, (leaf) => {
      const isNumber = typeof leaf === 'number' || leaf instanceof ExactNumber;
      if (isNumber && this.byDouble.get(Number(leaf))?.text !== String(leaf)) this.byDouble.delete(Number(leaf));
      return leaf;
    });
  }

  /** One that could not get its digits back goes in as text, unless the template rounds it anyway. */
  standIn(value: ExactNumber): number | string {
    const double = Number(value);
    return this.rounds || this.byDouble.get(double)?.text === value.text ? double : value.toJSON();
  }

  restored(double: number): number | ExactNumber {
    return this.byDouble.get(double) ?? double;
  }
}
